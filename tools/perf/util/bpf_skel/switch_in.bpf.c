// SPDX-License-Identifier: GPL-2.0
/*
 * Passes on the switches to a task that has one of our perf events. It is on the
 * raw tracepoint: on perf's, a program's verdict would hold for every perf user.
 */
#include "vmlinux.h"
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>
#include "../../switch-in/switch.h"

#define RELOCATED __attribute__((preserve_access_index))

/* Past so many events of other users', the switch is left to perf to judge. */
#define MAX_EVENTS 256

/* From include/linux/sched.h. */
#define STATE_UNINTERRUPTIBLE	0x0002
#define STATE_REPORTED		0x007f
#define STATE_REPORTED_IDLE	0x0080
#define STATE_PREEMPTED		0x0100
#define STATE_IDLE		0x0402
#define STATE_RTLOCK_OR_FROZEN	0x9000

struct list_head___ours {
	struct list_head___ours		*next;
} RELOCATED;

struct perf_event___ours {
	struct list_head___ours		event_entry;
	struct perf_event___ours	*parent;
	__u64				id;
} RELOCATED;

struct perf_event_context___ours {
	struct list_head___ours		event_list;
} RELOCATED;

struct task_struct___ours {
	struct perf_event_context___ours *perf_event_ctxp;
	int				pid, prio, exit_state;
	char				comm[SWITCH_COMM_LEN];
} RELOCATED;

/* Before Linux 6.2: one context for hardware events, and one for the others. */
struct task_struct___two_contexts {
	struct perf_event_context___ours *perf_event_ctxp[2];
} RELOCATED;

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} outputs SEC(".maps");

/* The kernel numbers events in the order of their opening. */
__u64 first_id, last_id;

static struct perf_event_context___ours *context_of(struct task_struct___ours *task)
{
	struct task_struct___two_contexts *old = (void *)task;

	if (bpf_core_field_exists(old->perf_event_ctxp))
		return old->perf_event_ctxp[1];
	return task->perf_event_ctxp;
}

static bool may_be_target(struct task_struct___ours *task)
{
	struct perf_event_context___ours *context = context_of(task);
	struct list_head___ours *head, *node;

	/* All that a switch between other tasks costs. */
	if (!context)
		return false;

	head = &context->event_list;
	node = head;
	for (int i = 0; i < MAX_EVENTS; i++) {
		struct perf_event___ours *event;
		__u64 id;

		node = BPF_CORE_READ(node, next);
		if (!node || node == head)
			return false;
		event = (void *)node - bpf_core_field_offset(struct perf_event___ours, event_entry);
		id = BPF_CORE_READ(event, parent, id) ?: BPF_CORE_READ(event, id);
		if (id >= first_id && id <= last_id)
			return true;
	}
	return true;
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

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempt, struct task_struct___ours *prev,
	     struct task_struct___ours *next, unsigned int prev_state)
{
	struct task_switch record;

	if (!may_be_target(next))
		return 0;

	bpf_core_read(record.prev_comm, SWITCH_COMM_LEN, &prev->comm);
	bpf_core_read(record.next_comm, SWITCH_COMM_LEN, &next->comm);
	record.prev_pid = prev->pid;
	record.prev_prio = prev->prio;
	record.next_pid = next->pid;
	record.next_prio = next->prio;
	record.prev_state = preempt ? STATE_PREEMPTED :
				      reported_state(prev_state, prev->exit_state);
	bpf_perf_event_output(ctx, &outputs, BPF_F_CURRENT_CPU, &record, sizeof(record));
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
