// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <perf/event.h>
#include <stdlib.h>
#include "snapshot/budget.h"
#include "snapshot/files.h"
#include "snapshot/mappings.h"

#define PRUNE_SLACK 64

void mappings__put(struct mapping *list, struct mapped_files *files)
{
	while (list && !--list->refs) {
		struct mapping *older = list->older;

		mapped_files__put(files, list->file);
		budget__free(files->budget, list, sizeof(*list));
		list = older;
	}
}

const struct mapping *mappings__find(const struct mapping *list, u64 addr)
{
	while (list && addr - list->start >= list->len)
		list = list->older;
	return list;
}

static int push(struct mapping **list, struct mapped_files *files, const struct mapping *from)
{
	struct mapping *older = *list, *new = budget__zalloc(files->budget, sizeof(*new));

	if (!new)
		return -ENOMEM;
	*new = *from;
	new->file->refs++;
	new->refs = 1;
	new->older = older;
	new->count = older ? older->count + 1 : 1;
	new->prune_at = older ? older->prune_at : PRUNE_SLACK;
	*list = new;
	return 0;
}

static int compare_edges(const void *a, const void *b)
{
	u64 left = *(const u64 *)a, right = *(const u64 *)b;

	return (left > right) - (left < right);
}

/* The addresses between neighbouring edges of mappings, and which of them are taken. */
struct coverage {
	u64	*edges;
	size_t	nr;
	/* Leads to the first span from this one on that is still free. */
	size_t	*next_free;
};

static size_t coverage__index(const struct coverage *cover, u64 addr)
{
	u64 *edge = bsearch(&addr, cover->edges, cover->nr, sizeof(addr), compare_edges);

	return edge - cover->edges;
}

/* Returns whether any of the addresses were still free. */
static bool coverage__take(struct coverage *cover, const struct mapping *map)
{
	size_t i = coverage__index(cover, map->start);
	size_t end = coverage__index(cover, map->start + map->len);
	bool visible = false;

	while (i < end) {
		size_t next = cover->next_free[i];

		if (next == i) {
			visible = true;
			next++;
		}
		cover->next_free[i] = next > end ? next : end;
		i = next;
	}
	return visible;
}

static void coverage__fill(struct coverage *cover, const struct mapping *list)
{
	size_t nr = 0;

	for (; list; list = list->older) {
		cover->edges[nr++] = list->start;
		cover->edges[nr++] = list->start + list->len;
	}
	qsort(cover->edges, nr, sizeof(u64), compare_edges);
	for (size_t i = 0; i < nr; i++) {
		if (cover->nr && cover->edges[cover->nr - 1] == cover->edges[i])
			continue;
		cover->next_free[cover->nr] = cover->nr;
		cover->edges[cover->nr++] = cover->edges[i];
	}
}

/*
 * The kernel reports no unmapping, so a JIT's list would grow for ever. Make a
 * new one without the mappings that newer ones hide.
 */
static void prune(struct mapping **list, struct mapped_files *files)
{
	size_t count = (*list)->count, nr = 0;
	const struct mapping **visible = calloc(count, sizeof(void *));
	struct coverage cover = {
		.edges = calloc(2 * count, sizeof(u64)),
		.next_free = calloc(2 * count, sizeof(size_t)),
	};
	struct mapping *pruned = NULL;

	if (!visible || !cover.edges || !cover.next_free)
		goto out;

	coverage__fill(&cover, *list);
	for (const struct mapping *map = *list; map; map = map->older) {
		if (coverage__take(&cover, map))
			visible[nr++] = map;
	}
	while (nr && !push(&pruned, files, visible[nr - 1]))
		nr--;
	if (nr || !pruned) {
		mappings__put(pruned, files);
	} else {
		mappings__put(*list, files);
		*list = pruned;
	}
out:
	(*list)->prune_at = 2 * (*list)->count + PRUNE_SLACK;
	free(visible);
	free(cover.edges);
	free(cover.next_free);
}

/* Replaces the caller's reference in @list with one to the longer list. */
int mappings__add(struct mapping **list, struct mapped_files *files,
		  const struct perf_record_mmap2 *map, u64 time)
{
	struct mapping new = {
		.file	= mapped_files__get(files, map, time),
		.start	= map->start,
		.len	= map->len,
		.pgoff	= map->pgoff,
		.time	= time,
		.prot	= map->prot,
		.flags	= map->flags,
		/* We ask for no build ids; some kernels leak the flag from other recorders. */
		.misc	= map->header.misc & ~PERF_RECORD_MISC_MMAP_BUILD_ID,
	};
	int err;

	if (!new.file)
		return -ENOMEM;
	err = push(list, files, &new);
	mapped_files__put(files, new.file);
	if (!err && (*list)->count >= (*list)->prune_at)
		prune(list, files);
	return err;
}
