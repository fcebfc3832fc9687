// SPDX-License-Identifier: GPL-2.0
#include <api/fs/fs.h>
#include <limits.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "common/memcg.h"

#define UNLIMITED ((u64)-1)

/* The number after @key at the start of a line of that file, or @otherwise. */
static u64 read_number(const char *dir, const char *name, const char *key, u64 otherwise)
{
	char path[PATH_MAX + 32], line[128];
	u64 number = otherwise;
	FILE *file;

	scnprintf(path, sizeof(path), "%s/%s", dir, name);
	file = fopen(path, "re");
	if (!file)
		return otherwise;
	while (fgets(line, sizeof(line), file)) {
		if (strstarts(line, key) && isdigit(line[strlen(key)]))
			number = strtoull(line + strlen(key), NULL, 10);
	}
	fclose(file);
	return number;
}

static u64 room_in(const char *dir, bool v1, u64 freed_soon)
{
	u64 limit = read_number(dir, v1 ? "memory.limit_in_bytes" : "memory.max", "", UNLIMITED);
	/* Above memory.high, the kernel throttles the process. */
	u64 high = read_number(dir, "memory.high", "", UNLIMITED);
	u64 shared = read_number(dir, "memory.stat", v1 ? "total_shmem " : "shmem ", 0);
	u64 used = read_number(dir, "memory.stat", v1 ? "total_rss " : "anon ", 0) + shared -
		   min(shared, freed_soon);

	limit = min(limit, high);
	return limit > used ? limit - used : 0;
}

/* Appends this process's cgroup to @dir. Returns true for cgroup v1. */
static bool add_own_path(char *dir, size_t size)
{
	FILE *file = fopen("/proc/self/cgroup", "re");
	size_t len = strlen(dir);
	char line[PATH_MAX];
	bool v1 = false;

	while (!v1 && file && fgets(line, sizeof(line), file)) {
		char *path = strchr(line, '/');

		if (!path)
			continue;
		*path++ = '\0';
		v1 = strstr(line, ":memory") || strstr(line, ",memory");
		if (v1 || !strcmp(line, "0::"))
			scnprintf(dir + len, size - len, "/%.*s", (int)strcspn(path, "\n"), path);
	}
	if (file)
		fclose(file);
	return v1;
}

u64 memcg__room(u64 freed_soon)
{
	char dir[PATH_MAX], *slash;
	u64 room = UNLIMITED;
	size_t top;
	bool v1;

	if (cgroupfs_find_mountpoint(dir, sizeof(dir), "memory"))
		return room;
	top = strlen(dir);
	v1 = add_own_path(dir, sizeof(dir));

	/* A container may have only its own cgroup mounted, at the top. */
	do {
		u64 here = room_in(dir, v1, freed_soon);

		room = min(room, here);
		slash = strrchr(dir + top, '/');
		if (slash)
			*slash = '\0';
	} while (slash);
	return room;
}
