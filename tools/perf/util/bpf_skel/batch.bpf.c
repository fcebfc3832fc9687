// SPDX-License-Identifier: GPL-2.0
/*
 * Makes batches out of uprobes, for perf batch record --function and --begin. The counters are
 * each CPU's. A thread's count is its CPU's plus an offset, which changes at the thread's context
 * switches while it is in a batch.
 */
#include "vmlinux.h"
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include "../../stat/batch/probe/program.h"

#define MAX_READ_TRIES	4
#define MAX_STACK_SIZE	(1UL << 30)
#define MAX_ERRNO	4095
/* Where glibc has the stack pointer in a jmp_buf, and the thread's key to it. */
#define JMP_BUF_SP	0x30
#define POINTER_GUARD	0x30

#define for_each_event(i) for (__u32 i = 0; (i) < PROBE_MAX_EVENTS && (i) < nr_events; (i)++)

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct upid___ours {
	int				nr;
};

struct pid___ours {
	unsigned int			level;
	struct upid___ours		numbers[];
};

/* These two are x86's. */
struct pt_regs___ours {
	unsigned long			sp, di;
};

struct thread_struct___ours {
	unsigned long			fsbase;
};

struct uprobes_state___ours {
	void				*xol_area;
};

struct mm_struct___ours {
	struct uprobes_state___ours	uprobes_state;
};

struct task_struct___ours {
	int				tgid;
	struct task_struct___ours	*group_leader;
	struct mm_struct___ours		*mm;
	struct pid___ours		*thread_pid;
	struct thread_struct___ours	thread;
};

#pragma clang attribute pop

struct thread {
	/* Where the batch's call has its return address, and that address. */
	__u64			sp, caller;
	/* That of the probes when the batch began. */
	__u32			generation;
	/* Those during batches. It is odd while the thread is off its CPU. */
	__u32			nr_switches;
	/* That of its last switch. */
	__u32			cpu;
	/* A bit for each event that could not be read during the batch. */
	__u32			unread;
	bool			is_open, is_looping;
	struct probe_row	row;
	struct probe_count	offsets[PROBE_MAX_EVENTS], first[PROBE_MAX_EVENTS];
};

/* The tasks to measure. A mark on a process's leader holds for all of its threads. */
struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, __u32);
} family SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct thread);
} threads SEC(".maps");

/* By CPU, then event. */
struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(int));
} counters SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} rows SEC(".maps");

/* The callers that perf was told of. Here, the id is the process's. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 4096);
	__type(key, struct probe_caller);
	__type(value, bool);
} callers SEC(".maps");

/* The batches that began on a CPU, less those that ended there. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __s64);
} nr_open SEC(".maps");

const volatile __u32 nr_events, wakeup_size;
/* A bit for each event that counts in software; time; switches; migrations; page faults. */
const volatile __u32 software_events, clock_events, switch_events, migration_events, fault_events;
const volatile bool follows_children, matches_calls, reports_callers;

/* Set while all probes are in place, so that no batch misses its end. */
bool is_on;
__u32 generation;
/* The depth of perf's pid namespace. */
__u32 pid_level;
struct probe_losses losses;

static struct task_struct___ours *current_task(void)
{
	return (void *)bpf_get_current_task_btf();
}

static void count_open(__s64 change)
{
	__u32 zero = 0;
	__s64 *nr = bpf_map_lookup_elem(&nr_open, &zero);

	if (nr)
		__sync_fetch_and_add(nr, change);
}

static bool is_family(struct task_struct___ours *task)
{
	return bpf_task_storage_get(&family, (void *)task, NULL, 0) ||
	       bpf_task_storage_get(&family, (void *)task->group_leader, NULL, 0);
}

static __u32 current_tid(void)
{
	char *numbers = (char *)BPF_CORE_READ(current_task(), thread_pid) +
			bpf_core_field_offset(struct pid___ours, numbers);
	struct upid___ours *id =
		(void *)(numbers + (__u64)pid_level * bpf_core_type_size(struct upid___ours));

	return BPF_CORE_READ(id, nr);
}

/* Software events always run, so one reading of the clock serves them all. */
static __always_inline void read_counter(struct thread *thread, __u32 i, __u64 now,
					 struct probe_count *to)
{
	__u32 index = bpf_get_smp_processor_id() * nr_events + i;
	bool has_failed = false;

	*to = (struct probe_count){ now, now, now };
	if (!(software_events >> i & 1)) {
		has_failed = bpf_perf_event_read_value(&counters, index, (void *)to, sizeof(*to));
	} else if (!(clock_events >> i & 1)) {
		to->val = bpf_perf_event_read(&counters, index);
		has_failed = to->val >= (__u64)-MAX_ERRNO;
	}
	if (has_failed)
		thread->unread |= 1U << i;
}

static __always_inline void add(struct probe_count *to, const struct probe_count *count, int sign)
{
	to->val += sign * count->val;
	to->ena += sign * count->ena;
	to->run += sign * count->run;
}

/*
 * Puts the thread's counts into its row, and returns the time. A uprobe's program can be
 * preempted, which changes the offsets under it.
 */
static __u64 read_thread(struct thread *thread)
{
	__u64 now = 0;

	for (int try = 0; try < MAX_READ_TRIES; try++) {
		__u32 nr_switches = *(volatile __u32 *)&thread->nr_switches;

		now = bpf_ktime_get_ns();
		for_each_event(i) {
			read_counter(thread, i, now, &thread->row.counts[i]);
			add(&thread->row.counts[i], &thread->offsets[i], 1);
		}
		barrier();
		if (nr_switches & 1)
			break;
		if (nr_switches == *(volatile __u32 *)&thread->nr_switches)
			return now;
	}
	thread->unread = ~0U;
	return now;
}

static void begin(struct thread *thread, __u32 roles)
{
	count_open(1);
	thread->row.is_empty = !!(roles & ROLE__EMPTY);
	thread->generation = generation;
	thread->nr_switches = 0;
	thread->unread = 0;
	thread->is_open = true;
	thread->row.start = read_thread(thread);
	for_each_event(i)
		thread->first[i] = thread->row.counts[i];
}

static void end(struct thread *thread, bool is_complete)
{
	struct probe_row *row = &thread->row;
	__u64 size = sizeof(*row) - sizeof(row->counts) + nr_events * sizeof(*row->counts);
	bool wakes;

	row->duration = read_thread(thread) - row->start;
	thread->is_open = false;
	for_each_event(i) {
		add(&row->counts[i], &thread->first[i], -1);
		row->counts[i].ena |= -(__u64)(thread->unread >> i & 1);
	}
	row->is_complete = is_complete;
	if (!row->tid)
		row->tid = current_tid();
	/* Only the rows that cross the mark wake perf, which otherwise comes by the clock. */
	wakes = bpf_ringbuf_query(&rows, BPF_RB_AVAIL_DATA) - wakeup_size < 2 * size;
	if (bpf_ringbuf_output(&rows, row, size, wakes ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP))
		__sync_fetch_and_add(&losses.nr_full, 1);
	count_open(-1);
}

static void on_mark(struct thread *thread, __u32 roles)
{
	if (thread->is_open)
		end(thread, roles & (ROLE__END | ROLE__RETURNED));
	else if (!(roles & (ROLE__BEGIN | ROLE__RETURNED)))
		__sync_fetch_and_add(&losses.nr_no_begin, 1);
	if (roles & ROLE__BEGIN)
		begin(thread, roles);
}

static __u64 word_at(__u64 address)
{
	__u64 word = 0;

	bpf_probe_read_user(&word, sizeof(word), (void *)address);
	return word;
}

static void report_caller(__u64 address)
{
	struct probe_caller key = { address, current_task()->tgid }, caller = { address };
	bool yes = true;

	if (bpf_map_lookup_elem(&callers, &key))
		return;
	caller.tid = current_tid();
	if (!bpf_ringbuf_output(&rows, &caller, sizeof(caller), BPF_RB_FORCE_WAKEUP))
		bpf_map_update_elem(&callers, &key, &yes, BPF_ANY);
}

static void on_call(struct thread *thread, __u32 roles, __u64 sp)
{
	bool is_inner = sp < thread->sp || (sp == thread->sp && thread->is_looping);

	thread->is_looping = false;
	/* The batch's call is gone if something else is in the place of its return address. */
	if (thread->is_open && is_inner && word_at(thread->sp) == thread->caller)
		return;
	if (thread->is_open)
		end(thread, false);
	thread->sp = sp;
	thread->caller = word_at(sp);
	if (reports_callers && !(roles & ROLE__EMPTY))
		report_caller(thread->caller);
	begin(thread, roles);
}

/* A probe that is newer than the batch may have missed its return, and be seeing a later one. */
static void on_resume(struct thread *thread, union probe_cookie cookie, __u64 sp)
{
	bool is_return = sp == thread->sp + sizeof(sp) && word_at(thread->sp) == thread->caller &&
			 (thread->caller & PROBE_PAGE_MASK) == cookie.page_offset;

	end(thread, is_return && cookie.generation <= thread->generation);
}

/* With another C library, the stack pointer comes out as noise, far from the stack. */
static bool jumps_out(const struct thread *thread, __u64 jmp_buf)
{
	__u64 mangled = word_at(jmp_buf + JMP_BUF_SP);
	__u64 guard = word_at(current_task()->thread.fsbase + POINTER_GUARD);

	return ((mangled >> 17 | mangled << 47) ^ guard) - thread->sp < MAX_STACK_SIZE;
}

static void follow_calls(struct thread *thread, union probe_cookie cookie,
			 struct pt_regs___ours *regs)
{
	__u32 roles = cookie.roles;
	__u64 sp = regs->sp;

	if ((roles & ROLE__RESUME) && thread->is_open && sp > thread->sp)
		on_resume(thread, cookie, sp);
	if ((roles & ROLE__CATCH) && thread->is_open && sp >= thread->sp)
		end(thread, false);
	if ((roles & ROLE__LONGJMP) && thread->is_open && jumps_out(thread, regs->di))
		end(thread, false);
	if (roles & ROLE__CALL)
		on_call(thread, roles, sp);
	if (roles & ROLE__LOOP)
		thread->is_looping = sp == thread->sp;
	/* A return further down the stack is that of an inner call. */
	if ((roles & ROLE__RETURN) && thread->is_open && sp >= thread->sp)
		end(thread, sp == thread->sp && word_at(sp) == thread->caller);
}

/* A process's first single step or return probe faults in a page of the kernel's making. */
static void excuse_fault(struct thread *thread)
{
	if (BPF_CORE_READ(current_task(), mm, uprobes_state.xol_area))
		return;
	for_each_event(i)
		thread->first[i].val += fault_events >> i & 1;
}

SEC("uprobe.multi")
int on_probe(struct pt_regs___ours *regs)
{
	struct task_struct___ours *task = current_task();
	struct thread *thread = bpf_task_storage_get(&threads, (void *)task, NULL, 0);
	union probe_cookie cookie = { bpf_get_attach_cookie(regs) };

	if (!(cookie.roles & ROLE__EMPTY) && (!is_on || (!thread && !is_family(task))))
		return 0;
	if (!thread)
		thread = bpf_task_storage_get(&threads, (void *)task, NULL,
					      BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (!thread) {
		if (cookie.roles & (ROLE__BEGIN | ROLE__CALL))
			__sync_fetch_and_add(&losses.nr_no_memory, 1);
		return 0;
	}
	if (matches_calls && (cookie.roles & ROLES_OF_CALLS))
		follow_calls(thread, cookie, regs);
	else
		on_mark(thread, cookie.roles);
	if (thread->is_open && (cookie.roles & (ROLE__STEPPED | (matches_calls ? ROLE__BEGIN : 0))))
		excuse_fault(thread);
	return 0;
}

static __always_inline void move_offsets(struct task_struct *task, int sign, bool is_late)
{
	struct thread *thread = bpf_task_storage_get(&threads, task, NULL, 0);
	__u32 cpu;
	__u64 now;

	if (!thread || !thread->is_open || (is_late && !(thread->nr_switches & 1)))
		return;
	cpu = bpf_get_smp_processor_id();
	now = bpf_ktime_get_ns();
	/* The kernel may skip a BPF program. The offsets are then wrong until the batch ends. */
	if (sign != (thread->nr_switches++ & 1 ? -1 : 1))
		thread->unread = ~0U;
	for_each_event(i) {
		struct probe_count count;

		read_counter(thread, i, now, &count);
		/* The kernel counts this switch after the tracepoint, for the task that leaves. */
		if (!is_late)
			count.val += switch_events >> i & 1;
		else if (thread->cpu != cpu)
			count.val -= migration_events >> i & 1;
		add(&thread->offsets[i], &count, sign);
	}
	thread->cpu = cpu;
}

SEC("tp_btf/sched_switch")
int on_switch(void **args)
{
	struct task_struct *prev = args[1], *next = args[2];

	move_offsets(prev, 1, false);
	move_offsets(next, -1, false);
	return 0;
}

/* Since Linux 6.16. It runs in the thread that is back, and makes up for a skipped switch. */
SEC("tp_btf/sched_exit_tp")
int after_switch(void)
{
	move_offsets(bpf_get_current_task_btf(), -1, true);
	return 0;
}

SEC("tp_btf/sched_process_fork")
int on_fork(void **args)
{
	struct task_struct___ours *task = current_task(), *child = args[1];

	if (is_family(task) && (follows_children || child->tgid == task->tgid) &&
	    !bpf_task_storage_get(&family, (void *)child, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE))
		__sync_fetch_and_add(&losses.nr_no_memory, 1);
	return 0;
}

static int abandon(void)
{
	struct thread *thread = bpf_task_storage_get(&threads, (void *)current_task(), NULL, 0);

	if (!thread || !is_on)
		return 0;
	if (thread->is_open)
		end(thread, false);
	/* A thread that calls exec takes its leader's id. */
	thread->row.tid = 0;
	return 0;
}

SEC("tp_btf/sched_process_exit")
int on_thread_exit(void)
{
	return abandon();
}

SEC("tp_btf/sched_process_exec")
int on_exec(void)
{
	return abandon();
}

/* perf runs this once itself. */
SEC("raw_tp")
int find_pid_level(void)
{
	pid_level = BPF_CORE_READ(current_task(), thread_pid, level);
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
