/* SPDX-License-Identifier: GPL-2.0 */
/* What util/bpf_skel/sched.bpf.c and perf agree on. Both include it, so it has only __ types. */
#ifndef __PERF_SCHED_PROGRAM_H
#define __PERF_SCHED_PROGRAM_H

#include "switch.h"

/* The file has the values of these two enums. */
enum sched_event_type {
	/* @task left the CPU, in @state, and @other got it. @value weighs the wait of @other. */
	SCHED_EVENT__SWITCH,
	/* @other, or an interrupt, woke @task into @state, or to exit. @value weighs the wait. */
	SCHED_EVENT__WAKE,
	/* @task has joined the target, in @state. @other made it, if it is new. */
	SCHED_EVENT__BEGIN,
	/* @task has left the target, but not by exiting. */
	SCHED_EVENT__END,
	/* @task, which is waiting for the CPU @value, was moved to another. */
	SCHED_EVENT__MOVE,
	/* The CPU has dropped @value events. */
	SCHED_EVENT__LOST,
	/* A roll call has found @task in @state. @value weighs that wait. */
	SCHED_EVENT__SEEN,
	/* Recording is off from here on. */
	SCHED_EVENT__PAUSE,
};

enum sched_state {
	SCHED_STATE__RUNNING,
	SCHED_STATE__PREEMPTED,
	SCHED_STATE__WOKEN,
	SCHED_STATE__THROTTLED,
	SCHED_STATE__SLEEP,
	SCHED_STATE__IO,
	SCHED_STATE__EXITED,
};

/*
 * A wait's weight is 0 if its stack was not taken. It is this if the stack was sure to be taken,
 * and so stands for this wait alone. Any other is the nanoseconds of waiting that it stands for.
 */
#define SCHED_WEIGHT_OWN	1
/* A wait of this many nanoseconds always has its own stack. */
#define SCHED_LONG_WAIT		10000000

/* A thread that wakes another within this many nanoseconds may reuse its last stack for that. */
#define SCHED_SAME_WAKER	50000

/* The ids are those of perf's PID namespace: 0 for idle, and -1 for a task outside it. */
struct sched_task {
	__s32	pid, tid;
	char	comm[SWITCH_COMM_LEN];
};

struct sched_event {
	__u64			time;
	__u8			type, state;
	/* Whether each of the two is in the target. */
	__u8			has_task, has_other;
	__u32			value;
	struct sched_task	task, other;
};

/* One CPU's state. Its ring of events is a part of one array. */
struct sched_cpu {
	/* How many events the program has written, and how many it has dropped since the last. */
	__u64	head, nr_lost;
	/* The time that the next thread's stack stands for, or 0 if none is to be taken. */
	__u64	stack_due;
	/* The address of the kernel's preemption count, where that is not in the task. */
	__u64	count_address;
	/* Of the last waker's stack: when it was taken or reused, and what tells its call. */
	__u64	waker_time, waker_sp;
	__u32	random;
	/* The task that raised the pending softirqs, or 0 if an interrupt did. */
	__s32	raiser;
	/* How many events perf has read. */
	__u64	tail;
	/* How many of the target's threads wait for this CPU. Other CPUs write it often. */
	__s32	nr_waiting __attribute__((aligned(64)));
} __attribute__((aligned(64)));

/* Each CPU has an output event for each size of user stack, and then one that wakes perf. */
#define SCHED_STACK_SIZES	{ 2 << 10, 8 << 10, 24 << 10, 60 << 10 }
#define SCHED_NR_STACK_SIZES	4
#define SCHED_BELL		SCHED_NR_STACK_SIZES
#define SCHED_NR_OUTPUTS	(SCHED_BELL + 1)

enum sched_stack_kind {
	SCHED_STACK__RUNNING,
	SCHED_STACK__WAIT,
	SCHED_STACK__WAKER,
	SCHED_NR_STACK_KINDS,
};

/* The payload of a stack's sample. */
struct sched_stack {
	__u32	kind;
	/* The time that it stands for. */
	__u32	ms, ns;
};

/* A key of the map of the tasks that the user has named. */
#define SCHED_NAMED_PID(pid)	(2 * (pid))
#define SCHED_NAMED_TID(tid)	(2 * (tid) + 1)

#define SCHED_KERNEL_FRAMES	127

/*
 * A thread's answer to a roll call; its state is EXITED if it has left the target's cgroup.
 * Only @nr_frames of its kernel's frames are written.
 */
struct sched_answer {
	struct sched_task	task;
	__u64			since;
	/* In user space: program counter, stack pointer, frame pointer and link register. */
	__u64			pc, sp, fp, lr;
	/* How many bytes of the user stack are worth reading. */
	__u32			stack_size;
	__u8			state, awaits_exec, has_stack, nr_frames;
	__u64			frames[SCHED_KERNEL_FRAMES];
};

#endif /* __PERF_SCHED_PROGRAM_H */
