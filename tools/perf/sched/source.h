/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source makes records for perf record's file that come from none of its rings. --switch-in has
 * one, and so has --wall.
 *
 * perf record (see patches/switch-in.cocci) and the snapshot queue call these functions on the
 * main thread; on any other, record_source__write() gets no writer and does nothing. All take a
 * NULL source, and those that can fail return 0 or a negative errno.
 */
#ifndef __PERF_SCHED_SOURCE_H
#define __PERF_SCHED_SOURCE_H

#include <stdbool.h>
#include <stddef.h>

#define RECORD_SOURCE_MAX_WRITE (32UL * 1024)

struct record_source;
struct target;
union perf_event;

/* Writes whole records to perf record's file, at most RECORD_SOURCE_MAX_WRITE bytes at a time. */
struct record_writer {
	/* NULL on a thread that must not write there. */
	int	(*write)(void *ctx, void *records, size_t size);
	void	*ctx;
};

/* Returns false if it has no room. The record then comes again in the next drain. */
typedef bool record_source_fn(void *ctx, int ring, const union perf_event *event);

/* The functions below describe these. @catch_up and @reopen may be NULL. */
struct record_source_ops {
	int	(*open)(struct record_source *source);
	void	(*drain)(struct record_source *source, bool last, record_source_fn *take,
			 void *ctx);
	void	(*catch_up)(struct record_source *source);
	int	(*reopen)(struct record_source *source, int cpu);
	void	(*delete)(struct record_source *source);
};

struct record_source {
	const struct record_source_ops	*ops;
	/* Once it is open: how many streams of records it has, and the bytes of its buffers. */
	int				nr_rings;
	size_t				memory;
	/* What the user has named, if perf record's own events have another target; else NULL. */
	const struct target		*target;
};

/* Call when the file's events are open, but not yet mapped or enabled. Prints what goes wrong. */
static inline int record_source__open(struct record_source *source)
{
	return source ? source->ops->open(source) : 0;
}

/*
 * Gives the new records one by one, in time order for each ring. The @last time, it adds the
 * losses that the kernel has not reported.
 */
static inline void record_source__drain(struct record_source *source, bool last,
					record_source_fn *take, void *ctx)
{
	if (source)
		source->ops->drain(source, last, take, ctx);
}

/* Or writes them. */
int record_source__write(struct record_source *source, bool last, struct record_writer writer);

/* For a snapshot: lets the next drain have all up to now. It waits only briefly for that. */
static inline void record_source__catch_up(struct record_source *source)
{
	if (source && source->ops->catch_up)
		source->ops->catch_up(source);
}

static inline bool record_source__needs_reopening(const struct record_source *source)
{
	return source && source->ops->reopen;
}

/* For a CPU that is online again, once its ring is drained. -EOPNOTSUPP if it never had one. */
static inline int record_source__reopen(struct record_source *source, int cpu)
{
	return record_source__needs_reopening(source) ? source->ops->reopen(source, cpu) : 0;
}

static inline void record_source__delete(struct record_source *source)
{
	if (source)
		source->ops->delete(source);
}

#endif /* __PERF_SCHED_SOURCE_H */
