/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns a view of history into the records of a perf.data file. Notes become the COMM and MMAP2
 * records that the file's reader does not have yet. It makes no system calls. For a dump's
 * thread.
 */
#ifndef __PERF_SNAPSHOT_DUMP_REPLAY_H
#define __PERF_SNAPSHOT_DUMP_REPLAY_H

#include <linux/types.h>

struct map_note;
struct perf_record_mmap2;
struct record_layout;
struct record_origin;
struct view;
union perf_event;

struct replay_ops {
	/* Takes each record of the file. An error ends the replay. */
	int	(*record)(void *ctx, const union perf_event *event);
	/*
	 * May give the MMAP2 record of @note another file name, and a build id. Returns
	 * false if a later note of the same mapping may do better.
	 */
	bool	(*describe)(void *ctx, const struct map_note *note,
			    struct perf_record_mmap2 *record);
	/* Optional: called after each round, with the part of view__bytes() that is done. */
	void	(*progress)(void *ctx, u64 bytes);
};

/* Returns 0, -ENOMEM, or the error of @ops->record. */
int view__replay(const struct view *view, const struct record_layout *layout,
		 const struct replay_ops *ops, void *ctx);

/* Gives a record that ends with the string @text its padding, its id fields and its size. */
void record__finish(union perf_event *event, char *text, const struct record_layout *layout,
		    const struct record_origin *from);

#endif /* __PERF_SNAPSHOT_DUMP_REPLAY_H */
