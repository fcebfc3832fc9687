// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>
#include "latency/parallelism.h"
#include "common/array.h"
#include "common/hash.h"

/* A thread seldom runs alone if it had company at this many of its last 64 samples. */
#define USUAL_COMPANY 56

/*
 * A scope's threads whose estimated starts, or stops, lie within one sampling period. They all
 * get the same time. With a time each, the workers of a parallel phase would seem to start one
 * by one over a period, and would take half of that period from the serial phase before them.
 * If the threads are in fact unrelated, the sum of their running times is still right.
 */
struct cluster {
	u64		first, last, span;
	unsigned int	size, refs;
};

struct scope {
	unsigned int	refs;
	int		nr_running, nr_cpus;
	/* The latest cluster of stops, and of starts, which more threads may join. */
	struct cluster	*latest[2];
};

/* A pending start or stop. It holds references to its thread and its cluster. */
struct transition {
	u64			time;
	/* NULL if it is the start or the end of a gap. */
	struct active_thread	*thread;
	struct cpu_scopes	*cpu;
	/* If set, @time is only a lower bound, since the cluster may still grow. */
	struct cluster		*cluster;
	enum thread_change	change;
	enum gap_part		part;
};

void parallelism__init(struct parallelism *counts)
{
	*counts = (struct parallelism){};
	idmap__init(&counts->threads);
	idmap__init(&counts->scopes);
}

static void cluster__put(struct cluster *cluster)
{
	if (cluster && !--cluster->refs)
		free(cluster);
}

static struct active_thread *find_thread(struct parallelism *counts, struct scoped_tid who)
{
	struct active_thread **recent = &counts->recent[who.tid % NR_RECENT];

	if (!*recent || (*recent)->who.tid != who.tid)
		*recent = idmap__find(&counts->threads, who.tid);
	return *recent && (*recent)->who.scope == who.scope ? *recent : NULL;
}

struct active_thread *parallelism__get(struct parallelism *counts, struct scoped_tid who)
{
	struct active_thread *thread = find_thread(counts, who);
	struct scope *scope;

	if (thread) {
		thread->refs++;
		return thread;
	}
	counts->recent[who.tid % NR_RECENT] = NULL;
	scope = idmap__find_or_add(&counts->scopes, who.scope, sizeof(*scope));
	thread = malloc(sizeof(*thread));
	if (!scope || !thread || hashmap__set(&counts->threads, who.tid, thread, NULL, NULL)) {
		free(thread);
		counts->out_of_memory = true;
		return NULL;
	}
	*thread = (struct active_thread){ who, scope, .refs = 1 };
	scope->refs++;
	return thread;
}

void parallelism__put(struct parallelism *counts, struct active_thread *thread)
{
	if (!thread || --thread->refs)
		return;
	counts->recent[thread->who.tid % NR_RECENT] = NULL;
	/* If the thread has moved to another scope, the table has a newer entry for it. */
	if (idmap__find(&counts->threads, thread->who.tid) == thread)
		hashmap__delete(&counts->threads, thread->who.tid, NULL, NULL);
	if (!--thread->scope->refs) {
		hashmap__delete(&counts->scopes, (long)thread->who.scope, NULL, NULL);
		cluster__put(thread->scope->latest[0]);
		cluster__put(thread->scope->latest[1]);
		free(thread->scope);
	}
	free(thread);
}

void parallelism__exit(struct parallelism *counts)
{
	const struct transition *pending = counts->pending.items;

	for (size_t i = 0; i < counts->pending.nr; i++) {
		cluster__put(pending[i].cluster);
		parallelism__put(counts, pending[i].thread);
	}
	heap__exit(&counts->pending);
	hashmap__clear(&counts->threads);
	idmap__free(&counts->scopes);
}

/* Puts an estimate in the latest cluster, or in a new one. Returns false if memory is short. */
static bool join_cluster(struct transition *next, u64 span)
{
	struct cluster **latest = &next->thread->scope->latest[next->change == THREAD__STARTS];
	struct cluster *cluster = *latest;
	u64 time = next->time;

	if (!cluster || max(time, cluster->last) - min(time, cluster->first) >= cluster->span) {
		cluster = malloc(sizeof(*cluster));
		if (!cluster)
			return false;
		*cluster = (struct cluster){ time, time, span, .refs = 1 };
		cluster__put(*latest);
		*latest = cluster;
	}
	cluster->first = min(cluster->first, time);
	cluster->last = max(cluster->last, time);
	cluster->size++;
	next->cluster = cluster;
	if (next->change == THREAD__STARTS)
		next->time = cluster->first - min(cluster->first, cluster->span / 2);
	return true;
}

void parallelism__add(struct parallelism *counts, struct cpu_scopes *cpu,
		      struct active_thread *thread, enum thread_change change, u64 time, u64 span)
{
	struct transition next = { time, thread, cpu, .change = change };

	if ((span && !join_cluster(&next, span)) || !heap__push(&counts->pending, &next)) {
		counts->out_of_memory = true;
		return;
	}
	thread->refs++;
	if (next.cluster)
		next.cluster->refs++;
}

void parallelism__add_gap(struct parallelism *counts, u64 from, u64 to, enum gap_part part)
{
	struct transition start = { .time = from, .change = THREAD__STARTS, .part = part };
	struct transition end = { .time = to, .change = THREAD__STOPS, .part = part };

	if (from < to &&
	    !(heap__push(&counts->pending, &start) && heap__push(&counts->pending, &end)))
		counts->out_of_memory = true;
}

/* n samples cut the period after a start, or before a stop, into n + 1 parts of even length. */
static u64 estimated_time(const struct transition *next)
{
	const struct cluster *cluster = next->cluster;
	u64 part = cluster->span / (cluster->size + 1);

	return next->change == THREAD__STOPS ? cluster->last + part :
					       cluster->first - min(cluster->first, part);
}

static struct cpu_user *find_user(const struct cpu_scopes *cpu, const struct scope *scope)
{
	for (size_t i = 0; i < cpu->nr_users; i++) {
		if (cpu->users[i].scope == scope)
			return &cpu->users[i];
	}
	return NULL;
}

static struct cpu_user *add_user(struct cpu_scopes *cpu, struct scope *scope)
{
	if (!array__make_room(&cpu->users, &cpu->capacity, cpu->nr_users))
		return NULL;
	cpu->users[cpu->nr_users] = (struct cpu_user){ .scope = scope };
	return &cpu->users[cpu->nr_users++];
}

/* Adds @change. Returns 1 if that makes the count positive, -1 if no longer so, and else 0. */
static int step(int *count, enum thread_change change)
{
	bool was_positive = *count > 0;

	*count += change;
	return (*count > 0) - was_positive;
}

static void apply(struct parallelism *counts, const struct transition *next)
{
	struct scope *scope = next->thread->scope;
	struct cpu_user *user = find_user(next->cpu, scope) ?: add_user(next->cpu, scope);
	int change = step(&next->thread->nr_cpus, next->change);

	scope->nr_running += change;
	counts->nr_running += change;
	counts->out_of_memory |= !user;
	if (!user)
		return;
	scope->nr_cpus += step(&user->nr_threads, next->change);
	if (!user->nr_threads)
		*user = next->cpu->users[--next->cpu->nr_users];
}

static void pass_time(struct parallelism *counts, u64 until)
{
	if (until <= counts->clock)
		return;
	if (counts->nr_running)
		counts->running_time += until - counts->clock;
	else if (counts->nr_in_gap[GAP__LOSING])
		counts->gap_time += until - counts->clock;
	counts->clock = until;
}

static inline void advance(struct parallelism *counts, u64 now)
{
	while (counts->pending.nr && heap__time(counts->pending.items) <= now) {
		struct transition next;
		u64 time;

		heap__pop(&counts->pending, &next);
		time = next.cluster ? estimated_time(&next) : next.time;
		if (time > next.time) {
			parallelism__add(counts, next.cpu, next.thread, next.change, time, EXACT);
		} else {
			pass_time(counts, time);
			if (next.thread)
				apply(counts, &next);
			else
				counts->nr_in_gap[next.part] += next.change;
		}
		cluster__put(next.cluster);
		parallelism__put(counts, next.thread);
	}
}

void parallelism__advance(struct parallelism *counts, u64 time)
{
	advance(counts, time);
	pass_time(counts, time);
}

/* The threads of its scope that run beside @who, each on a CPU of its own. */
static u32 count_others(struct parallelism *counts, struct scoped_tid who,
			const struct cpu_scopes *cpu)
{
	const struct active_thread *thread = find_thread(counts, who);
	const struct scope *scope = thread ? thread->scope :
					     idmap__find(&counts->scopes, who.scope);
	const struct cpu_user *user = cpu ? find_user(cpu, scope) : NULL;

	if (!scope)
		return 0;
	return min(scope->nr_running - (thread && thread->nr_cpus > 0),
		   scope->nr_cpus - (user && user->nr_threads > 0));
}

static void habit__learn(struct habit *habit, u32 tid, u32 others)
{
	if (habit->tid != tid)
		*habit = (struct habit){ .tid = tid };
	habit->had_company = habit->had_company << 1 | (others > 0);
	if (others)
		habit->company = others;
}

/* How many threads are likely to run unseen beside one that seems to be alone. */
static u32 habit__company(const struct habit *habit, u32 tid, u32 limit)
{
	if (habit->tid != tid || hweight64(habit->had_company) < USUAL_COMPANY)
		return 0;
	return min(habit->company, limit);
}

u32 parallelism__count(struct parallelism *counts, u64 time, struct scoped_tid who,
		       const struct cpu_scopes *cpu, u32 nr_cpus)
{
	struct habit *habit = &counts->habits[who.tid % NR_RECENT];
	u32 others, hidden, seen;

	advance(counts, time);
	if (!who.tid)
		return 0;
	others = count_others(counts, who, cpu);
	/* In halves of a CPU: where a gap is mostly idle, its ring is as likely full as not. */
	hidden = 2 * counts->nr_in_gap[GAP__LOSING] + counts->nr_in_gap[GAP__MOSTLY_IDLE];
	if (!counts->nr_in_gap[GAP__LOSING])
		habit__learn(habit, who.tid, others);
	else if (!others && hidden >= nr_cpus)
		return min(1 + habit__company(habit, who.tid, hidden / 2), nr_cpus);
	if (!hidden || hidden >= 2 * nr_cpus)
		return 1 + others;

	/*
	 * Assume that the CPUs in a gap are as busy as the rest. Otherwise a parallel phase would
	 * keep all its weight while any of its threads is seen, and only serial ones lose theirs.
	 */
	seen = 2 * nr_cpus - hidden;
	others = min((others * 2 * nr_cpus + seen / 2) / seen, others + hidden / 2);
	return min(1 + others, nr_cpus);
}
