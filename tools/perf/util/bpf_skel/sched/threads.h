/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the programs remember of each thread, and their output. The table is allocated in advance,
 * because an allocation under the scheduler's locks can deadlock on some kernels.
 */
#ifndef __PERF_BPF_SCHED_THREADS_H
#define __PERF_BPF_SCHED_THREADS_H

struct thread {
	/* When it entered @state, and when it was last woken while it still ran. */
	__u64	since, woken_early;
	/* The time that its stack will stand for, because of the wait that has just ended. */
	__u64	stack_due;
	/* A task has lost its ids by its last switch. */
	__s32	pid, tid;
	/* 1 + the CPU that counts it as waiting, or 0. */
	__u32	waits_on;
	__u8	state, awaits_exec, is_long_wait;
	/* Only --switch-in also keeps threads that are not. */
	__u8	is_target;
};

/* By the task's address, which no exec changes. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, __u64);
	__type(value, struct thread);
} threads SEC(".maps");

/* Of bpf-output events. */
struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} outputs SEC(".maps");

/* Whether to write anything. */
bool is_on;

/* A copy, as some verifiers forget the type of whatever a helper has been given the address of. */
#define KEY_OF(task) (&(__u64){ (__u64)(task) })

static __always_inline struct thread *look_up(struct task_struct___ours *task)
{
	return bpf_map_lookup_elem(&threads, KEY_OF(task));
}

#endif /* __PERF_BPF_SCHED_THREADS_H */
