// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/zalloc.h>
#include "util/dso.h"
#include "util/map.h"
#include "util/symbol.h"
#include "common/hash.h"
#include "unwind/binary.h"
#include "unwind/code-file.h"
#include "unwind/rule.h"

/* Each holds its tables in memory, and up to two descriptors for its debug information. */
#define MAX_OPEN_BINARIES 128

struct binary {
	/* By file offset. They stay when the files are closed. */
	struct hashmap sites;
	struct list_head open_node;
	struct code_file *code;
	struct debug_file *debug;
	/* Why each could not be opened, so that it is tried only once. */
	int code_error, debug_error;
};

/* It guards all below. dso__delete() takes it, so its holder takes none of perf's locks. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hashmap binaries = { .hash_fn = idmap__hash, .equal_fn = idmap__equal };
/* The one whose files were last needed is first. */
static LIST_HEAD(open_binaries);
static unsigned int nr_open_binaries;

static const struct site unknown_site = { .kind = SITE_UNKNOWN };

static struct binary *binary__findnew(struct dso *dso)
{
	struct binary *binary = idmap__find(&binaries, (long)RC_CHK_ACCESS(dso));

	if (binary)
		return binary;
	binary = zalloc(sizeof(*binary));
	if (!binary)
		return NULL;
	idmap__init(&binary->sites);
	INIT_LIST_HEAD(&binary->open_node);
	if (hashmap__add(&binaries, RC_CHK_ACCESS(dso), binary))
		zfree(&binary);
	return binary;
}

static void binary__close(struct binary *binary)
{
	code_file__close(binary->code);
	debug_file__close(binary->debug);
	binary->code = NULL;
	binary->debug = NULL;
	nr_open_binaries -= !list_empty(&binary->open_node);
	list_del_init(&binary->open_node);
}

/* perf's cache of file contents takes up to half of the descriptors. We take up to a quarter. */
static unsigned int max_open_binaries(void)
{
	static unsigned int most;
	struct rlimit files;

	if (!most) {
		most = MAX_OPEN_BINARIES;
		if (!getrlimit(RLIMIT_NOFILE, &files) && files.rlim_cur / 8 < most)
			most = files.rlim_cur / 8 ?: 1;
	}
	return most;
}

static void binary__keep_open(struct binary *binary)
{
	nr_open_binaries += list_empty(&binary->open_node);
	list_move(&binary->open_node, &open_binaries);
	if (nr_open_binaries > max_open_binaries())
		binary__close(list_last_entry(&open_binaries, struct binary, open_node));
}

static struct site binary__examine(struct binary *binary, struct map *map, u64 offset,
				   struct code_source *source)
{
	struct site site = unknown_site;

	if (!binary->code && source)
		binary->code = source->open(source, map);
	else if (!binary->code && !binary->code_error)
		binary->code_error = code_file__open(map__dso(map), &binary->code);
	if (binary->code) {
		binary__keep_open(binary);
		if (code_file__find_rule(binary->code, offset, &site.rule))
			site.kind = SITE_CODE;
	} else if (binary->code_error == -ESTALE) {
		site.kind = SITE_REPLACED;
	}
	if (site.kind != SITE_UNKNOWN)
		site.symbol = dso__find_symbol(map__dso(map), offset);
	return site;
}

static const struct site *binary__findnew_site(struct binary *binary, struct map *map, u64 offset,
					       struct code_source *source)
{
	struct site *site, found;

	/* A 32-bit perf has keys of 32 bits. */
	if (offset != (unsigned long)offset)
		return &unknown_site;
	site = idmap__find(&binary->sites, (long)offset);
	if (site)
		return site;
	/* These are not kept, because a JIT compiler makes no end of them. */
	found = binary__examine(binary, map, offset, source);
	if (found.kind == SITE_UNKNOWN)
		return &unknown_site;

	site = malloc(sizeof(*site));
	if (!site || hashmap__add(&binary->sites, (long)offset, site)) {
		rule__delete(found.rule);
		free(site);
		return &unknown_site;
	}
	*site = found;
	return site;
}

const struct site *binary__bare_site(struct map *map, u64 ip, struct code_source *source)
{
	const struct site *site = &unknown_site;
	struct binary *binary;

	pthread_mutex_lock(&lock);
	binary = binary__findnew(map__dso(map));
	if (binary)
		site = binary__findnew_site(binary, map, map__map_ip(map, ip), source);
	pthread_mutex_unlock(&lock);
	return site;
}

const struct site *binary__site(struct map *map, u64 ip)
{
	map__load(map);
	return binary__bare_site(map, ip, NULL);
}

static struct debug_file *binary__debug_file(struct binary *binary, struct dso *dso,
					     const char *path)
{
	if (binary->debug && debug_file__was_overwritten(binary->debug))
		binary__close(binary);
	if (!binary->debug && !binary->debug_error)
		binary->debug_error = debug_file__open(dso, path, &binary->debug);
	if (binary->debug)
		binary__keep_open(binary);
	return binary->debug;
}

bool binary__visit_frames(struct dso *dso, const char *path, u64 address, inline_frame_fn fn,
			  void *arg)
{
	struct binary *binary;
	bool is_readable;

	pthread_mutex_lock(&lock);
	binary = binary__findnew(dso);
	if (binary && binary__debug_file(binary, dso, path))
		debug_file__visit_frames(binary->debug, address, fn, arg);
	is_readable = binary && binary->debug_error != -ENOTSUP;
	pthread_mutex_unlock(&lock);
	return is_readable;
}

static void binary__delete(struct binary *binary)
{
	struct hashmap_entry *entry;
	size_t bucket;

	binary__close(binary);
	hashmap__for_each_entry((&binary->sites), entry, bucket) {
		struct site *site = entry->pvalue;

		rule__delete(site->rule);
		free(site);
	}
	hashmap__clear(&binary->sites);
	free(binary);
}

void binary__forget(struct dso *dso)
{
	void *binary;

	pthread_mutex_lock(&lock);
	if (hashmap__delete(&binaries, RC_CHK_ACCESS(dso), NULL, &binary))
		binary__delete(binary);
	pthread_mutex_unlock(&lock);
}
