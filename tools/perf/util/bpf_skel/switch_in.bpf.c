// SPDX-License-Identifier: GPL-2.0
/*
 * For perf record --switch-in: passes on each switch to a task that has the recording's
 * sched_switch event. The program is on the raw tracepoint. On perf's, its return value would
 * drop the event for every perf user on the machine.
 */
#include "vmlinux.h"
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>
#include "../../sched/switch.h"

#define RELOCATED __attribute__((preserve_access_index))

/* A bound for the search of a task's perf events, of which it has one for each event and CPU. */
#define MAX_EVENTS (1 << 20)

/* From include/linux/sched.h. */
#define STATE_UNINTERRUPTIBLE	0x0002
#define STATE_REPORTED		0x007f
#define STATE_REPORTED_IDLE	0x0080
#define STATE_PREEMPTED		0x0100
#define STATE_IDLE		0x0402
#define STATE_RTLOCK_OR_FROZEN	0x9000

/* The few fields of the kernel's types that are needed. libbpf relocates them by their names. */
struct list_head___ours {
	struct list_head___ours		*next;
} RELOCATED;

enum perf_event_state___ours {
	PERF_EVENT_STATE_OFF___ours = -1,
};

struct perf_event___ours {
	struct list_head___ours		event_entry;
	struct perf_event___ours	*parent, *group_leader;
	__u64				id;
	enum perf_event_state___ours	state;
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

/* Each CPU's bpf-output event. */
struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} outputs SEC(".maps");

/* The ids of the events that perf opened. An inherited event has one of those as its parent. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, __u64);
	__type(value, __u8);
} ids SEC(".maps");

struct search {
	struct list_head___ours	*head, *node;
	bool			is_enabled;
};

static struct perf_event_context___ours *context_of(struct task_struct___ours *task)
{
	struct task_struct___two_contexts *old = (void *)task;

	if (bpf_core_field_exists(old->perf_event_ctxp))
		return old->perf_event_ctxp[1];
	return task->perf_event_ctxp;
}

/* Returns 1 when the search is over. */
static long try_next_event(__u32 index __attribute__((unused)), struct search *search)
{
	struct list_head___ours *node = search->node;
	struct perf_event___ours *event;
	__u64 id;

	node = BPF_CORE_READ(node, next);
	if (!node || node == search->head)
		return 1;
	search->node = node;
	event = (void *)node - bpf_core_field_offset(struct perf_event___ours, event_entry);
	id = BPF_CORE_READ(event, parent, id) ?: BPF_CORE_READ(event, id);
	if (!bpf_map_lookup_elem(&ids, &id))
		return 0;
	search->is_enabled = BPF_CORE_READ(event, group_leader, state) >
			     PERF_EVENT_STATE_OFF___ours;
	return 1;
}

/* Whether the task has one of those events, enabled, and so records its own switch-outs. */
static bool is_target(struct task_struct___ours *task)
{
	struct perf_event_context___ours *context = context_of(task);
	struct search search = {};

	/* Most other tasks have no perf events, and a switch to them costs only this check. */
	if (!context)
		return false;
	search.head = &context->event_list;
	search.node = search.head;
	bpf_loop(MAX_EVENTS, try_next_event, &search, 0);
	return search.is_enabled;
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

	if (!is_target(next))
		return 0;

	record.is_from_target = is_target(prev);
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
