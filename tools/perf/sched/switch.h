/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of one sched_switch. The BPF program writes this struct, so it has only __ types. */
#ifndef __PERF_SCHED_SWITCH_H
#define __PERF_SCHED_SWITCH_H

#define SWITCH_COMM_LEN 16

struct task_switch {
	char	prev_comm[SWITCH_COMM_LEN];
	char	next_comm[SWITCH_COMM_LEN];
	__s32	prev_pid, prev_prio;
	__s32	next_pid, next_prio;
	/* The bits that the tracepoint has, and not those of task_struct. */
	__u32	prev_state;
	/* Set only by BPF: the previous thread is in the target, and records the switch itself. */
	__u32	is_from_target;
};

#endif /* __PERF_SCHED_SWITCH_H */
