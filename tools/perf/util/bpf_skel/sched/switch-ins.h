/* SPDX-License-Identifier: GPL-2.0 */
/* For --switch-in: passes on each switch to a task that has the recording's sched_switch event. */
#ifndef __PERF_BPF_SCHED_SWITCH_INS_H
#define __PERF_BPF_SCHED_SWITCH_INS_H

/* A bound for the search of a task's perf events, of which it has one for each event and CPU. */
#define MAX_EVENTS (1 << 20)

/* The ids of the events that perf opened. An inherited event has one of those as its parent. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, __u64);
	__type(value, __u8);
} ids SEC(".maps");

struct search {
	struct list_head___ours	*head, *node;
	bool			is_found, is_enabled;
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
	search->is_found = true;
	search->is_enabled = BPF_CORE_READ(event, group_leader, state) >
			     PERF_EVENT_STATE_OFF___ours;
	return 1;
}

/*
 * Whether the task has one of those events, enabled, and so records its own switch-outs. The
 * search takes longer with more CPUs, so it is made once for each task.
 */
static bool records_itself(struct task_struct___ours *task)
{
	struct perf_event_context___ours *context = context_of(task);
	struct search search = {};
	struct thread *known;

	/* Most other tasks have no perf events, and a switch to them costs only this check. */
	if (!context)
		return false;
	known = look_up(task);
	if (known)
		return known->is_target;

	search.head = &context->event_list;
	search.node = search.head;
	bpf_loop(MAX_EVENTS, try_next_event, &search, 0);
	/* An exec will enable the event. */
	if (search.is_found && !search.is_enabled)
		return false;
	bpf_map_update_elem(&threads, KEY_OF(task),
			    &(struct thread){ .is_target = search.is_found }, BPF_ANY);
	return search.is_found;
}

SEC("tp_btf/sched_switch")
int BPF_PROG(pass_switch_in, bool preempt, struct task_struct___ours *prev,
	     struct task_struct___ours *next, unsigned int prev_state)
{
	struct task_switch record;

	if (prev_state & STATE_DEAD)
		bpf_map_delete_elem(&threads, KEY_OF(prev));
	if (!is_on || !records_itself(next))
		return 0;

	record.is_from_target = records_itself(prev);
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

#endif /* __PERF_BPF_SCHED_SWITCH_INS_H */
