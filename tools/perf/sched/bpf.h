/* SPDX-License-Identifier: GPL-2.0 */
/* Loads the BPF program that passes on the switches to a target; see switch_in.bpf.c. */
#ifndef __PERF_SCHED_BPF_H
#define __PERF_SCHED_BPF_H

#include <errno.h>

struct switch_in_bpf;
struct xyarray;

#ifdef HAVE_BPF_SKEL
/*
 * Loads and attaches it. The target is the tasks that have, or inherit, one of the perf events
 * in @fds. Returns 0 or a negative errno, which is -EOPNOTSUPP if the kernel lacks BPF or BTF or
 * refuses the program. Delete *@filter in any case.
 */
int switch_filter__start(struct switch_in_bpf **filter, struct xyarray *fds);
/* Sends a CPU's switches to the bpf-output event @fd. Returns 0 or a negative errno. */
int switch_filter__set_output(struct switch_in_bpf *filter, int cpu, int fd);
/* Takes NULL too. */
void switch_filter__delete(struct switch_in_bpf *filter);
#else
#define switch_filter__start(...)	(-EOPNOTSUPP)
#define switch_filter__set_output(...)	(-EOPNOTSUPP)
#define switch_filter__delete(filter)	((void)(filter))
#endif

#endif /* __PERF_SCHED_BPF_H */
