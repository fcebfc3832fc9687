// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <string.h>
#include <sys/stat.h>
#include "common/snapshot-header.h"
#include "common/units.h"
#include "snapshot/dump/datafile.h"
#include "snapshot/dump/dump.h"
#include "snapshot/dump/generated.h"
#include "snapshot/dump/replay.h"
#include "snapshot/dump/rotation.h"
#include "snapshot/store/receipts.h"
#include "util/util.h"

#define NAME_ATTEMPTS 1000

struct dump {
	const struct snapshot	*snap;
	const struct dump_config *config;
	struct dump_result	*result;
	struct dump_symbols	symbols;
	struct generated_names	generated;
	struct rotation		rotation;
	struct datafile		out;
	struct datafile_summary	summary;
};

static int write_record(void *ctx, const union perf_event *event)
{
	struct dump *dump = ctx;
	struct datafile_summary *summary = &dump->summary;

	if (event->header.type == PERF_RECORD_SAMPLE) {
		u64 time = layout__origin(dump->config->layout, event)->time;

		if (!summary->first_sample || time < summary->first_sample)
			summary->first_sample = time;
		summary->last_sample = max(summary->last_sample, time);
	}
	return datafile__write(&dump->out, event);
}

static int take_record(void *ctx, const union perf_event *event)
{
	struct dump *dump = ctx;

	return generated_names__write(&dump->generated, event);
}

static bool describe(void *ctx, const struct map_note *note, struct perf_record_mmap2 *record)
{
	struct dump *dump = ctx;

	generated_names__describe(&dump->generated, note, record);
	return dump_symbols__describe(&dump->symbols, note, record);
}

static void progress(void *ctx, u64 bytes)
{
	struct dump *dump = ctx;

	__atomic_store_n(&dump->result->percent, bytes * 100 / view__bytes(&dump->snap->view),
			 __ATOMIC_RELAXED);
	rotation__make_room(&dump->rotation, dump->out.file.size);
	dump_pause__wait(dump->config->pause);
}

/* The line that tells what took the snapshot, in the style of the header's other lines. */
static void make_header_line(const struct snapshot *snap, char *line, size_t size)
{
	const struct take *take = &snap->take;

	scnprintf(line, size, SNAPSHOT_LINE "id = %" PRIu64 ", time = %s, trigger = %s%s%s%s%s%s%s",
		  snap->id, units__decimal(snap->time / NSEC_PER_USEC, 6).s, take->trigger,
		  *take->cause ? ", cause = " : "", take->cause,
		  *snap->gap ? ", not recorded = " : "", snap->gap,
		  *take->label ? ", label = " : "", take->label);
}

static void make_path(struct dump *dump, u64 wall_time)
{
	char label[LABEL_MAX + 1];

	label__to_file_name(dump->snap->take.label, label);
	scnprintf(dump->result->path, sizeof(dump->result->path), "%s%s.%s.%" PRIu64 "%s%s",
		  dump->config->dir, dump->config->base, name_time__of(wall_time).s, dump->snap->id,
		  *label ? "." : "", label);
}

/*
 * Gives the file its name. Another recorder, or a clock that starts anew at each boot, may have
 * used that; the time in the name is then advanced.
 */
static int commit(struct dump *dump)
{
	const char *name = dump->result->path + strlen(dump->config->dir);
	int err = -EEXIST;

	for (int i = 0; err == -EEXIST && i < NAME_ATTEMPTS; i++) {
		struct stat other;

		make_path(dump, dump->snap->wall_time + i * NSEC_PER_CENTISEC);
		/* Someone else's file must not get into the rotation. */
		if (!lstat(dump->result->path, &other))
			continue;
		receipt__promise(dump->config->store_fd, dump->snap->id, dump->result->path);
		err = rotation__add(&dump->rotation, name) ?:
		      staged_file__commit(&dump->out.file, name);
	}
	if (err)
		receipt__remove(dump->config->store_fd, dump->snap->id);
	else
		receipt__confirm(dump->config->store_fd, dump->snap->id);
	return err;
}

static void finish_rotation(struct dump *dump, int err)
{
	struct dump_result *result = dump->result;

	if (err)
		rotation__add(&dump->rotation, NULL);
	else
		rotation__trim(&dump->rotation, result->path + strlen(dump->config->dir));
	result->nr_rotated = dump->rotation.nr_removed;
	result->disk_used = dump->rotation.max_bytes ? dump->rotation.used : 0;
	result->disk_share = dump->rotation.max_bytes;
}

int snapshot__dump(const struct snapshot *snap, const struct dump_config *config,
		   struct dump_result *result)
{
	static const struct replay_ops ops = {
		.record = take_record, .describe = describe, .progress = progress,
	};
	struct dump dump = {
		.snap = snap, .config = config, .result = result,
		.summary = { .wall_time = snap->wall_time, .clock_time = snap->time },
	};
	int err;

	rotation__init(&dump.rotation, config, snap->take.by_group);
	if (config->is_recovery)
		dump.rotation.taken = name_time__of(snap->wall_time);
	dump_symbols__init(&dump.symbols, config, &dump.rotation.refs);
	dump.symbols.reserve = view__counts(&snap->view, config->layout).bytes +
			       config->template.image.len;
	generated_names__init(&dump.generated, &dump.symbols, write_record, &dump);

	/* A cleaner of old files may have removed the folder while it was empty. */
	mkdir(config->dir, 0700);
	make_header_line(snap, dump.summary.line, sizeof(dump.summary.line));
	scnprintf(dump.summary.window_line, sizeof(dump.summary.window_line),
		  SNAPSHOT_WINDOW_LINE "%s,%s",
		  units__decimal(snap->view.start / NSEC_PER_USEC, 6).s,
		  units__decimal(DIV_ROUND_UP(snap->view.end, NSEC_PER_USEC), 6).s);
	if (config->cache_binaries)
		scnprintf(dump.summary.cache_line, sizeof(dump.summary.cache_line),
			  SNAPSHOT_CACHE_LINE "%s", buildid_dir);
	err = datafile__open(&dump.out, config);
	err = err ?: generated_names__save(&dump.generated, &snap->view);
	err = err ?: dump_symbols__save(&dump.symbols, &snap->view);
	dump_pause__wait(config->pause);
	err = err ?: view__replay(&snap->view, config->layout, &ops, &dump);
	dump.summary.build_ids.data = dump.symbols.build_ids.buf;
	dump.summary.build_ids.size = dump.symbols.build_ids.len;
	err = err ?: datafile__finish(&dump.out, &dump.summary);
	err = err ?: commit(&dump);

	finish_rotation(&dump, err);
	result->unsaved = dump.symbols.unsaved;
	result->nr_in_doubt = dump.generated.nr_in_doubt;
	datafile__close(&dump.out);
	generated_names__exit(&dump.generated);
	dump_symbols__exit(&dump.symbols);
	rotation__exit(&dump.rotation);
	return err;
}
