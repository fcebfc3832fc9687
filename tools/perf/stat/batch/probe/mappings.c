// SPDX-License-Identifier: GPL-2.0
#include "stat/batch/probe/mappings.h"

FILE *code_mappings__open(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	return fopen(path, "re");
}

bool code_mappings__next(FILE *maps, pid_t pid, struct code_mapping *map)
{
	char line[PATH_MAX + 128], mode[5];

	while (fgets(line, sizeof(line), maps)) {
		/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers. */
		if (sscanf(line, "%lx-%lx %4s %llx %*s %*s %4095[^\n]", &map->start, &map->end,
			   mode, &map->offset, map->name) != 5 || mode[2] != 'x' ||
		    *map->name != '/')
			continue;
		snprintf(map->path, sizeof(map->path), "/proc/%d/map_files/%lx-%lx", pid,
			 map->start, map->end);
		return true;
	}
	return false;
}

u64 code_mappings__find(pid_t pid, u64 address, struct binary *binary)
{
	FILE *maps = code_mappings__open(pid);
	struct code_mapping map;
	bool found = false;

	if (!maps)
		return 0;
	while (!found && code_mappings__next(maps, pid, &map))
		found = address >= map.start && address < map.end;
	fclose(maps);
	return found && binary__open(binary, map.path, map.name) ?
	       address - map.start + map.offset : 0;
}
