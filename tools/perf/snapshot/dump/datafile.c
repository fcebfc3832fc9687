// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <perf/event.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "common/compat.h"
#include "snapshot/dump/datafile.h"
#include "snapshot/dump/modules.h"

#define MAX_RECORD 0xffffUL

/* However badly a block compresses, it fits one record. */
#define BLOCK_SIZE_MAX (60UL * 1024)

struct clock_data_feature {
	u32	version, clockid;
	u64	wall_time, clock_time;
};

struct compressed_feature {
	u32	version, type, level, ratio, max_unpacked;
};

static int write_header_record(struct datafile *out, u32 type)
{
	struct perf_event_header record = { .type = type, .size = sizeof(record) };

	return staged_file__write(&out->file, &record, sizeof(record));
}

static int write_preamble(struct datafile *out, const struct dump_config *config)
{
	const struct strbuf *preamble = &config->template.preamble;
	struct strbuf records = STRBUF_INIT;
	int err = config->is_later_boot ? strbuf_add(&records, preamble->buf, preamble->len) :
		  modules__update(preamble, config->layout->id_size, &records);

	err = err ?: staged_file__write(&out->file, records.buf, records.len);
	strbuf_release(&records);
	return err ?: write_header_record(out, PERF_RECORD_FINISHED_INIT);
}

int datafile__open(struct datafile *out, const struct dump_config *config)
{
	const struct file_template *template = &config->template;
	int comp_level = config->comp_level, err;

	*out = (struct datafile){ .template = template, .block = malloc(BLOCK_SIZE_MAX) };
	if (comp_level)
		out->packed = malloc(2 * MAX_RECORD);
	zstd_init(&out->zstd, comp_level);

	err = staged_file__open(&out->file, config->dir);
	out->file.spares_reserve = true;
	if (!out->block || (comp_level && !out->packed))
		return -ENOMEM;
	err = err ?: staged_file__write(&out->file, template->image.buf,
					file_template__header(template)->data.offset);
	return err ?: write_preamble(out, config);
}

void datafile__close(struct datafile *out)
{
	staged_file__close(&out->file);
	zstd_fini(&out->zstd);
	free(out->block);
	free(out->packed);
}

/*
 * zstd's callback. It gets 0 to start a compressed record, and returns the header's size. Then it
 * gets the size of the contents, and returns that of the padding, which this kind of record lacks.
 */
static ssize_t pack_header(void *record, size_t room, size_t contents)
{
	const struct perf_event_header header = {
		.type = PERF_RECORD_COMPRESSED, .size = sizeof(header) + contents,
	};

	if (!contents && room < sizeof(header))
		return -1;
	memcpy(record, &header, sizeof(header));
	return contents ? 0 : sizeof(header);
}

static int flush_block(struct datafile *out)
{
	size_t size = out->block_used;
	ssize_t packed;

	out->block_used = 0;
	out->unpacked_size += size;
	if (!out->packed || !size)
		return staged_file__write(&out->file, out->block, size);

	packed = zstd_compress_stream_to_records(&out->zstd, out->packed, 2 * MAX_RECORD,
						 out->block, size,
						 MAX_RECORD - sizeof(struct perf_event_header),
						 COMPAT_CALLBACK(zstd_header, pack_header));
	return packed <= 0 ? -ENOMEM : staged_file__write(&out->file, out->packed, packed);
}

int datafile__write(struct datafile *out, const union perf_event *event)
{
	const char *data = (const void *)event;
	size_t size = event->header.size;
	int err = 0;

	/* As in perf record's own files, rounds are not compressed. */
	if (event->header.type == PERF_RECORD_FINISHED_ROUND)
		return flush_block(out) ?: write_header_record(out, PERF_RECORD_FINISHED_ROUND);

	while (size && !err) {
		size_t part = min_t(size_t, size, (BLOCK_SIZE_MAX - out->block_used));

		memcpy(out->block + out->block_used, data, part);
		out->block_used += part;
		data += part;
		size -= part;
		if (out->block_used == BLOCK_SIZE_MAX)
			err = flush_block(out);
	}
	return err;
}

static int write_features(struct datafile *out, struct perf_file_header *header,
			  const struct file_section *features)
{
	struct perf_file_section table[HEADER_LAST_FEATURE];
	int feature, nr = 0, err;
	u64 offset;

	offset = out->file.size +
		 bitmap_weight(header->adds_features, HEADER_LAST_FEATURE) * sizeof(*table);
	for_each_set_bit(feature, header->adds_features, HEADER_LAST_FEATURE) {
		table[nr++] = (struct perf_file_section){ offset, features[feature].size };
		offset += features[feature].size;
	}

	err = staged_file__write(&out->file, table, nr * sizeof(*table));
	for_each_set_bit(feature, header->adds_features, HEADER_LAST_FEATURE)
		err = err ?: staged_file__write(&out->file, features[feature].data,
						features[feature].size);
	return err;
}

/* Makes @copy the section's contents, for the caller to change. */
static void take_over(struct file_section *section, void *copy, size_t size)
{
	if (section->data)
		memcpy(copy, section->data, min(size, section->size));
	*section = (struct file_section){ copy, size };
}

/*
 * The header has no place for a comment, and stock perf shows no feature that it does not know.
 * So @line becomes a last argument of the command line, which prints as a line of its own.
 */
static int add_header_line(struct strbuf *cmdline, const char *line)
{
	u32 size = PERF_ALIGN(strlen("\n# ") + strlen(line) + 1, sizeof(u64));
	size_t end = cmdline->len + sizeof(size) + size;
	int err;

	if (cmdline->len < sizeof(u32) || !*line)
		return 0;
	/* The section starts with the number of arguments. */
	++*(u32 *)cmdline->buf;
	err = strbuf_add(cmdline, &size, sizeof(size)) ?: strbuf_addf(cmdline, "\n# %s", line);
	while (!err && cmdline->len < end)
		err = strbuf_addch(cmdline, '\0');
	return err;
}

int datafile__finish(struct datafile *out, const struct datafile_summary *summary)
{
	struct perf_file_header header = *file_template__header(out->template);
	struct file_section features[HEADER_LAST_FEATURE];
	struct compressed_feature compressed = {};
	struct clock_data_feature clock = {};
	struct strbuf cmdline = STRBUF_INIT;
	u64 sample_times[2];
	int err;

	header.data.size = out->file.size - header.data.offset;
	memcpy(features, out->template->features, sizeof(features));

	features[HEADER_BUILD_ID] = summary->build_ids;
	if (summary->build_ids.size)
		__set_bit(HEADER_BUILD_ID, header.adds_features);

	take_over(&features[HEADER_SAMPLE_TIME], sample_times, sizeof(sample_times));
	sample_times[0] = summary->first_sample;
	sample_times[1] = summary->last_sample;

	/* The time of day may have been set since the recorder started. */
	take_over(&features[HEADER_CLOCK_DATA], &clock, sizeof(clock));
	clock.wall_time = summary->wall_time;
	clock.clock_time = summary->clock_time;

	take_over(&features[HEADER_COMPRESSED], &compressed, sizeof(compressed));
	compressed.ratio = (out->unpacked_size + header.data.size / 2) / header.data.size;
	compressed.max_unpacked = MAX_RECORD + 1;

	err = strbuf_add(&cmdline, features[HEADER_CMDLINE].data ?: "",
			 features[HEADER_CMDLINE].size);
	err = err ?: add_header_line(&cmdline, summary->cache_line);
	err = err ?: add_header_line(&cmdline, summary->window_line);
	err = err ?: add_header_line(&cmdline, summary->line);
	features[HEADER_CMDLINE] = (struct file_section){ cmdline.buf, cmdline.len };
	err = err ?: write_features(out, &header, features);
	if (!err && pwrite(out->file.fd, &header, sizeof(header), 0) != sizeof(header))
		err = -errno;
	strbuf_release(&cmdline);
	return err;
}
