/* SPDX-License-Identifier: GPL-2.0 */
/* One sched_switch, as the BPF program and the tracepoint both give it. */
#ifndef __PERF_SCHED_SWITCH_H
#define __PERF_SCHED_SWITCH_H

#define SWITCH_COMM_LEN 16

struct task_switch {
	char	prev_comm[SWITCH_COMM_LEN];
	char	next_comm[SWITCH_COMM_LEN];
	__s32	prev_pid, prev_prio;
	__s32	next_pid, next_prio;
	/* As the tracepoint has it. */
	__u32	prev_state;
	/* From BPF only. That thread has then recorded the switch itself. */
	__u32	is_from_target;
};

#endif /* __PERF_SCHED_SWITCH_H */
