// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>
#include "common/hash.h"
#include "latency/parallelism.h"

/*
 * Threads that start, or end, within one sampling period of each other are taken
 * to do so together. Given a time each, the workers of a parallel phase would
 * trickle in over a period, and take half of it from the serial phase before them.
 * If they are in fact unrelated, the sum of their running times is still right.
 */
struct cluster {
	u64		first, last, span;
	unsigned int	size, refs;
};

struct scope {
	u64		key;
	unsigned int	refs;
	int		nr_running, nr_cpus;
	struct cluster	*starting, *ending;
};

struct edge {
	u64			time;
	/* NULL for the count of blind CPUs. */
	struct runner		*runner;
	struct census_cpu	*cpu;
	/* If set, @time is only the earliest that it can be. */
	struct cluster		*cluster;
	enum edge_sign		sign;
};

static size_t scope_hash(long key, void *ctx __maybe_unused)
{
	return *(const u64 *)key;
}

static bool scope_equal(long a, long b, void *ctx __maybe_unused)
{
	return *(const u64 *)a == *(const u64 *)b;
}

void census__init(struct census *census)
{
	*census = (struct census){};
	idmap__init(&census->runners);
	hashmap__init(&census->scopes, scope_hash, scope_equal, NULL);
}

static void cluster__put(struct cluster *cluster)
{
	if (cluster && !--cluster->refs)
		free(cluster);
}

static struct scope *find_scope(const struct census *census, u64 key)
{
	return idmap__find(&census->scopes, (long)&key);
}

static struct runner *find_runner(struct census *census, struct who who)
{
	struct runner **recent = &census->recent[who.tid % NR_RECENT];

	if (!*recent || (*recent)->who.tid != who.tid)
		*recent = idmap__find(&census->runners, who.tid);
	return *recent && (*recent)->who.scope == who.scope ? *recent : NULL;
}

static struct scope *get_scope(struct census *census, u64 key)
{
	struct scope *scope = find_scope(census, key);

	if (!scope) {
		scope = calloc(1, sizeof(*scope));
		if (!scope)
			return NULL;
		scope->key = key;
		if (hashmap__add(&census->scopes, (long)&scope->key, (long)scope)) {
			free(scope);
			return NULL;
		}
	}
	scope->refs++;
	return scope;
}

struct runner *census__get(struct census *census, struct who who)
{
	struct runner *runner = find_runner(census, who);

	if (runner) {
		runner->refs++;
		return runner;
	}
	census->recent[who.tid % NR_RECENT] = NULL;
	runner = malloc(sizeof(*runner));
	if (runner) {
		*runner = (struct runner){ who, get_scope(census, who.scope), .refs = 1 };
		if (runner->scope &&
		    !hashmap__set(&census->runners, who.tid, (long)runner, NULL, NULL))
			return runner;
	}
	free(runner);
	census->out_of_memory = true;
	return NULL;
}

void census__put(struct census *census, struct runner *runner)
{
	struct scope *scope;

	if (!runner || --runner->refs)
		return;
	scope = runner->scope;
	census->recent[runner->who.tid % NR_RECENT] = NULL;
	/* The thread may have a newer one, in another scope. */
	if (idmap__find(&census->runners, runner->who.tid) == runner)
		hashmap__delete(&census->runners, runner->who.tid, NULL, NULL);
	free(runner);

	if (--scope->refs)
		return;
	hashmap__delete(&census->scopes, (long)&scope->key, NULL, NULL);
	cluster__put(scope->starting);
	cluster__put(scope->ending);
	free(scope);
}

void census__exit(struct census *census)
{
	const struct edge *edges = census->edges.items;

	for (size_t i = 0; i < census->edges.nr; i++) {
		cluster__put(edges[i].cluster);
		census__put(census, edges[i].runner);
	}
	heap__exit(&census->edges);
	hashmap__clear(&census->runners);
	hashmap__clear(&census->scopes);
}

static void push(struct census *census, struct edge edge)
{
	if (!heap__push(&census->edges, &edge)) {
		census->out_of_memory = true;
		return;
	}
	if (edge.runner)
		edge.runner->refs++;
	if (edge.cluster)
		edge.cluster->refs++;
}

void census__edge(struct census *census, struct census_cpu *cpu, struct runner *runner,
		  enum edge_sign sign, u64 time)
{
	push(census, (struct edge){ time, runner, cpu, NULL, sign });
}

void census__vague_edge(struct census *census, struct census_cpu *cpu, struct runner *runner,
			enum edge_sign sign, u64 time, u64 span)
{
	struct scope *scope = runner->scope;
	struct cluster **latest = sign == EDGE__START ? &scope->starting : &scope->ending;
	struct cluster *cluster = *latest;

	if (!cluster || max(time, cluster->last) - min(time, cluster->first) >= cluster->span) {
		cluster = malloc(sizeof(*cluster));
		census->out_of_memory |= !cluster;
		if (!cluster)
			return;
		*cluster = (struct cluster){ time, time, span, .refs = 1 };
		cluster__put(*latest);
		*latest = cluster;
	}
	cluster->first = min(cluster->first, time);
	cluster->last = max(cluster->last, time);
	cluster->size++;
	if (sign == EDGE__START)
		time = cluster->first - min(cluster->first, cluster->span / 2);
	push(census, (struct edge){ time, runner, cpu, cluster, sign });
}

void census__blind(struct census *census, u64 from, u64 to)
{
	if (from >= to)
		return;
	census__edge(census, NULL, NULL, EDGE__START, from);
	census__edge(census, NULL, NULL, EDGE__END, to);
}

/* n samples cut the period around an edge into n + 1 parts, of equal length on average. */
static u64 settled_time(const struct edge *edge)
{
	const struct cluster *cluster = edge->cluster;
	u64 part = cluster->span / (cluster->size + 1);

	return edge->sign == EDGE__END ? cluster->last + part :
					 cluster->first - min(cluster->first, part);
}

static struct cpu_user *find_user(const struct census_cpu *cpu, const struct scope *scope)
{
	for (u32 i = 0; i < cpu->nr_users; i++) {
		if (cpu->users[i].scope == scope)
			return &cpu->users[i];
	}
	return NULL;
}

static struct cpu_user *add_user(struct census_cpu *cpu, struct scope *scope)
{
	if (cpu->nr_users == cpu->capacity) {
		void *users = reallocarray(cpu->users, cpu->capacity + 2, sizeof(*cpu->users));

		if (!users)
			return NULL;
		cpu->users = users;
		cpu->capacity += 2;
	}
	cpu->users[cpu->nr_users] = (struct cpu_user){ .scope = scope };
	return &cpu->users[cpu->nr_users++];
}

/* Adds @sign, and returns by how much that changes whether the count is positive. */
static int step(int *count, enum edge_sign sign)
{
	bool was_positive = *count > 0;

	*count += sign;
	return (*count > 0) - was_positive;
}

static void apply(struct census *census, const struct edge *edge)
{
	struct scope *scope = edge->runner->scope;
	struct cpu_user *user = find_user(edge->cpu, scope) ?: add_user(edge->cpu, scope);
	int change = step(&edge->runner->nr_cpus, edge->sign);

	scope->nr_running += change;
	census->nr_running += change;
	census->out_of_memory |= !user;
	if (!user)
		return;
	scope->nr_cpus += step(&user->nr_threads, edge->sign);
	if (!user->nr_threads)
		*user = edge->cpu->users[--edge->cpu->nr_users];
}

static void pass_time(struct census *census, u64 until)
{
	if (until <= census->clock)
		return;
	if (census->nr_running)
		census->running_time += until - census->clock;
	else if (census->nr_blind)
		census->blind_time += until - census->clock;
	census->clock = until;
}

static inline void advance(struct census *census, u64 now)
{
	while (census->edges.nr && heap__time(census->edges.items) <= now) {
		struct edge edge;
		u64 time;

		heap__pop(&census->edges, &edge);
		time = edge.cluster ? settled_time(&edge) : edge.time;
		if (time > edge.time) {
			census__edge(census, edge.cpu, edge.runner, edge.sign, time);
		} else {
			pass_time(census, time);
			if (edge.runner)
				apply(census, &edge);
			else
				census->nr_blind += edge.sign;
		}
		cluster__put(edge.cluster);
		census__put(census, edge.runner);
	}
}

void census__advance(struct census *census, u64 time)
{
	advance(census, time);
	pass_time(census, time);
}

/* The threads of its scope that run beside @who, each on a CPU of its own. */
static u32 count_others(struct census *census, struct who who, const struct census_cpu *cpu)
{
	const struct runner *runner = find_runner(census, who);
	const struct scope *scope = runner ? runner->scope : find_scope(census, who.scope);
	const struct cpu_user *user = cpu ? find_user(cpu, scope) : NULL;

	if (!scope)
		return 0;
	return min(scope->nr_running - (runner && runner->nr_cpus > 0),
		   scope->nr_cpus - (user && user->nr_threads > 0));
}

u32 census__count(struct census *census, u64 time, struct who who, const struct census_cpu *cpu,
		  u32 nr_cpus)
{
	u32 others, nr_seen;

	advance(census, time);
	if (!who.tid)
		return 0;
	others = count_others(census, who, cpu);
	if (!census->nr_blind || (u32)census->nr_blind >= nr_cpus)
		return 1 + others;

	/*
	 * Take the blind CPUs to be like the rest. Else a parallel phase would keep all its
	 * weight while any of its threads is seen, and only serial ones would lose theirs.
	 */
	nr_seen = nr_cpus - census->nr_blind;
	others = min((others * nr_cpus + nr_seen / 2) / nr_seen, others + census->nr_blind);
	return min(1 + others, nr_cpus);
}
