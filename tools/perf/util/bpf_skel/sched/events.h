/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For --wall: writes the target's switches and wake-ups to each CPU's ring. Whatever writes there
 * runs with interrupts off, so a ring needs no lock. Threads are followed while recording is off
 * too, so that their states are right when it comes on.
 */
#ifndef __PERF_BPF_SCHED_EVENTS_H
#define __PERF_BPF_SCHED_EVENTS_H

/* A wake-up this soon before a thread leaves its CPU is for the sleep that then begins. */
#define EARLY_WAKE_NS	20000
#define IN_SOFTIRQ	0x100

/* A power of two. */
const volatile __u32 ring_length = 4;
/* The bits of the preemption count that tell of an interrupt. */
const volatile __u32 interrupt_bits;
/* On x86 that count is a variable of the CPU, this far from the CPU's run queue. */
const volatile __s64 count_offset;

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct sched_event);
} rings SEC(".maps");

/* One run of a program. */
struct moment {
	void			*ctx;
	struct sched_cpu	*cpu;
	__u32			number;
	__u64			time;
};

static __always_inline bool begin_moment(struct moment *now, void *ctx)
{
	now->ctx = ctx;
	now->number = bpf_get_smp_processor_id();
	now->cpu = cpu_at(now->number);
	now->time = 0;
	return now->cpu;
}

static __always_inline __u64 time_of(struct moment *now)
{
	if (!now->time)
		now->time = bpf_ktime_get_ns();
	return now->time;
}

static __always_inline __u64 time_since(struct moment *now, __u64 then)
{
	return time_of(now) > then ? now->time - then : 0;
}

/* A payload of any other size than an event's only wakes perf. */
static __always_inline void ring_bell(void *ctx, void *payload, __u32 size)
{
	bpf_perf_event_output(ctx, &outputs,
			      bpf_get_smp_processor_id() * SCHED_NR_OUTPUTS + SCHED_BELL, payload,
			      size);
}

static __always_inline struct sched_event *next_slot(struct moment *now, enum sched_event_type type)
{
	__u32 index = now->number * ring_length + ((__u32)now->cpu->head & (ring_length - 1));
	struct sched_event *event = bpf_map_lookup_elem(&rings, &index);

	if (event)
		*event = (struct sched_event){ .time = time_of(now), .type = type };
	return event;
}

static __always_inline void publish(struct moment *now)
{
	__u64 head = now->cpu->head + 1;

	/* The event must be stored first. x86 sees to that, without waiting for its cache line. */
	barrier();
	if (bpf_core_field_exists(struct thread_struct___ours, fsbase))
		*(volatile __u64 *)&now->cpu->head = head;
	else
		__sync_lock_test_and_set(&now->cpu->head, head);
	if (!(head & (ring_length / 4 - 1)))
		ring_bell(now->ctx, &head, sizeof(__u32));
}

/* Returns an event to fill in and publish, or NULL. */
static __always_inline struct sched_event *reserve(struct moment *now, enum sched_event_type type)
{
	struct sched_cpu *cpu = now->cpu;
	struct sched_event *event;

	if (!is_on)
		return NULL;
	if (cpu->head - *(volatile __u64 *)&cpu->tail >= ring_length - 1) {
		cpu->nr_lost++;
		return NULL;
	}
	event = cpu->nr_lost ? next_slot(now, SCHED_EVENT__LOST) : NULL;
	if (event) {
		event->value = __sync_lock_test_and_set(&cpu->nr_lost, 0);
		publish(now);
	}
	return next_slot(now, type);
}

/* @other may be NULL, and so may each thread, for a task outside the target. */
static __always_inline void tell(struct moment *now, struct sched_event head,
				 struct task_struct___ours *task, const struct thread *thread,
				 struct task_struct___ours *other,
				 const struct thread *other_thread)
{
	struct sched_event *event = reserve(now, head.type);

	if (!event)
		return;
	event->state = head.state;
	event->value = head.value;
	event->has_task = !!thread;
	event->has_other = !!other_thread;
	describe(&event->task, task, thread);
	if (other)
		describe(&event->other, other, other_thread);
	publish(now);
}

#define EVENT(kind, ...) ((struct sched_event){ .type = SCHED_EVENT__##kind, __VA_ARGS__ })

/* Adds or removes a task whose place under the rule has changed. */
static __noinline struct thread *apply_rule(struct moment *now, struct task_struct___ours *task,
					    struct thread *thread, enum sched_state state)
{
	struct sched_event head = EVENT(BEGIN, .state = state);

	if (thread) {
		tell(now, EVENT(END), task, thread, NULL, NULL);
		leave(task, thread);
		return NULL;
	}
	thread = join(task, state);
	if (thread)
		tell(now, head, task, thread, NULL, NULL);
	return thread;
}

/* The task's thread if it is in the target. If it has only now joined, it is in @state. */
static __always_inline struct thread *member(struct moment *now, struct task_struct___ours *task,
					     enum sched_state state)
{
	struct thread *thread = find(task);

	if (has_rule() && meets_rule(task) == !thread)
		return apply_rule(now, task, thread, state);
	return thread;
}

static __always_inline struct thread *once_started(struct thread *thread)
{
	if (thread && thread->awaits_exec)
		thread = NULL;
	/* Or clang tests the flag in place of the pointer, and 6.1's verifier cannot follow. */
	barrier_var(thread);
	return thread;
}

static __always_inline void switch_out(struct moment *now, struct thread *thread,
				       enum sched_state state)
{
	if (state == SCHED_STATE__PREEMPTED)
		count_as_waiting(thread, now->number + 1);
	else if (time_since(now, thread->woken_early) > EARLY_WAKE_NS)
		count_as_waiting(thread, 0);
	thread->since = time_of(now);
	thread->state = state;
}

/* Returns the weight of its wait for the CPU. */
static __always_inline __u32 switch_in(struct moment *now, struct thread *thread)
{
	__u64 ns = time_since(now, thread->since);
	__u32 weight = thread->is_long_wait ? SCHED_WEIGHT_OWN : weigh(now->cpu, ns);

	now->cpu->stack_due = is_on ? thread->stack_due + time_stood_for(weight, ns) : 0;
	count_as_waiting(thread, 0);
	thread->stack_due = 0;
	thread->is_long_wait = false;
	thread->since = time_of(now);
	thread->state = SCHED_STATE__RUNNING;
	return weight;
}

/* Its id, and its mark, may have gone to a sibling that has made an exec. */
static void forget_old_leader(struct task_struct___ours *task)
{
	struct thread *thread = look_up(task);

	if (thread)
		leave(task, thread);
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempt, struct task_struct___ours *prev,
	     struct task_struct___ours *next)
{
	struct thread *leaving, *from, *to;
	enum sched_state state = 0;
	struct moment now;
	__u32 weight = 0;

	if (!begin_moment(&now, ctx))
		return 0;
	leaving = member(&now, prev, SCHED_STATE__RUNNING);
	if (!leaving && (prev->__state & STATE_DEAD))
		forget_old_leader(prev);
	to = once_started(member(&now, next, SCHED_STATE__PREEMPTED));
	if (!leaving && !to && !now.cpu->nr_waiting)
		return 0;

	from = once_started(leaving);
	if (leaving)
		state = state_of(prev, preempt ? 0 : prev->__state);
	if (from)
		switch_out(&now, from, state);
	if (to)
		weight = switch_in(&now, to);
	tell(&now, EVENT(SWITCH, .state = state, .value = weight), prev, from, next, to);
	if (leaving && state == SCHED_STATE__EXITED) {
		leave(prev, leaving);
		if (!nr_threads)
			ring_bell(ctx, &weight, sizeof(weight));
	}
	return 0;
}

static __always_inline __u32 preemption_count(struct sched_cpu *cpu,
					      struct task_struct___ours *task)
{
	__u32 count = 0;

	if (bpf_core_field_exists(task->thread_info.preempt_count))
		return task->thread_info.preempt_count;
	if (!cpu->count_address)
		cpu->count_address = (__u64)BPF_CORE_READ(task, se.cfs_rq, rq) + count_offset;
	/* Since Linux 6.2 a plain load will do, which is much quicker. */
	if (bpf_ksym_exists(bpf_rdonly_cast))
		return *(__u32 *)bpf_rdonly_cast((void *)cpu->count_address,
						 bpf_core_type_id_kernel(struct kref___ours));
	bpf_probe_read_kernel(&count, sizeof(count), (void *)cpu->count_address);
	return count;
}

/*
 * Whether the CPU is working for its task. That includes a softirq that the task has raised: so
 * a packet over loopback is delivered.
 */
static __always_inline bool works_for(struct sched_cpu *cpu, struct task_struct___ours *task)
{
	__u32 count = preemption_count(cpu, task);

	if (!task->pid || (count & interrupt_bits))
		return false;
	return !(count & IN_SOFTIRQ) || cpu->raiser == task->pid;
}

SEC("tp_btf/softirq_raise")
int on_softirq_raise(void *ctx __attribute__((unused)))
{
	struct sched_cpu *cpu = cpu_at(bpf_get_smp_processor_id());
	struct task_struct___ours *task = current_task();

	if (cpu)
		cpu->raiser = works_for(cpu, task) ? task->pid : 0;
	return 0;
}

/* One call may wake thousands, and needs one stack. */
static __always_inline void take_waker_stack(struct moment *now, struct task_struct___ours *waker,
					     __u64 ns)
{
	struct sched_cpu *cpu = now->cpu;
	__u64 sp = user_regs(waker)->sp + waker->pid;

	if (sp != cpu->waker_sp || time_since(now, cpu->waker_time) >= SCHED_SAME_WAKER)
		take_stack(now->ctx, SCHED_STACK__WAKER, ns);
	cpu->waker_sp = sp;
	cpu->waker_time = time_of(now);
}

SEC("tp_btf/sched_waking")
int BPF_PROG(on_waking, struct task_struct___ours *task)
{
	struct thread *thread, *waking = NULL;
	struct task_struct___ours *waker;
	enum sched_state state;
	struct moment now;
	__u32 weight = 0;
	__u64 ns = 0;

	if (!find(task) && !(has_rule() && meets_rule(task)))
		return 0;
	waker = current_task();
	/* A task that wakes itself has not slept, and has interrupts on. */
	if (task->pid == waker->pid || !begin_moment(&now, ctx))
		return 0;
	thread = once_started(member(&now, task, SCHED_STATE__SLEEP));
	if (!thread)
		return 0;

	state = is_throttled(task) ? SCHED_STATE__THROTTLED : SCHED_STATE__WOKEN;
	if (is_blocked(thread->state)) {
		ns = time_since(&now, thread->since);
		weight = weigh(now.cpu, ns);
		ns = time_stood_for(weight, ns);
		thread->stack_due = ns;
		thread->is_long_wait = weight == SCHED_WEIGHT_OWN;
		thread->since = time_of(&now);
		thread->state = state;
	} else if (thread->state == SCHED_STATE__RUNNING) {
		thread->woken_early = time_of(&now);
	} else {
		return 0;
	}
	if (state == SCHED_STATE__WOKEN)
		count_as_waiting(thread, task->thread_info.cpu + 1);

	/* Whoever ends a process is not what its threads were waiting for. */
	if (task->signal->flags & SIGNAL_GROUP_EXIT)
		state = SCHED_STATE__EXITED;
	if (state != SCHED_STATE__EXITED && works_for(now.cpu, waker))
		waking = once_started(find(waker));
	else
		waker = NULL;
	tell(&now, EVENT(WAKE, .state = state, .value = weight), task, thread, waker, waking);
	if (weight && waking && is_on)
		take_waker_stack(&now, waker, ns);
	return 0;
}

SEC("tp_btf/sched_migrate_task")
int BPF_PROG(on_migration, struct task_struct___ours *task, int to)
{
	struct thread *thread = find(task);
	__u32 waits_on = thread ? thread->waits_on : 0;
	struct moment now;

	if (!waits_on || waits_on == (__u32)to + 1)
		return 0;
	count_as_waiting(thread, to + 1);
	/* One that is just being woken has not waited where it was. */
	if (!task->__state && begin_moment(&now, ctx))
		tell(&now, EVENT(MOVE, .value = waits_on - 1), task, thread, NULL, NULL);
	return 0;
}

SEC("tp_btf/sched_wakeup_new")
int BPF_PROG(on_new_task, struct task_struct___ours *task)
{
	struct task_struct___ours *parent = current_task();
	struct thread *thread, *maker = once_started(find(parent));
	struct moment now;

	if (has_rule() ? !meets_rule(task) : !maker || !takes_heirs)
		return 0;
	/* A roll call may have found it already. */
	thread = join(task, SCHED_STATE__WOKEN) ?: find(task);
	if (!thread || !begin_moment(&now, ctx))
		return 0;
	thread->state = SCHED_STATE__WOKEN;
	tell(&now, EVENT(BEGIN, .state = SCHED_STATE__WOKEN), task, thread, parent, maker);
	return 0;
}

/* A thread that sleeps meets no other program, so perf makes a roll call after such a move. */
bool has_moves;

SEC("tp_btf/cgroup_attach_task")
int on_cgroup_move(__u64 *ctx)
{
	/* The cgroup and its path come first. */
	struct task_struct___ours *task = (void *)ctx[2];
	__u32 nothing = 0;

	if (meets_rule(task) == !find(task))
		has_moves = true;
	/* It may also be the first task in a cgroup that has been made anew. */
	ring_bell(ctx, &nothing, sizeof(nothing));
	return 0;
}

/* Interrupts are on here, so the events go with the bell. */
SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, struct task_struct___ours *task, int old_tid)
{
	struct sched_event event = EVENT(END, .has_task = true);
	struct thread *thread = look_up(task);

	if (!thread || (!thread->awaits_exec && old_tid == task->pid))
		return 0;
	describe(&event.task, task, thread);
	if (!thread->awaits_exec && is_on)
		ring_bell(ctx, &event, sizeof(event));

	/* A thread that execs takes its leader's id. */
	set_mark(old_tid, false);
	set_mark(task->pid, true);
	thread->tid = thread->pid;
	thread->since = bpf_ktime_get_ns();
	thread->state = SCHED_STATE__RUNNING;
	thread->awaits_exec = false;
	event.task.tid = thread->tid;
	event.type = SCHED_EVENT__BEGIN;
	if (is_on)
		ring_bell(ctx, &event, sizeof(event));
	return 0;
}

#endif /* __PERF_BPF_SCHED_EVENTS_H */
