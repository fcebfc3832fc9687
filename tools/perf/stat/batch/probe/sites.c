// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "stat/batch/probe/sites.h"
#include "stat/batch/probe/x86.h"

int probe__complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fputs("perf: ", stderr);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
	va_end(args);
	return -1;
}

int probe_sites__add(struct probe_sites *sites, const struct binary *binary, u64 offset,
		     u64 semaphore, u32 roles)
{
	struct probe_site *at;

	for (size_t i = 0; i < sites->nr; i++) {
		at = &sites->at[i];
		if (at->offset == offset && at->device == binary->device &&
		    at->inode == binary->inode && !((at->roles ^ roles) & ROLE__RETURNED) &&
		    (!at->is_attached || (at->roles & roles))) {
			at->roles |= roles;
			return 0;
		}
	}
	if (!(roles & ROLE__RETURNED) && x86__is_stepped(binary, offset))
		roles |= ROLE__STEPPED;
	at = reallocarray(sites->at, sites->nr + 1, sizeof(*at));
	if (!at)
		return probe__complain("out of memory");
	sites->at = at;
	at[sites->nr] = (struct probe_site){
		.path = strdup(binary->path), .device = binary->device, .inode = binary->inode,
		.offset = offset, .semaphore = semaphore, .roles = roles,
	};
	if (!at[sites->nr].path)
		return probe__complain("out of memory");
	sites->nr++;
	return 0;
}

void probe_sites__exit(struct probe_sites *sites)
{
	while (sites->nr)
		free(sites->at[--sites->nr].path);
	free(sites->at);
}
