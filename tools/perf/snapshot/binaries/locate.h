/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opens the very file that a process mapped, and never one that has taken its place. These may
 * wait for a file system, so they are for a worker's or a dump's thread. The first three return
 * a descriptor or a negative errno.
 */
#ifndef __PERF_SNAPSHOT_LOCATE_H
#define __PERF_SNAPSHOT_LOCATE_H

#include <time.h>
#include "snapshot/binaries/binary.h"

/*
 * Also fills in what stat() can tell of @facts. It tries the ways through the process first,
 * since in our own mount namespace the path may lead into another file system, which may hang.
 */
int locate__mapped(const struct binary_place *place, clockid_t clock, struct binary_facts *facts);
/* Finds the contents that an earlier inspection saw, and brings @version up to date. */
int locate__again(const struct binary_place *place, const struct build_id *build_id,
		  struct file_version *version, bool *at_its_path);
/* Opens whatever regular file is at @path now. */
int locate__path(const char *path, struct file_version *version);

/* Whether the place's process still lives, and certainly has that version of the file. */
bool locate__proves(const struct binary_place *place, clockid_t clock,
		    const struct file_version *version);

/* By how much a file's time stamp may be early. */
u64 time_stamp__margin(const struct timespec *stamp);
bool file_version__matches(int fd, const struct file_version *version);
u64 binary_place__dev(const struct binary_place *place);

#endif /* __PERF_SNAPSHOT_LOCATE_H */
