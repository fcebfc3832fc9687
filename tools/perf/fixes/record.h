/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps perf record from losing data through its options: refuses those that do not work
 * together, and gives each file of --switch-output a new name. See patches/record-faults.cocci.
 */
#ifndef __PERF_FIXES_RECORD_H
#define __PERF_FIXES_RECORD_H

#include <errno.h>
#include <limits.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <perf/threadmap.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include "common/compat.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/evsel_config.h"
#include "util/record.h"

/* --threads and --aio do not pause and resume overwritable rings, as perf's plain writes do. */
static inline int record__check_overwrite(struct evlist *evlist, const struct record_opts *opts)
{
	bool threads = opts->threads_spec;
	struct evsel *evsel;

	if (!threads && !opts->nr_cblocks)
		return 0;
	evlist__for_each_entry(evlist, evsel) {
		struct evsel_config_term *term = evsel__get_config_term(evsel, OVERWRITE);

		if (term ? term->val.overwrite : opts->overwrite) {
			pr_err("%s cannot be used with --overwrite or an event's overwrite term.\n",
			       threads ? "--threads" : "--aio (or record.aio in the config)");
			return -EINVAL;
		}
	}
	return 0;
}

/* --switch-output renames the output. A pipe has no name, and a device must keep its own. */
static inline int record__check_switch_output(const struct perf_data *data)
{
	struct stat st;

	if (!data->path && (fstat(STDOUT_FILENO, &st) || !S_ISFIFO(st.st_mode)))
		return 0;
	if (data->path && strcmp(data->path, "-") &&
	    (stat(data->path, &st) || S_ISREG(st.st_mode) || S_ISDIR(st.st_mode)))
		return 0;
	pr_err("--switch-output cannot write to a pipe or a device. Name a file with -o.\n");
	return -EINVAL;
}

/* Returns 0, or -EINVAL after a message. */
static inline int record__check_options(struct evlist *evlist, const struct record_opts *opts,
					const struct perf_data *data, bool switches_output)
{
	if (!perf_thread_map__nr(evlist__core(evlist)->threads)) {
		pr_err("The target has no process.\n");
		return -EINVAL;
	}
	return record__check_overwrite(evlist, opts) ?:
	       switches_output ? record__check_switch_output(data) : 0;
}

/*
 * Formats the time, in hundredths of a second, for a file's name. It moves on to the first
 * hundredth that no earlier call gave and no file has, so names are unique and sort in order.
 */
static inline int record__fresh_timestamp(const struct perf_data *data, char *buf, size_t size)
{
	static u64 last_now, last_given;
	char path[PATH_MAX], seconds[32];
	struct timespec clock;
	u64 now, given;
	struct stat st;

	clock_gettime(CLOCK_REALTIME, &clock);
	now = (u64)clock.tv_sec * 100 + clock.tv_nsec / (10 * NSEC_PER_MSEC);
	/* If the clock was set back, names follow it. */
	given = now >= last_now && now <= last_given ? last_given : now - 1;
	do {
		time_t whole = (time_t)(++given / 100);
		struct tm tm;

		if (!localtime_r(&whole, &tm))
			return -1;
		strftime(seconds, sizeof(seconds), "%Y%m%d%H%M%S", &tm);
		scnprintf(buf, size, "%s%02u", seconds, (unsigned int)(given % 100));
		scnprintf(path, sizeof(path), "%s.%s", data->path, buf);
	} while (!lstat(path, &st));

	last_now = now;
	last_given = given;
	return 0;
}

#endif /* __PERF_FIXES_RECORD_H */
