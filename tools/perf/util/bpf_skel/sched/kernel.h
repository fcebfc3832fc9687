/* SPDX-License-Identifier: GPL-2.0 */
/* The few fields of the kernel's types that are needed. libbpf relocates them by their names. */
#ifndef __PERF_BPF_SCHED_KERNEL_H
#define __PERF_BPF_SCHED_KERNEL_H

#define RELOCATED __attribute__((preserve_access_index))

/* From include/linux/sched.h. */
#define STATE_UNINTERRUPTIBLE	0x0002
#define STATE_REPORTED		0x007f
#define STATE_DEAD		0x0080
#define STATE_IDLE		0x0402
#define STATE_RTLOCK_OR_FROZEN	0x9000
#define SIGNAL_GROUP_EXIT	0x0004
/* Only in the tracepoint. */
#define STATE_REPORTED_IDLE	0x0080
#define STATE_PREEMPTED		0x0100

struct list_head___ours {
	struct list_head___ours		*next;
} RELOCATED;

enum perf_event_state___ours {
	PERF_EVENT_STATE_OFF___ours = -1,
};

struct perf_event___ours {
	struct list_head___ours		event_entry;
	struct perf_event___ours	*parent, *group_leader;
	__u64				id;
	enum perf_event_state___ours	state;
} RELOCATED;

struct perf_event_context___ours {
	struct list_head___ours		event_list;
} RELOCATED;

struct cgroup_subsys_state___ours {
	struct cgroup_subsys_state___ours *parent;
	struct cgroup___ours		*cgroup;
} RELOCATED;

struct cgroup___ours {
	struct cgroup_subsys_state___ours self;
	struct kernfs_node		*kn;
} RELOCATED;

struct css_set___ours {
	struct cgroup___ours		*dfl_cgrp;
} RELOCATED;

struct cfs_rq___ours {
	struct rq			*rq;
	int				throttle_count;
} RELOCATED;

struct sched_entity___ours {
	struct cfs_rq___ours		*cfs_rq;
} RELOCATED;

struct upid___ours {
	int				nr;
	void				*ns;
} RELOCATED;

struct pid___ours {
	unsigned int			level;
	struct upid___ours		numbers[1];
} RELOCATED;

struct signal_struct___ours {
	int				nr_threads;
	unsigned int			flags;
} RELOCATED;

struct mm_struct___ours {
	unsigned long			start_stack;
} RELOCATED;

struct thread_info___ours {
	__u32				cpu;
	/* Only on ARM. */
	__u64				preempt_count;
} RELOCATED;

/* The thread pointer: of x86, and of arm64. */
struct thread_struct___ours {
	unsigned long			fsbase;
	struct {
		unsigned long		tp_value;
	} uw;
} RELOCATED;

/* The first three are x86's. */
struct pt_regs___ours {
	unsigned long			ip, bp, sp, pc, regs[31];
} RELOCATED;

struct task_struct___ours {
	struct thread_info___ours	thread_info;
	unsigned int			__state, on_cpu;
	int				pid, tgid, prio, exit_state;
	struct sched_entity___ours	se;
	/* Since Linux 6.18. */
	bool				throttled;
	struct mm_struct___ours		*mm;
	struct task_struct___ours	*group_leader;
	struct pid___ours		*thread_pid;
	struct signal_struct___ours	*signal;
	struct css_set___ours		*cgroups;
	struct perf_event_context___ours *perf_event_ctxp;
	char				comm[SWITCH_COMM_LEN];
	struct thread_struct___ours	thread;
} RELOCATED;

/* Before Linux 6.2: one context for hardware events, and one for the others. */
struct task_struct___two_contexts {
	struct perf_event_context___ours *perf_event_ctxp[2];
} RELOCATED;

struct bpf_iter_meta___ours {
	struct seq_file			*seq;
} RELOCATED;

struct bpf_iter__task___ours {
	struct bpf_iter_meta___ours	*meta;
	struct task_struct___ours	*task;
} RELOCATED;

/* Any type that starts with 32 bits. */
struct kref___ours {
	int				unused;
};

void *bpf_rdonly_cast(const void *pointer, __u32 type) __ksym __weak;

static __always_inline struct task_struct___ours *current_task(void)
{
	return (void *)bpf_get_current_task_btf();
}

/* The tracepoint gives only the highest of the bits that /proc would report. */
static __u32 reported_state(__u32 state, __u32 exit_state)
{
	__u32 bit = STATE_REPORTED_IDLE;

	if (state & STATE_RTLOCK_OR_FROZEN)
		return STATE_UNINTERRUPTIBLE;
	if ((state & STATE_IDLE) == STATE_IDLE)
		return STATE_REPORTED_IDLE;
	state = (state | exit_state) & STATE_REPORTED;
	for (int i = 0; i < 8 && !(state & bit); i++)
		bit >>= 1;
	return bit;
}

#endif /* __PERF_BPF_SCHED_KERNEL_H */
