// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <errno.h>
#include <stdlib.h>
#include "regions.h"

#define NR_NODES	(PERFCTL_REGIONS_MAX + 1)
#define NR_TRIALS	32

/* Node 0 is the batch, so as a child or a sibling 0 means none. */
struct node {
	uint16_t	parent, child, sibling, depth, name_len;
	char		name[PERFCTL_LABEL_MAX];
	uint64_t	nr_calls;
};

struct perfctl_regions {
	const struct perfctl_shm	*shm;
	const struct perfctl_counters	*counters;
	/* The number of words in a reading. */
	size_t				width;
	uint32_t			nr_nodes, current;
	/* Open regions that were refused. Their ends must not close a measured one. */
	uint64_t			nr_refused;
	/* False for a group's own words, which tell how it was multiplexed. */
	bool				is_count[PERFCTL_MAX_WORDS + 1];
	/* Readings: of this mark, of the last, of one mark's cost, and of the cost so far. */
	uint64_t			*now, *last, *cost, *removed;
	struct node			nodes[NR_NODES];
	/* A total for each node, then the four readings. */
	uint64_t			words[];
};

static uint64_t *total_of(struct perfctl_regions *regions, uint32_t node)
{
	return regions->words + node * regions->width;
}

/* Takes off no more than was counted since the last mark, so that no count is negative. */
static void remove_cost(struct perfctl_regions *regions)
{
	for (size_t i = 0; i < regions->width; i++) {
		uint64_t step = regions->now[i] - regions->last[i];

		regions->removed[i] += step < regions->cost[i] ? step : regions->cost[i];
		regions->last[i] = regions->now[i];
	}
}

static void mark(struct perfctl_regions *regions)
{
	perfctl_counters__take(regions->counters, regions->shm, regions->now);
	remove_cost(regions);
}

/* A total is the sum of the readings at a region's ends, less those at its beginnings. */
static void add_reading(struct perfctl_regions *regions, int sign)
{
	uint64_t *total = total_of(regions, regions->current);

	for (size_t i = 0; i < regions->width; i++)
		total[i] += sign * (regions->now[i] - regions->removed[i]);
}

static void pop(struct perfctl_regions *regions)
{
	add_reading(regions, 1);
	regions->current = regions->nodes[regions->current].parent;
}

/* Finds or adds the open region's child of that name. Returns 0 if there is no room. */
static uint32_t child_named(struct perfctl_regions *regions, const char *name, size_t len)
{
	struct node *parent = &regions->nodes[regions->current], *node;
	uint16_t *link;

	for (link = &parent->child; *link; link = &node->sibling) {
		node = &regions->nodes[*link];
		if (node->name_len == len && !memcmp(node->name, name, len))
			return *link;
	}
	if (regions->nr_nodes == NR_NODES || parent->depth == PERFCTL_DEPTH_MAX)
		return 0;
	*link = regions->nr_nodes++;
	node = &regions->nodes[*link];
	*node = (struct node){
		.parent = regions->current, .depth = parent->depth + 1, .name_len = len,
	};
	memcpy(node->name, name, len);
	memset(total_of(regions, *link), 0, regions->width * sizeof(uint64_t));
	return *link;
}

int perfctl_regions__enter(struct perfctl_regions *regions, const char *name)
{
	size_t len = name ? strnlen(name, PERFCTL_LABEL_MAX + 1) : 0;
	uint32_t node = 0;

	if (len <= PERFCTL_LABEL_MAX && !regions->nr_refused)
		node = child_named(regions, name ?: "", len);
	if (!node) {
		regions->nr_refused++;
		perfctl_shm__count_loss(regions->shm, PERFCTL_LOST_REGION_LIMIT);
		return len > PERFCTL_LABEL_MAX ? -ENAMETOOLONG : -E2BIG;
	}
	regions->current = node;
	regions->nodes[node].nr_calls++;
	mark(regions);
	add_reading(regions, -1);
	return 0;
}

int perfctl_regions__leave(struct perfctl_regions *regions)
{
	if (regions->nr_refused) {
		regions->nr_refused--;
		return 0;
	}
	if (!regions->current) {
		perfctl_shm__count_loss(regions->shm, PERFCTL_LOST_REGION_STRAY);
		return -EINVAL;
	}
	mark(regions);
	pop(regions);
	return 0;
}

void perfctl_regions__reset(struct perfctl_regions *regions, const uint64_t *start)
{
	size_t size = regions->width * sizeof(*start);

	regions->nr_nodes = 1;
	regions->nodes[0].child = 0;
	regions->nr_refused = 0;
	/* A read that fails leaves @now as it was, and so counts nothing. */
	memcpy(regions->now, start, size);
	memcpy(regions->last, start, size);
	memset(regions->removed, 0, size);
}

static int ascending(const void *a, const void *b)
{
	const uint64_t *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

/* A mark's cost is the median step between marks that have nothing between them. */
static void calibrate(struct perfctl_regions *regions)
{
	/* Only node 1 is in use, so the later totals have room for the trials. */
	uint64_t *trials = total_of(regions, 2), steps[NR_TRIALS];
	size_t width = regions->width;

	for (size_t i = 0; i <= NR_TRIALS; i++) {
		if (i % 2)
			perfctl_regions__leave(regions);
		else
			perfctl_regions__enter(regions, "trial");
		memcpy(trials + i * width, regions->now, width * sizeof(*trials));
	}
	perfctl_regions__leave(regions);

	for (size_t word = 0; word < width; word++) {
		for (size_t i = 0; i < NR_TRIALS; i++)
			steps[i] = trials[(i + 1) * width + word] - trials[i * width + word];
		qsort(steps, NR_TRIALS, sizeof(*steps), ascending);
		regions->cost[word] = regions->is_count[word] ? steps[NR_TRIALS / 2] : 0;
	}
}

static struct perfctl_regions *allocate(const struct perfctl_shm *shm)
{
	size_t width = shm->nr_words + 1;
	size_t size = sizeof(struct perfctl_regions) + (NR_NODES + 4) * width * sizeof(uint64_t);
	struct perfctl_regions *regions = malloc(size);

	if (!regions)
		return NULL;
	/* Unlike calloc(), this touches the pages, whose faults a region would count. */
	explicit_bzero(regions, size);
	regions->shm = shm;
	regions->width = width;
	regions->now = total_of(regions, NR_NODES);
	regions->last = regions->now + width;
	regions->cost = regions->last + width;
	regions->removed = regions->cost + width;
	for (uint32_t i = 0, at = 0; i < shm->nr_events; i++) {
		at += shm->group_size[i] ? PERFCTL_WORD_COUNTS : 0;
		regions->is_count[at++] = true;
	}
	regions->is_count[shm->nr_words] = !shm->shared->true_times_wanted;
	return regions;
}

struct perfctl_regions *perfctl_regions__new(const struct perfctl_shm *shm,
					     const struct perfctl_counters *counters,
					     const uint64_t *start, uint64_t *scratch)
{
	struct perfctl_regions *regions;

	perfctl_counters__take(counters, shm, scratch);
	regions = allocate(shm);
	if (!regions)
		return NULL;
	regions->counters = counters;
	perfctl_regions__reset(regions, start);
	calibrate(regions);

	perfctl_regions__reset(regions, start);
	memcpy(regions->now, scratch, regions->width * sizeof(*scratch));
	remove_cost(regions);
	perfctl_counters__take(counters, shm, regions->last);
	for (size_t i = 0; i < regions->width; i++)
		regions->removed[i] += regions->is_count[i] ? regions->last[i] - scratch[i] : 0;
	return regions;
}

void perfctl_regions__close(struct perfctl_regions *regions, uint64_t *end)
{
	for (size_t i = 0; i < regions->width; i++) {
		regions->now[i] = end[i];
		end[i] -= regions->removed[i];
	}
	while (regions->current) {
		perfctl_shm__count_loss(regions->shm, PERFCTL_LOST_REGION_OPEN);
		pop(regions);
	}
}

/* The node after @at, with parents before their children. 0 after the last. */
static uint32_t next_node(const struct node *nodes, uint32_t at)
{
	if (nodes[at].child)
		return nodes[at].child;
	while (at && !nodes[at].sibling)
		at = nodes[at].parent;
	return nodes[at].sibling;
}

/* A region gets its batch's times of multiplexing, so that both are scaled alike. */
static void fill_row(const struct perfctl_regions *regions, uint32_t at, struct perfctl_row *row,
		     const uint64_t *start, const uint64_t *end)
{
	const uint64_t *total = regions->words + at * regions->width;
	const struct node *node = &regions->nodes[at];
	uint32_t nr_words = regions->shm->nr_words;

	row->kind = PERFCTL_ROW_REGION;
	row->depth = node->depth;
	row->label_len = node->name_len;
	row->start = start[nr_words];
	row->duration = total[nr_words];
	row->items = node->nr_calls;
	perfctl_shm__subtract(regions->shm, row->words, start, end);
	for (uint32_t i = 0; i < nr_words; i++) {
		if (regions->is_count[i])
			row->words[i] = total[i];
	}
	memcpy(row->words + nr_words, node->name, node->name_len);
}

/* After one row is lost the rest are dropped too, or they would seem to have another parent. */
void perfctl_regions__write(const struct perfctl_regions *regions, uint32_t tid,
			    const uint64_t *start, const uint64_t *end, bool written)
{
	for (uint32_t at = next_node(regions->nodes, 0); at; at = next_node(regions->nodes, at)) {
		bool wake = false;
		struct perfctl_row *row;

		row = written ? perfctl_shm__reserve(regions->shm, &wake) : NULL;
		written = row;
		if (!row) {
			perfctl_shm__count_loss(regions->shm, PERFCTL_LOST_REGION_FULL);
			continue;
		}
		row->tid = tid;
		fill_row(regions, at, row, start, end);
		perfctl_shm__commit(row);
		if (wake)
			perfctl_wake_reader(regions->shm->shared);
	}
}
