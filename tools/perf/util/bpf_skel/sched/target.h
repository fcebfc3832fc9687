/* SPDX-License-Identifier: GPL-2.0 */
/* For --wall: who is in the target, and which CPU each of its threads is waiting for. */
#ifndef __PERF_BPF_SCHED_TARGET_H
#define __PERF_BPF_SCHED_TARGET_H

#define MAX_CGROUP_DEPTH 32
#define E2BIG 7

/* The target is every task; those in a cgroup; or else the named ones and perhaps their heirs. */
const volatile bool takes_all, takes_cgroup, takes_heirs;
/* It changes if the cgroup is made anew. */
__u64 cgroup_id;
/* perf's PID namespace. */
__u32 pid_level;
__u64 pid_namespace;
__s64 nr_threads;
/* The threads that did not fit in the table. */
__u64 nr_left_out;

/* A bit for each thread id that may be in the table, so that other tasks cost no hashing. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} marks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct sched_cpu);
} cpus SEC(".maps");

static __always_inline struct sched_cpu *cpu_at(__u32 number)
{
	return bpf_map_lookup_elem(&cpus, &number);
}

static __always_inline __u64 *marks_of(__u32 tid)
{
	__u32 word = tid / 64;

	return bpf_map_lookup_elem(&marks, &word);
}

static __always_inline __u64 mark_of(__u32 tid)
{
	return 1ULL << tid % 64;
}

static void set_mark(__u32 tid, bool is_set)
{
	__u64 *word = marks_of(tid);

	if (word && is_set)
		__sync_fetch_and_or(word, mark_of(tid));
	else if (word)
		__sync_fetch_and_and(word, ~mark_of(tid));
}

static __always_inline struct thread *find(struct task_struct___ours *task)
{
	__u32 tid = task->pid;
	__u64 *word = marks_of(tid);

	return word && (*word & mark_of(tid)) ? look_up(task) : NULL;
}

/* The task's id at the level of perf's namespace, which it must reach down to. */
static struct upid___ours *upid_of(struct task_struct___ours *task)
{
	return (void *)BPF_CORE_READ(task, thread_pid) +
	       bpf_core_field_offset(struct pid___ours, numbers) +
	       (__u64)pid_level * bpf_core_type_size(struct upid___ours);
}

static __always_inline int id_of(struct task_struct___ours *task, int global)
{
	struct upid___ours *upid;

	if (!pid_level || !global)
		return global;
	upid = upid_of(task);
	if (BPF_CORE_READ(task, thread_pid, level) < pid_level ||
	    (__u64)BPF_CORE_READ(upid, ns) != pid_namespace)
		return -1;
	return BPF_CORE_READ(upid, nr);
}

/* perf runs this once, before the others are attached. */
__u64 calibrated_at;

SEC("raw_tp")
int calibrate(void *ctx __attribute__((unused)))
{
	struct task_struct___ours *task = current_task();
	struct upid___ours *upid;

	pid_level = task->thread_pid->level;
	upid = upid_of(task);
	pid_namespace = (__u64)BPF_CORE_READ(upid, ns);
	calibrated_at = bpf_ktime_get_ns();
	return 0;
}

static __always_inline bool has_rule(void)
{
	return takes_all || takes_cgroup;
}

static __always_inline bool meets_rule(struct task_struct___ours *task)
{
	struct cgroup_subsys_state___ours *state;

	if (!takes_cgroup)
		return takes_all && task->pid;
	state = &task->cgroups->dfl_cgrp->self;
	for (int i = 0; i < MAX_CGROUP_DEPTH && state; i++, state = state->parent) {
		if (state->cgroup->kn->id == cgroup_id)
			return task->pid;
	}
	return false;
}

/* While the count of a CPU is not 0, the switches of other tasks there are recorded too. */
static __always_inline void count_as_waiting(struct thread *thread, __u32 waits_on)
{
	struct sched_cpu *cpu;
	__u32 before;

	if (thread->waits_on == waits_on)
		return;
	before = __sync_lock_test_and_set(&thread->waits_on, waits_on);
	cpu = before ? cpu_at(before - 1) : NULL;
	if (cpu)
		__sync_fetch_and_add(&cpu->nr_waiting, -1);
	cpu = waits_on ? cpu_at(waits_on - 1) : NULL;
	if (cpu)
		__sync_fetch_and_add(&cpu->nr_waiting, 1);
}

static __always_inline bool is_runnable(enum sched_state state)
{
	return state == SCHED_STATE__PREEMPTED || state == SCHED_STATE__WOKEN;
}

static __always_inline bool is_blocked(enum sched_state state)
{
	return state == SCHED_STATE__SLEEP || state == SCHED_STATE__IO;
}

/* Returns NULL if it cannot be in the target, or another CPU has just added it. */
static struct thread *join(struct task_struct___ours *task, enum sched_state state)
{
	struct thread *thread, fresh = {
		.since = bpf_ktime_get_ns(), .state = state, .is_target = true,
		.pid = id_of(task->group_leader, task->tgid), .tid = id_of(task, task->pid),
	};
	long err;

	if (fresh.tid <= 0 || (task->__state & STATE_DEAD))
		return NULL;
	err = bpf_map_update_elem(&threads, KEY_OF(task), &fresh, BPF_NOEXIST);
	if (err == -E2BIG)
		__sync_fetch_and_add(&nr_left_out, 1);
	thread = err ? NULL : look_up(task);
	if (!thread)
		return NULL;
	__sync_fetch_and_add(&nr_threads, 1);
	if (is_runnable(state))
		count_as_waiting(thread, task->thread_info.cpu + 1);
	set_mark(task->pid, true);
	return thread;
}

static void leave(struct task_struct___ours *task, struct thread *thread)
{
	count_as_waiting(thread, 0);
	/* A sibling that execs takes over the leader's id. */
	if (task->pid != task->tgid || task->signal->nr_threads <= 1)
		set_mark(task->pid, false);
	if (!bpf_map_delete_elem(&threads, KEY_OF(task)))
		__sync_fetch_and_add(&nr_threads, -1);
}

static __always_inline bool is_throttled(struct task_struct___ours *task)
{
	if (bpf_core_field_exists(task->throttled))
		return task->throttled;
	return bpf_core_field_exists(struct cfs_rq___ours, throttle_count) &&
	       task->se.cfs_rq->throttle_count;
}

/* For a task that is not on a CPU. @bits are those of its state, or 0 if it was preempted. */
static __always_inline enum sched_state state_of(struct task_struct___ours *task, __u32 bits)
{
	if (bits & STATE_DEAD)
		return SCHED_STATE__EXITED;
	if (!bits)
		return is_throttled(task) ? SCHED_STATE__THROTTLED : SCHED_STATE__PREEMPTED;
	if ((bits & STATE_IDLE) == STATE_IDLE)
		return SCHED_STATE__SLEEP;
	return bits & (STATE_UNINTERRUPTIBLE | STATE_RTLOCK_OR_FROZEN) ? SCHED_STATE__IO :
									 SCHED_STATE__SLEEP;
}

/* @thread is NULL for a task outside the target. */
static __always_inline void describe(struct sched_task *to, struct task_struct___ours *task,
				     const struct thread *thread)
{
	const __u64 *comm = (const void *)task->comm;

	to->pid = thread ? thread->pid : id_of(task->group_leader, task->tgid);
	to->tid = thread ? thread->tid : id_of(task, task->pid);
	((__u64 *)to->comm)[0] = comm[0];
	((__u64 *)to->comm)[1] = comm[1];
}

#endif /* __PERF_BPF_SCHED_TARGET_H */
