/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The distinct stacks of a recording, each with the sum of its weights. The writers of folded
 * stacks and of pprof take this. Texts, binaries, frames and stacks are each known by an id.
 */
#ifndef __PERF_EXPORT_PROFILE_H
#define __PERF_EXPORT_PROFILE_H

#include "export/origin.h"
#include "export/table.h"

/* No stack has more frames. */
#define PROFILE_MAX_DEPTH 2048

/* The members of these two are ids. A frame's binary may be 0. */
struct profile_binary {
	u32	path, build_id;
};

struct profile_frame {
	u32	name, binary;
};

/* From the leaf. The last frame is the thread's name. */
struct profile_stack {
	const u32	*frames;
	size_t		depth;
};

struct profile_sum {
	u32	stack;
	/* A sample's latency need not be whole. */
	double	weight;
	u64	nr_samples;
};

struct profile {
	struct table		texts, binaries, frames, stacks;
	/* By the id of the stack, until profile__finish() leaves @nr_sums, the heaviest first. */
	struct profile_sum	*sums;
	size_t			nr_sums, capacity;
	bool			out_of_memory;

	/* The owner sets the rest. @kind is the text that says what the weights are, as "cpu". */
	u32			kind;
	/* The weights are nanoseconds, and not counts; they are sums of samples. */
	bool			is_time, has_samples;
	/* Without this, functions of one name are one frame. */
	bool			keeps_binaries;
	/* The time that it covers, by the samples' clock. */
	u64			start, end;
	struct export_origin	origin;
};

void profile__init(struct profile *profile);
void profile__exit(struct profile *profile);

/* These return an id. If memory is short it is 0, and profile__finish() then fails. */
u32 profile__text(struct profile *profile, const char *text);
u32 profile__binary(struct profile *profile, const char *path, const char *build_id);
u32 profile__frame(struct profile *profile, const char *name, u32 binary);

static inline u32 profile__stack(struct profile *profile, const u32 *frames, size_t depth)
{
	return table__add(&profile->stacks, frames, depth * sizeof(*frames));
}

void profile__add(struct profile *profile, u32 stack, double weight);
/* Widens the time that it covers. */
void profile__cover(struct profile *profile, u64 start, u64 end);
/* Call after the last profile__add(). Returns 0, or -ENOMEM if memory was short at any time. */
int profile__finish(struct profile *profile);

/* Rounds a weight. *@carry starts as 0, and takes the error on to the next, so totals hold. */
u64 profile__round(double weight, double *carry);

/* A text is safe to print: see text__tame(). */
static inline const char *profile__text_at(const struct profile *profile, u32 id)
{
	return table__at(&profile->texts, id)->data;
}

static inline const struct profile_frame *profile__frame_at(const struct profile *profile, u32 id)
{
	return table__at(&profile->frames, id)->data;
}

static inline const char *profile__name_of(const struct profile *profile, u32 frame)
{
	return profile__text_at(profile, profile__frame_at(profile, frame)->name);
}

static inline struct profile_stack profile__stack_at(const struct profile *profile, u32 id)
{
	const struct table_item *item = table__at(&profile->stacks, id);

	return (struct profile_stack){ item->data, item->size / sizeof(u32) };
}

#endif /* __PERF_EXPORT_PROFILE_H */
