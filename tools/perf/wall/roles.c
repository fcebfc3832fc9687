// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "common/array.h"
#include "wall/alloc.h"
#include "wall/roles.h"

#define DEEP_STACK 24

/* What the threads of a role have in common. */
struct likeness {
	const void	*group, *entry;
	size_t		place, is_leader, seems_idle;
};

static void weigh_stacks(const struct wall_rows *stacks)
{
	for (size_t i = 0; i < stacks->nr; i++) {
		const struct wall_row *row = stacks->all[i];
		struct wall_thread *thread = (struct wall_thread *)row->key.thread;
		struct wall_totals *totals = &thread->totals;
		const struct wall_stack *stack = row->key.stack;

		if (stack && stack->is_lock && wall_state__is_blocked(row->key.state))
			totals->in_locks += row->ns;
		if (stack && row->ns > totals->in_main_stack) {
			totals->main_stack = stack;
			totals->in_main_stack = row->ns;
			if (thread->group && thread->pid != thread->tid && stack->entry >= 0)
				thread->group->totals.main_stack = stack;
		}
	}
}

/* It hardly runs, waits for no lock, and tasks hardly wake it, but perhaps once to end it. */
static bool seems_idle(const struct wall_thread *thread)
{
	const struct wall_totals *totals = &thread->totals;
	const struct wall_span *longest = &totals->longest;
	u64 life = wall_thread__lifetime(thread), for_task = totals->for_task;

	if (wall_state__is_blocked(longest->state) && longest->waker &&
	    longest->waker != &wall_interrupt)
		for_task -= wall_span__length(longest);
	return totals->time[WALL__RUNNING] + totals->time[WALL__IO] < life / 100 &&
	       wall_thread__busy_time(thread) + totals->in_locks + for_task < life / 10;
}

/* Threads that mostly wait are told apart by where they do. */
static struct likeness likeness_of(const struct wall_thread *thread)
{
	const struct wall_stack *stack = thread->totals.main_stack;
	bool is_busy = wall_thread__busy_time(thread) >= wall_thread__lifetime(thread) / 10;

	/* A thread that was too brief for a sample is taken to be like the others of its name. */
	if (!stack && thread->group)
		stack = thread->group->totals.main_stack;
	return (struct likeness){
		.group = wall_thread__group(thread), .place = is_busy || !stack ? 0 : stack->place,
		.entry = stack ? wall_stack__name(stack, stack->entry) : NULL,
		.is_leader = thread->pid == thread->tid, .seems_idle = seems_idle(thread),
	};
}

/*
 * Work and locks matter most. A wait for a task may be for work, and any other mostly is. Of those,
 * one that is deep in the program is the more likely to be in the middle of a job.
 */
static u64 score_of(const struct wall_thread *thread)
{
	const struct wall_totals *totals = &thread->totals;
	u64 blocked = wall_thread__time(thread, WALL__SLEEP, WALL__BLOCKED);
	int depth = totals->main_stack ? min(totals->main_stack->nr_calls, DEEP_STACK) : 1;

	return wall_thread__busy_time(thread) + totals->in_locks +
	       totals->for_task / (seems_idle(thread) ? 8 : 2) +
	       (blocked - min(blocked, totals->for_task)) / 10 / DEEP_STACK * depth;
}

static struct wall_thread *make_role(struct wall_thread **members, size_t nr, bool is_idle)
{
	struct wall_thread *role = members[0];
	u64 score = 0;

	if (nr > 1) {
		role = wall__or_exit(zalloc(sizeof(*role)));
		*role = (struct wall_thread){
			.pid = members[0]->pid, .comm = members[0]->shown_comm,
			.group = members[0]->group, .nr_members = nr, .first = members[0],
		};
	}
	for (size_t i = 0; i < nr; i++) {
		struct wall_thread *member = members[i];

		member->role = role;
		member->totals.is_idle = is_idle;
		score += score_of(member);
		if (member == role)
			break;
		for (int state = 0; state < WALL__NR_STATES; state++)
			role->totals.time[state] += member->totals.time[state];
		role->totals.idle_exit += member->totals.idle_exit;
		role->pid = member->pid == role->pid ? role->pid : 0;
		if (member->shown_comm != role->comm)
			role->comm = wall_thread__group(member)->comm;
	}
	role->shown_comm = role->shown_comm ?: role->comm;
	role->totals.is_idle = is_idle;
	role->totals.score = is_idle ? 0 : score / nr + 1;
	return role;
}

struct candidate {
	struct likeness		likeness;
	struct wall_thread	*thread;
};

static int compare_likenesses(const struct candidate *a, const struct candidate *b)
{
	return memcmp(&a->likeness, &b->likeness, sizeof(a->likeness));
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return compare_likenesses(a, b) ?: a->thread->tid - b->thread->tid;
}

static int compare_roles(const void *left, const void *right)
{
	const struct wall_thread *a = *(struct wall_thread *const *)left;
	const struct wall_thread *b = *(struct wall_thread *const *)right;

	return (a->totals.score < b->totals.score) - (a->totals.score > b->totals.score) ?:
	       (a->tid ?: a->first->tid) - (b->tid ?: b->first->tid);
}

void wall_roles__find(struct wall_roles *roles, struct wall_thread **threads, size_t nr,
		      const struct wall_rows *stacks, bool folds)
{
	struct candidate *candidates = wall__or_exit(calloc(nr + 1, sizeof(*candidates)));
	struct wall_thread **members = wall__or_exit(calloc(nr + 1, sizeof(void *)));

	weigh_stacks(stacks);
	for (size_t i = 0; i < nr; i++)
		candidates[i] = (struct candidate){ likeness_of(threads[i]), threads[i] };
	qsort(candidates, nr, sizeof(*candidates), compare_candidates);

	for (size_t start = 0, size; start < nr; start += size) {
		const struct candidate *first = &candidates[start];

		for (size = 0; start + size < nr && !compare_likenesses(first, first + size);
		     size++)
			members[size] = first[size].thread;
		wall__need_memory(array__make_room(&roles->all, &roles->capacity, roles->nr));
		roles->all[roles->nr++] = make_role(members, size,
						    folds && first->likeness.seems_idle &&
						    size >= WALL_IDLE_CROWD && size < nr);
	}
	if (roles->nr)
		qsort(roles->all, roles->nr, sizeof(void *), compare_roles);
	free(candidates);
	free(members);
}

void wall_roles__weigh_paths(struct wall_roles *roles, const struct wall_rows *paths)
{
	struct hashmap weighed;

	idmap__init(&weighed);
	for (size_t i = 0; i < paths->nr; i++) {
		const struct wall_row *row = paths->all[i];
		struct wall_thread *role = (struct wall_thread *)row->key.thread;

		if (!row->end || idmap__find(&weighed, (long)role) ||
		    seems_idle(role->first ?: role))
			continue;
		wall__add(&weighed, role, role);
		role->totals.score += row->ns / (role->nr_members ?: 1);
	}
	hashmap__clear(&weighed);
	if (roles->nr)
		qsort(roles->all, roles->nr, sizeof(void *), compare_roles);
}

void wall_roles__exit(struct wall_roles *roles)
{
	for (size_t i = 0; i < roles->nr; i++) {
		if (roles->all[i]->nr_members)
			free(roles->all[i]);
	}
	free(roles->all);
}
