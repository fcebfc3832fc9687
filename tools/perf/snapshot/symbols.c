// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <internal/lib.h>
#include "snapshot/binaries/cache.h"
#include "snapshot/dump.h"
#include "common/hash.h"
#include "snapshot/gate.h"
#include "snapshot/history.h"
#include "snapshot/binaries/keeper.h"
#include "snapshot/mappings.h"
#include "snapshot/replay.h"
#include "snapshot/symbols.h"
#include "snapshot/template.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/sample.h"
#include "util/symbol_conf.h"
#include "util/vdso.h"

#define KEEPER_PATIENCE_S 10

struct used_binary {
	const struct binary	*binary;
	struct binary_facts	facts;
	/* Some samples are from before the contents that we have. */
	bool			hit_too_early;
	bool			left_its_path;
	/* The file names the cached copy, if its own path could mislead a reader. */
	char			*copy_path;
};

struct dump_symbols *dump_symbols__new(const struct dump_setup *setup, struct cache_claims *claims)
{
	struct dump_symbols *symbols = calloc(1, sizeof(*symbols));

	if (!symbols)
		return NULL;
	symbols->setup = setup;
	symbols->claims = claims;
	idmap__init(&symbols->binaries);
	strbuf_init(&symbols->build_ids, 0);
	clock_gettime(CLOCK_MONOTONIC, &symbols->deadline);
	symbols->deadline.tv_sec += KEEPER_PATIENCE_S;
	return symbols;
}

void dump_symbols__delete(struct dump_symbols *symbols)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&symbols->binaries), entry, bucket)
		free(((struct used_binary *)entry->pvalue)->copy_path);
	idmap__free(&symbols->binaries);
	strbuf_release(&symbols->build_ids);
	free(symbols);
}

static struct used_binary *use_binary(struct dump_symbols *symbols, const struct mapping *map)
{
	const struct binary *binary = mapped_file__binary(map->file);
	struct used_binary *used = idmap__find(&symbols->binaries, (long)binary);

	if (used || !binary)
		return used;
	used = calloc(1, sizeof(*used));
	if (!used || hashmap__add(&symbols->binaries, binary, used)) {
		free(used);
		return NULL;
	}
	used->binary = binary;
	used->facts = keeper__facts(symbols->setup->keeper, binary, &symbols->deadline);
	return used;
}

static void hit_mapping(struct dump_symbols *symbols, const struct mapping *map)
{
	struct used_binary *used = use_binary(symbols, map);

	if (used)
		used->hit_too_early |= map->time < used->facts.valid_from;
	else if (is_vdso_map(map->file->name))
		symbols->vdso_hit = true;
}

/* The page of no address, which stands for all of them. */
#define ANY_PAGE ((u64)-1)

static bool seen_before(struct dump_symbols *symbols, const struct mapping *maps, u64 page)
{
	u32 slot = hash_64(page + (unsigned long)maps, 32) % SYMBOLS_SEEN;
	bool seen = symbols->seen[slot].maps == maps && symbols->seen[slot].page == page;

	symbols->seen[slot].maps = maps;
	symbols->seen[slot].page = page;
	return seen;
}

static void hit_address(struct dump_symbols *symbols, const struct mapping *maps, u64 addr)
{
	const struct mapping *map;

	if (!maps || seen_before(symbols, maps, addr / page_size))
		return;
	map = mappings__find(maps, addr);
	if (map)
		hit_mapping(symbols, map);
}

static int find_hits(void *ctx, const union perf_event *event, const struct mapping *maps)
{
	struct dump_symbols *symbols = ctx;
	struct perf_sample sample;

	if (event->header.type != PERF_RECORD_SAMPLE)
		return 0;

	gate__pass(symbols->setup->gate);
	perf_sample__init(&sample, /*all=*/true);
	if (!evlist__parse_sample(symbols->setup->evlist, (union perf_event *)event, &sample)) {
		symbols->kernel_hit |= sample.cpumode == PERF_RECORD_MISC_KERNEL;
		hit_address(symbols, maps, sample.ip);
		for (u64 i = 0; sample.callchain && i < sample.callchain->nr; i++)
			hit_address(symbols, maps, sample.callchain->ips[i]);

		/* Only unwinding would tell what a copied stack, or a branch stack, leads to. */
		symbols->user_stacks |= sample.user_stack.size != 0;
		if ((sample.user_stack.size || sample.branch_stack) &&
		    !seen_before(symbols, maps, ANY_PAGE)) {
			for (const struct mapping *map = maps; map; map = map->older)
				hit_mapping(symbols, map);
		}
	}
	perf_sample__exit(&sample);
	return 0;
}

static void count_unsaved(struct dump_symbols *symbols, const char *name, int err)
{
	char buf[STRERR_BUFSIZE];

	if (err && !symbols->nr_unsaved++)
		scnprintf(symbols->why_unsaved, sizeof(symbols->why_unsaved), "%.160s: %s", name,
			  err == -ESTALE ? "changed or deleted before it could be held" :
					   str_error_r(-err, buf, sizeof(buf)));
}

static int list_build_id(struct dump_symbols *symbols, const char *name,
			 const struct build_id *build_id, u16 cpumode)
{
	static const char padding[sizeof(u64)];
	size_t len = strlen(name), padded = PERF_ALIGN(len + 1, sizeof(u64));
	struct perf_record_header_build_id entry = {
		.header.misc = cpumode | PERF_RECORD_MISC_BUILD_ID_SIZE,
		.header.size = sizeof(entry) + padded,
		.pid = HOST_KERNEL_ID,
		.size = build_id->size,
	};
	struct strbuf *list = &symbols->build_ids;

	if (!build_id->size)
		return 0;
	memcpy(entry.data, build_id->data, build_id->size);
	if (strbuf_add(list, &entry, sizeof(entry)) || strbuf_add(list, name, len) ||
	    strbuf_add(list, padding, padded - len))
		return -ENOMEM;
	return 0;
}

static int cache_binary(struct dump_symbols *symbols, struct used_binary *used, u64 reserve)
{
	/* libdw unwinds with whatever file has the name, build id or not. */
	bool by_path = !used->facts.build_id.size || (used->left_its_path && symbols->user_stacks);
	struct file_version version;
	struct cache_source source = {
		.fd = keeper__open(symbols->setup->keeper, used->binary, &version),
		.version = &version,
		.reserve = reserve,
		.at_its_path = !used->left_its_path,
		.claims = symbols->claims,
	};
	int err = cache__add_binary(used->binary->path, &used->facts, &source,
				    by_path ? &used->copy_path : NULL);

	if (source.fd >= 0)
		close(source.fd);
	return err == -ENOENT && source.fd < 0 ? -ESTALE : err;
}

static int save_binary(struct dump_symbols *symbols, struct used_binary *used, u64 reserve)
{
	const char *path = used->binary->path;
	int fd, err = 0;

	if (used->facts.state != BINARY__KNOWN) {
		if (used->facts.state != BINARY__OPAQUE)
			count_unsaved(symbols, path,
				      used->facts.state == BINARY__GONE ? -ESTALE : -ETIMEDOUT);
		return 0;
	}

	gate__pass(symbols->setup->gate);
	fd = binary__reopen(path, &used->facts.version);
	used->left_its_path = fd < 0;
	if (fd >= 0)
		close(fd);

	if (symbols->setup->cache_binaries) {
		err = cache_binary(symbols, used, reserve);
		/* Overwritten as we copied it: by now the keeper has a copy of its own. */
		if (err == -ESTALE)
			err = cache_binary(symbols, used, reserve);
	} else if (used->left_its_path) {
		err = -ESTALE;
	}
	count_unsaved(symbols, path, used->hit_too_early ? -ESTALE : err);
	return list_build_id(symbols, used->copy_path ?: path, &used->facts.build_id,
			     PERF_RECORD_MISC_USER);
}

/* Puts the binaries that @view's samples hit into the build-id cache. */
int dump_symbols__save(struct dump_symbols *symbols, const struct view *view)
{
	static const struct replay_ops ops = { .record = find_hits };
	const struct dump_setup *setup = symbols->setup;
	const struct file_template *template = setup->template;
	int err = view__replay(view, setup->layout, &ops, symbols);
	u64 reserve = view__bytes(view) + template->image.len;
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&symbols->binaries), entry, bucket)
		err = err ?: save_binary(symbols, entry->pvalue, reserve);

	if (!err && symbols->kernel_hit && template->kernel_id.size) {
		gate__pass(setup->gate);
		if (setup->cache_binaries && !symbol_conf.kptr_restrict)
			count_unsaved(symbols, DSO__NAME_KALLSYMS,
				      cache__add_kernel(&template->kernel_id, reserve));
		err = list_build_id(symbols, DSO__NAME_KALLSYMS, &template->kernel_id,
				    PERF_RECORD_MISC_KERNEL);
	}
	if (!err && symbols->vdso_hit && template->vdso_id.size) {
		if (setup->cache_binaries)
			count_unsaved(symbols, DSO__NAME_VDSO,
				      cache__add_vdso(&template->vdso_id, reserve));
		err = list_build_id(symbols, DSO__NAME_VDSO, &template->vdso_id,
				    PERF_RECORD_MISC_USER);
	}
	return err;
}

/* Better no symbols than another binary's: what cannot be told apart is called deleted. */
void dump_symbols__describe(struct dump_symbols *symbols, const struct mapping *map,
			    struct perf_record_mmap2 *record)
{
	const struct used_binary *used = use_binary(symbols, map);
	const struct build_id *build_id;
	bool lost;

	if (!used || used->facts.state == BINARY__OPAQUE)
		return;

	build_id = &used->facts.build_id;
	lost = used->facts.state != BINARY__KNOWN || map->time < used->facts.valid_from ||
	       (used->left_its_path && !build_id->size && !used->copy_path);
	scnprintf(record->filename, sizeof(record->filename), "%s%s",
		  !lost && used->copy_path ? used->copy_path : used->binary->path,
		  lost ? DELETED_SUFFIX : "");
	if (lost || !build_id->size)
		return;

	record->header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	record->__reserved_1 = 0;
	record->__reserved_2 = 0;
	memset(record->build_id, 0, sizeof(record->build_id));
	memcpy(record->build_id, build_id->data, build_id->size);
	record->build_id_size = build_id->size;
}
