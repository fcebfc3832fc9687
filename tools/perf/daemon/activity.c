// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "daemon/activity.h"

#define PATIENCE		(20ULL * NSEC_PER_SEC)
/* One sync to slow flash shows no progress until it is over. */
#define PATIENCE_WITH_DISK	(90ULL * NSEC_PER_SEC)
/* More than a recorder uses within either while it only waits. */
#define CPU_TICKS		5
/* In /proc/PID/stat, counted from the state. */
#define UTIME_FIELD		11

static char *read_text(const char *path, char *buf, size_t size)
{
	FILE *file = fopen(path, "re");

	buf[file ? fread(buf, 1, size - 1, file) : 0] = '\0';
	if (file)
		fclose(file);
	return buf;
}

/* The fields from the state on. */
static const char *read_stat(const char *path, char *buf, size_t size)
{
	const char *name_end = strrchr(read_text(path, buf, size), ')');

	return name_end && name_end[1] ? name_end + 2 : "";
}

static u64 cpu_ticks(int pid)
{
	char path[64], buf[1024], *stime;
	const char *field;
	u64 utime;

	scnprintf(path, sizeof(path), "/proc/%d/stat", pid);
	field = read_stat(path, buf, sizeof(buf));
	for (int i = 0; i < UTIME_FIELD && field; i++)
		field = *field ? strchr(field + 1, ' ') : NULL;
	if (!field)
		return 0;
	utime = strtoull(field, &stime, 10);
	return utime + strtoull(stime, NULL, 10);
}

static u64 bytes_written(int pid)
{
	char path[64], buf[1024];
	const char *line;

	scnprintf(path, sizeof(path), "/proc/%d/io", pid);
	line = strstr(read_text(path, buf, sizeof(buf)), "wchar:");
	return line ? strtoull(line + strlen("wchar:"), NULL, 10) : 0;
}

static bool waits_for_disk_or_cpu(int pid)
{
	char pattern[64], buf[1024];
	bool waits = false;
	glob_t threads;

	scnprintf(pattern, sizeof(pattern), "/proc/%d/task/*/stat", pid);
	if (glob(pattern, GLOB_NOSORT, NULL, &threads))
		return false;
	for (size_t i = 0; i < threads.gl_pathc && !waits; i++) {
		char state = *read_stat(threads.gl_pathv[i], buf, sizeof(buf));

		waits = state == 'D' || state == 'R';
	}
	globfree(&threads);
	return waits;
}

bool activity__has_ceased(struct activity *activity, int pid, u64 now)
{
	struct activity seen = { now, cpu_ticks(pid), bytes_written(pid) };

	if (!activity->time || seen.written != activity->written ||
	    seen.cpu_ticks >= activity->cpu_ticks + CPU_TICKS)
		*activity = seen;
	if (now - activity->time < PATIENCE)
		return false;
	return now - activity->time >= PATIENCE_WITH_DISK || !waits_for_disk_or_cpu(pid);
}
