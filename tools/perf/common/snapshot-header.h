/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads what a snapshot's file says about itself: what took it, and when. The flight recorder
 * stores such lines as the last arguments of the header's command line.
 */
#ifndef __PERF_COMMON_SNAPSHOT_HEADER_H
#define __PERF_COMMON_SNAPSHOT_HEADER_H

#include <linux/types.h>
#include <stdbool.h>
#include "common/label.h"

struct perf_env;

/* How the lines start. The second goes on with a folder, and the third with two times. */
#define SNAPSHOT_LINE		"snapshot : "
#define SNAPSHOT_CACHE_LINE	"cache of binaries : "
#define SNAPSHOT_WINDOW_LINE	"window : "

/* The texts are safe for terminals and JSON. One that the line lacks is empty. */
struct snapshot_header {
	u64	id;
	/* The moment of the take, in nanoseconds by the samples' clock. */
	u64	time;
	char	trigger[32], cause[256], not_recorded[128], label[LABEL_MAX + 1];
};

/* What follows @start in the header's line that begins so, or NULL. */
const char *perf_env__header_line(const struct perf_env *env, const char *start);

/* @text is what follows SNAPSHOT_LINE. Both return false, and zero @header, for no snapshot. */
bool snapshot_header__parse(struct snapshot_header *header, const char *text);
bool snapshot_header__read(struct snapshot_header *header, const struct perf_env *env);

/* The time that a snapshot covers, with or without samples. Returns false if it does not say. */
bool perf_env__snapshot_window(const struct perf_env *env, u64 *start, u64 *end);

/*
 * The time of day, in nanoseconds since 1970, at a sample's @time. It is 0 if the file cannot
 * tell. A snapshot can, and so can a recording made with -k.
 */
u64 perf_env__wall_time(const struct perf_env *env, u64 time);

#endif /* __PERF_COMMON_SNAPSHOT_HEADER_H */
