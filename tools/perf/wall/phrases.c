// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include "wall/phrases.h"

#define MORE_CALLERS 5

void wall__say_thread(const struct wall_thread *thread)
{
	/* Only a role has a group as well as members. */
	bool is_group = thread->nr_members && !thread->group;

	if (is_group && thread->nr_members == 1 && thread->first->comm == thread->comm)
		thread = thread->first;
	printf("%s", thread->shown_comm ?: thread->comm);
	if (thread->tid > 0)
		printf(" (%d)", thread->tid);
	else if (thread->nr_members && is_group)
		printf(" (several)");
	else if (thread->nr_members)
		printf(" (%zu %sthreads)", thread->nr_members,
		       thread->totals.is_idle ? "idle " : "");
}

static bool is_idle_exit(const struct wall_row *row)
{
	return wall_state__is_queued(row->key.state) && row->other == &wall_idle;
}

static void say_state(const struct wall_row *row)
{
	static const char *const phrases[WALL__NR_STATES] = {
		"running", "runnable, preempted", "runnable, woken",
		"throttled by its cgroup's CPU quota", "blocked", "blocked on I/O", "blocked",
		"unknown",
	};

	printf("%s", is_idle_exit(row) ? "waking an idle CPU" : phrases[row->key.state]);
}

static void say_other(const struct wall_row *row)
{
	if (!row->other || is_idle_exit(row))
		return;
	printf("%s", wall_state__is_blocked(row->key.state) ? ", woken by " :
		     row->key.state == WALL__WOKEN ? ", behind " : " by ");
	wall__say_thread(row->other);
}

/* Returns the place of the caller, or -1. */
static int say_place(const struct wall_row *row)
{
	const struct wall_stack *stack = row->key.stack;
	int caller;

	if (!stack || row->leaf < 0)
		return -1;
	caller = wall_stack__caller(stack, row->leaf);
	printf(" in %s", stack->calls[row->leaf].name);
	if (caller >= 0)
		printf(" under %s", stack->calls[caller].name);
	return caller;
}

void wall__say_cause(const struct wall_row *row)
{
	say_state(row);
	say_place(row);
	say_other(row);
}

/* The thread's first function says little, and those outside it less. */
static bool has_callers(const struct wall_stack *stack, int caller)
{
	return caller - 1 > stack->entry;
}

static void say_callers(const struct wall_stack *stack, int caller, const char *first)
{
	for (int nr = 0; nr < MORE_CALLERS && has_callers(stack, caller); nr++)
		printf("%s%s", nr ? " < " : first, stack->calls[--caller].name);
}

void wall__say_path(const struct wall_row *row)
{
	int caller;

	if (row->end) {
		printf("for ");
		wall__say_thread(row->end);
		if (row->via) {
			printf(", by way of ");
			wall__say_thread(row->via);
		}
		printf(", which was ");
	}
	say_state(row);
	caller = say_place(row);
	if (caller >= 0)
		say_callers(row->key.stack, caller, " < ");
	if (!row->end || row->other != &wall_interrupt)
		say_other(row);
}

void wall__say_callers(const struct wall_row *row, int indent)
{
	const struct wall_stack *stack = row->key.stack;
	int caller = stack && row->leaf >= 0 ? wall_stack__caller(stack, row->leaf) : -1;

	if (caller < 0 || !has_callers(stack, caller))
		return;
	printf("%*s", indent, "");
	say_callers(stack, caller, "called from ");
	putchar('\n');
}

void wall__say_frames(const struct wall_stack *stack, int indent)
{
	for (size_t end = strlen(stack->frames); end;) {
		const char *separator = memrchr(stack->frames, ';', end);
		size_t start = separator ? separator + 1 - stack->frames : 0;

		printf("%*s%.*s\n", indent, "", (int)(end - start), stack->frames + start);
		end = start - !!start;
	}
}
