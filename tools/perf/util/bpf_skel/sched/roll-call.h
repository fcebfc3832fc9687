/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For --wall: visits every task when perf asks. It adds those that belong in the target, and tells
 * the state of each of its threads, which one that never runs would not tell otherwise.
 */
#ifndef __PERF_BPF_SCHED_ROLL_CALL_H
#define __PERF_BPF_SCHED_ROLL_CALL_H

/* See SCHED_NAMED_PID(). A value tells whether the task is to count only from its exec on. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u8);
} named SEC(".maps");

/* perf sets these for each roll call. */
bool takes_named, wants_stacks;
/* It is too large for the stack, and only one roll call runs at a time. */
struct sched_answer answer;

static __u8 *find_named(struct task_struct___ours *task)
{
	__u32 pid = SCHED_NAMED_PID(id_of(task->group_leader, task->tgid));
	__u32 tid = SCHED_NAMED_TID(id_of(task, task->pid));

	return bpf_map_lookup_elem(&named, &pid) ?: bpf_map_lookup_elem(&named, &tid);
}

static struct thread *enrol(struct task_struct___ours *task)
{
	__u8 *awaits_exec = takes_named ? find_named(task) : NULL;
	struct thread *thread;

	if (!awaits_exec && !meets_rule(task))
		return NULL;
	thread = join(task, task->on_cpu ? SCHED_STATE__RUNNING : state_of(task, task->__state));
	if (thread && awaits_exec && *awaits_exec) {
		thread->awaits_exec = true;
		count_as_waiting(thread, 0);
	}
	return thread;
}

static void answer_with_stack(struct task_struct___ours *task)
{
	struct pt_regs___ours *regs = user_regs(task);
	long size = bpf_get_task_stack((void *)task, answer.frames, sizeof(answer.frames), 0);
	__u64 depth = stack_depth(task);

	answer.nr_frames = size > 0 ? (__u64)size / sizeof(__u64) : 0;
	answer.stack_size = depth >> 32 ? ~0U : depth;
	answer.sp = regs->sp;
	if (bpf_core_field_exists(regs->ip)) {
		answer.pc = regs->ip;
		answer.fp = regs->bp;
	} else {
		answer.pc = regs->pc;
		answer.fp = regs->regs[29];
		answer.lr = regs->regs[30];
	}
}

SEC("iter/task")
int roll_call(struct bpf_iter__task___ours *ctx)
{
	struct task_struct___ours *task = ctx->task;
	struct thread *thread;
	__u64 nr_frames;

	if (!task || task->exit_state)
		return 0;
	thread = find(task) ?: enrol(task);
	if (!thread)
		return 0;
	describe(&answer.task, task, thread);
	answer.since = thread->since;
	answer.state = thread->state;
	answer.awaits_exec = thread->awaits_exec;
	answer.has_stack = wants_stacks && answer.state != SCHED_STATE__RUNNING;
	if (has_rule() && !meets_rule(task)) {
		answer.state = SCHED_STATE__EXITED;
		answer.has_stack = false;
		leave(task, thread);
	}
	answer.nr_frames = 0;
	if (answer.has_stack)
		answer_with_stack(task);
	nr_frames = *(volatile __u8 *)&answer.nr_frames & SCHED_KERNEL_FRAMES;
	bpf_seq_write(ctx->meta->seq, &answer,
		      __builtin_offsetof(struct sched_answer, frames) + nr_frames * sizeof(__u64));
	return 0;
}

#endif /* __PERF_BPF_SCHED_ROLL_CALL_H */
