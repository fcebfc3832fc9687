/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the BPF program that passes on the switches to a target. */
#ifndef __PERF_SCHED_SWITCH_IN_FILTER_H
#define __PERF_SCHED_SWITCH_IN_FILTER_H

#include <errno.h>
#include <stdbool.h>

struct sched_bpf;
struct xyarray;

#ifdef HAVE_BPF_SKEL
/*
 * Loads and attaches it. The target is the tasks that have, or inherit, one of the perf events
 * in @fds. Returns 0 or a negative errno, which is -EOPNOTSUPP if the kernel lacks BPF or BTF or
 * refuses the program. Delete *@filter in any case.
 */
int switch_filter__start(struct sched_bpf **filter, struct xyarray *fds);
/* Sends a CPU's switches to the bpf-output event @fd. Returns 0 or a negative errno. */
int switch_filter__set_output(struct sched_bpf *filter, int cpu, int fd);
/* These two take NULL too. */
void switch_filter__set_enabled(struct sched_bpf *filter, bool enabled);
void switch_filter__delete(struct sched_bpf *filter);
#else
#define switch_filter__start(...)	(-EOPNOTSUPP)
#define switch_filter__set_output(...)	(-EOPNOTSUPP)
#define switch_filter__set_enabled(filter, enabled) ((void)(filter), (void)(enabled))
#define switch_filter__delete(filter)	((void)(filter))
#endif

#endif /* __PERF_SCHED_SWITCH_IN_FILTER_H */
