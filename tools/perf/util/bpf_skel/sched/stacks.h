/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For --wall: chooses the waits that get a stack, and has the kernel take it. The stack of a wait
 * is taken when its thread comes back, as only then is its length known.
 */
#ifndef __PERF_BPF_SCHED_STACKS_H
#define __PERF_BPF_SCHED_STACKS_H

#define NSEC_PER_MSEC 1000000

/* If not, only the first size of output exists, and it follows frame pointers. */
const volatile bool copies_stacks;
/* A short wait gets a stack with the chance of its length to this. 0 gives every wait one. */
__u32 period;

/* The chance is drawn anew for each wait, so that it locks to no rhythm of the program. */
static __always_inline __u32 weigh(struct sched_cpu *cpu, __u64 ns)
{
	__u32 weight = period, random = cpu->random;

	if (ns >= weight || ns >= SCHED_LONG_WAIT)
		return SCHED_WEIGHT_OWN;
	random ^= random << 13;
	random ^= random >> 17;
	random ^= random << 5;
	cpu->random = random;
	return (__u64)random * weight >> 32 < ns ? weight : 0;
}

static __always_inline __u64 time_stood_for(__u32 weight, __u64 ns)
{
	return weight == SCHED_WEIGHT_OWN ? ns + 1 : weight;
}

static __always_inline struct pt_regs___ours *user_regs(struct task_struct___ours *task)
{
	return (void *)bpf_task_pt_regs((void *)task);
}

/*
 * The bytes of the user stack that are in use, or a huge number if that is not known. libc puts
 * a thread's own data right above its stack.
 */
static __u64 stack_depth(struct task_struct___ours *task)
{
	__u64 sp = user_regs(task)->sp, of_main, of_thread;

	if (!task->mm)
		return 0;
	of_main = task->mm->start_stack - sp;
	if (bpf_core_field_exists(task->thread.fsbase))
		of_thread = task->thread.fsbase - sp;
	else
		of_thread = task->thread.uw.tp_value - sp;
	return of_main < of_thread ? of_main : of_thread;
}

static __always_inline void take_stack(void *ctx, enum sched_stack_kind kind, __u64 ns)
{
	struct sched_stack payload = { kind, ns / NSEC_PER_MSEC, ns % NSEC_PER_MSEC };
	__u64 depth = copies_stacks ? stack_depth(current_task()) : 0;
	__u32 output = bpf_get_smp_processor_id() * SCHED_NR_OUTPUTS;
	const __u32 sizes[] = SCHED_STACK_SIZES;

	for (int i = 0; i < SCHED_NR_STACK_SIZES - 1; i++)
		output += depth > sizes[i];
	bpf_perf_event_output(ctx, &outputs, output, &payload, sizeof(payload));
}

static __always_inline int take_due_stack(void *ctx)
{
	struct sched_cpu *cpu = cpu_at(bpf_get_smp_processor_id());
	__u64 ns = cpu ? cpu->stack_due : 0;

	if (ns) {
		cpu->stack_due = 0;
		take_stack(ctx, SCHED_STACK__WAIT, ns);
	}
	return 0;
}

/* The first place that runs as the next thread. One of these two is loaded. */
SEC("tp_btf/sched_exit_tp")
int after_switch(void *ctx)
{
	return take_due_stack(ctx);
}

SEC("kprobe")
int after_switch_probe(void *ctx)
{
	return take_due_stack(ctx);
}

/* On a clock event of ours for the whole CPU, which itself writes nothing. */
SEC("perf_event")
int on_clock(void *ctx)
{
	struct thread *thread = find(current_task());

	if (thread && !thread->awaits_exec && is_on)
		take_stack(ctx, SCHED_STACK__RUNNING, 0);
	return 0;
}

#endif /* __PERF_BPF_SCHED_STACKS_H */
