/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_LOCATE_H
#define __PERF_SNAPSHOT_LOCATE_H

#include <time.h>
#include "snapshot/binaries/binary.h"

/* These return a descriptor or a negative errno, and may wait for a file system. */
int locate__mapped(const struct binary_place *place, clockid_t clock, struct binary_facts *facts);
int locate__again(const struct binary_place *place, const struct build_id *build_id,
		  struct file_version *version, bool *at_its_path);
int locate__path(const char *path, struct file_version *version);

/* Whether the place's user lives, and is sure to have had that version. */
bool locate__proves(const struct binary_place *place, clockid_t clock,
		    const struct file_version *version);

bool file_version__matches(int fd, const struct file_version *version);
u64 binary_place__dev(const struct binary_place *place);

#endif /* __PERF_SNAPSHOT_LOCATE_H */
