/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_BPF_H
#define __PERF_SCHED_BPF_H

#include <errno.h>
#include <linux/compiler.h>
#include <linux/types.h>

struct switch_in_bpf;

#ifdef HAVE_BPF_SKEL
/* NULL if the kernel lacks BPF or BTF, or we lack the right. */
struct switch_in_bpf *switch_filter__load(int nr_cpus, int nr_events);
/* These return 0 or a negative errno. */
int switch_filter__set_output(struct switch_in_bpf *filter, int cpu, int fd);
/* The target's tasks are those that have one of these events, or inherit it. */
int switch_filter__add_event(struct switch_in_bpf *filter, u64 id);
int switch_filter__attach(struct switch_in_bpf *filter);
void switch_filter__delete(struct switch_in_bpf *filter);
#else
static inline struct switch_in_bpf *switch_filter__load(int nr_cpus __maybe_unused,
							int nr_events __maybe_unused)
{
	return NULL;
}

static inline int switch_filter__set_output(struct switch_in_bpf *filter __maybe_unused,
					    int cpu __maybe_unused, int fd __maybe_unused)
{
	return -EOPNOTSUPP;
}

static inline int switch_filter__add_event(struct switch_in_bpf *filter __maybe_unused,
					   u64 id __maybe_unused)
{
	return -EOPNOTSUPP;
}

static inline int switch_filter__attach(struct switch_in_bpf *filter __maybe_unused)
{
	return -EOPNOTSUPP;
}

static inline void switch_filter__delete(struct switch_in_bpf *filter __maybe_unused)
{
}
#endif

#endif /* __PERF_SCHED_BPF_H */
