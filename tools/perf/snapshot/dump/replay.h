/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_DUMP_REPLAY_H
#define __PERF_SNAPSHOT_DUMP_REPLAY_H

#include <linux/types.h>
#include <stdbool.h>

struct map_note;
struct perf_record_mmap2;
struct record_layout;
struct view;
union perf_event;

struct replay_ops {
	/* An error ends the replay. */
	int	(*record)(void *ctx, const union perf_event *event);
	/*
	 * May give the MMAP2 record of @note another file name, and a build id. Returns
	 * false if a later note of the same mapping may do better.
	 */
	bool	(*describe)(void *ctx, const struct map_note *note,
			    struct perf_record_mmap2 *record);
	/* Bytes of view__bytes() done. */
	void	(*progress)(void *ctx, u64 bytes);
};

int view__replay(const struct view *view, const struct record_layout *layout,
		 const struct replay_ops *ops, void *ctx);

#endif /* __PERF_SNAPSHOT_DUMP_REPLAY_H */
