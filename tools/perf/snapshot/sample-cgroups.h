/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides whether the recorder turns --all-cgroups on by itself. An incident cannot be recorded
 * again with another option, and a sample's cgroup costs only eight bytes.
 */
#ifndef __PERF_SNAPSHOT_SAMPLE_CGROUPS_H
#define __PERF_SNAPSHOT_SAMPLE_CGROUPS_H

#include <stdbool.h>

struct snapshot_host;

/* True for a recorder of whole CPUs, if the kernel can tell and the cgroups can be named. */
bool sample_cgroups__is_due(const struct snapshot_host *host);

#endif /* __PERF_SNAPSHOT_SAMPLE_CGROUPS_H */
