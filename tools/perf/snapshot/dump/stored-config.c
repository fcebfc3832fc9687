// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <linux/kernel.h>
#include <string.h>
#include <unistd.h>
#include "snapshot/binaries/stored-binary.h"
#include "snapshot/dump/stored-config.h"

enum { STRING__DIR, STRING__BASE, STRING__CACHE, STRING__BOOT_ID, NR_STRINGS };

const char *this_boot(void)
{
	static char id[37];
	int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return "";
	if (read(fd, id, sizeof(id) - 1) < 0)
		*id = '\0';
	close(fd);
	return id;
}

/* These entries stay for as long as the store does. */
static void put(struct crash_store *crash, enum entry_type type, const struct strbuf *contents)
{
	crash_store__put(crash, &(u32){ 0 }, &(struct new_entry){
		.type = type, .rest = contents->buf, .rest_size = contents->len,
	});
}

void dump_config__store(const struct dump_config *config, const struct recorder_setup *setup,
			struct crash_store *crash)
{
	const char *strings[NR_STRINGS] = {
		config->dir, config->base, setup->cache, setup->boot_id,
	};
	struct stored_setup stored = {
		.sample_type = config->layout->sample_type,
		.flags = (config->cache_binaries ? SETUP__CACHE_BINARIES : 0) |
			 (config->user_stacks ? SETUP__USER_STACKS : 0) |
			 (config->max_files || config->max_bytes ? SETUP__ROTATES : 0),
		.comp_level = config->comp_level, .clock = setup->clock, .pid = setup->pid,
		.kernel_id = build_id__to_stored(&config->template.kernel_id),
		.vdso_id = build_id__to_stored(&config->template.vdso_id),
	};
	struct strbuf contents = STRBUF_INIT;
	int err = strbuf_add(&contents, &stored, sizeof(stored));

	for (int i = 0; i < NR_STRINGS; i++)
		err = err ?: strbuf_add(&contents, strings[i], strlen(strings[i]) + 1);
	crash->nr_misses += !!err;
	put(crash, ENTRY__SETUP, &contents);
	put(crash, ENTRY__FILE_HEADER, &config->template.image);
	put(crash, ENTRY__PREAMBLE, &config->template.preamble);
	strbuf_release(&contents);
}

static bool get(const struct store_entries *entries, enum entry_type type, struct strbuf *contents)
{
	const struct store_entry *entry = store_entries__find(entries, type, 0, 0);

	return entry && !strbuf_add(contents, entry->data, entry->header.size);
}

/* A dump reads the MMAP records among them. */
static bool is_sound_preamble(const struct strbuf *preamble)
{
	const size_t name = offsetof(struct perf_record_mmap, filename);

	for (size_t at = 0; at < preamble->len;) {
		const struct perf_event_header *header = (const void *)preamble->buf + at;

		if (preamble->len - at < sizeof(*header) || header->size < sizeof(*header) ||
		    header->size > preamble->len - at || header->size % sizeof(u32) ||
		    (header->type == PERF_RECORD_MMAP && header->size <= name))
			return false;
		at += header->size;
	}
	return true;
}

static bool is_sound_output(const char *dir, const char *base)
{
	return *dir == '/' && dir[strlen(dir) - 1] == '/' && *base && !strchr(base, '/') &&
	       strlen(dir) + strlen(base) < PATH_MAX - DUMP_SUFFIX_MAX;
}

bool dump_config__restore(struct dump_config *config, struct recorder_setup *setup,
			  const struct store_entries *entries)
{
	const u64 origin = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	const struct store_entry *entry = store_entries__find(entries, ENTRY__SETUP, 0, 0);
	struct file_template *template = &config->template;
	const char *strings[NR_STRINGS];
	const struct stored_setup *stored;

	*config = (struct dump_config){
		.layout = &setup->layout, .store_fd = -1,
		.template = { .image = STRBUF_INIT, .preamble = STRBUF_INIT },
	};
	if (!entry || !store_entry__strings(entry, sizeof(*stored), strings, NR_STRINGS))
		return false;
	stored = (const void *)entry->data;
	*setup = (struct recorder_setup){
		.clock = (clockid_t)stored->clock, .pid = (int)stored->pid,
		.rotates = stored->flags & SETUP__ROTATES,
		.cache = strings[STRING__CACHE], .boot_id = strings[STRING__BOOT_ID],
	};
	layout__init(&setup->layout, stored->sample_type);
	config->dir = strdup(strings[STRING__DIR]);
	config->base = strdup(strings[STRING__BASE]);
	config->comp_level = (int)stored->comp_level;
	config->cache_binaries = stored->flags & SETUP__CACHE_BINARIES;
	config->user_stacks = stored->flags & SETUP__USER_STACKS;
	template->kernel_id = build_id__from_stored(&stored->kernel_id);
	template->vdso_id = build_id__from_stored(&stored->vdso_id);

	return config->dir && config->base && is_sound_output(config->dir, config->base) &&
	       (stored->sample_type & origin) == origin &&
	       get(entries, ENTRY__FILE_HEADER, &template->image) &&
	       file_template__parse(template) &&
	       get(entries, ENTRY__PREAMBLE, &template->preamble) &&
	       is_sound_preamble(&template->preamble);
}
