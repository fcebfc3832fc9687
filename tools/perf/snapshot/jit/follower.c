// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include "common/hash.h"
#include "snapshot/binaries/binary.h"
#include "snapshot/jit/follower.h"
#include "snapshot/jit/sampled-code.h"

/* Logs may take a quarter of the memory cap, and the sources a sixteenth. */
#define LOGS_SHARE	4
#define SOURCES_SHARE	16
/* Each may leave a worker hanging, and binaries need workers too. */
#define MAX_SOURCES	512

/* The time between looks at a process that is not being sampled, or has long had no file. */
#define SLOW_LOOKS	NSEC_PER_SEC
#define NEW_SOURCE	(5ULL * NSEC_PER_SEC)
/* A file that keeps changing gets one part in this many of a CPU, after a first allowance. */
#define CPU_SHARE	20
#define CPU_ALLOWANCE	(1ULL * NSEC_PER_SEC)
#define LOOK_TIMEOUT	(5ULL * NSEC_PER_SEC)
/* Sets our workers' queues apart from those of binaries. */
#define QUEUE_BIT	(1ULL << 62)

/* One program in one process, which generates code. */
struct jit_source {
	/* The main thread's. */
	struct list_head	node;
	u32			pid;
	/* As struct process and its leader have them, or 0. */
	u64			started, exited;
	u64			first_hit, last_hit, submitted;
	/* Its process has gone. @is_lent keeps it for a dump, which follows @next_lent. */
	bool			is_retired, is_lent;
	struct jit_source	*next_lent;
	unsigned long		jitdump_mapping;

	/* Atomic: it asks a look that is under way for another. */
	bool			again;

	/* A worker's, from when the job is submitted until it is done. */
	struct fs_job		job;
	struct runtime		runtime;
	char			*jitdump_path;
	struct jit_tail		map, jitdump;
	struct jit_losses	lost;
	/* The time by which its share of a CPU will have paid for its looks. */
	u64			paid_at;
};

/* A child inherits the mapping of its parent's jitdump file, which is not about the child. */
static bool is_its_jitdump(const char *path, u32 pid)
{
	char name[32];

	snprintf(name, sizeof(name), "/jit-%u.dump", pid);
	return path && !strcmp(strrchr(path, '/'), name);
}

static void look(struct jit_source *source)
{
	const char *jitdump = source->jitdump_path;
	struct runtime *runtime = &source->runtime;
	u64 now = clock__ns(runtime->clock);
	char path[32];

	if (runtime__visit(runtime)) {
		snprintf(path, sizeof(path), "/tmp/perf-%u.map", runtime->own_pid);
		jit_tail__look(&source->map, path, now, &source->lost);
		if (is_its_jitdump(jitdump, runtime->own_pid))
			jit_tail__look(&source->jitdump, jitdump, now, &source->lost);
	}
	runtime__leave(runtime);
}

static void run(struct fs_job *job)
{
	struct jit_source *source = container_of(job, struct jit_source, job);
	u64 cpu = clock__ns(CLOCK_THREAD_CPUTIME_ID), now = clock__ns(source->runtime.clock);

	do {
		look(source);
	} while (__atomic_exchange_n(&source->again, false, __ATOMIC_RELAXED) &&
		 !source->runtime.has_ended);
	cpu = clock__ns(CLOCK_THREAD_CPUTIME_ID) - cpu;
	source->paid_at = max(source->paid_at, now) + cpu * CPU_SHARE;
}

static void close_logs(struct fs_job *job)
{
	struct jit_source *source = container_of(job, struct jit_source, job);

	jit_tail__exit(&source->map);
	jit_tail__exit(&source->jitdump);
}

static void destroy(struct fs_job *job)
{
	struct jit_source *source = container_of(job, struct jit_source, job);

	close_logs(job);
	free(source->jitdump_path);
	free(source);
}

static bool is_busy(const struct jit_source *source)
{
	return source->submitted && !fs_job__is_done(&source->job);
}

/* Only for a source that is not busy. */
static bool has_log(const struct jit_source *source)
{
	return source->map.log.header.size || source->jitdump.log.header.size;
}

static void retire(struct jit_follower *follower, struct jit_source *source)
{
	if (!source->is_retired)
		hashmap__delete(&follower->by_pid, source->pid, NULL, NULL);
	source->is_retired = true;
}

static void remove_source(struct jit_follower *follower, struct jit_source *source)
{
	retire(follower, source);
	list_del(&source->node);
	follower->nr_sources--;
	budget__release(&follower->store->budget, sizeof(*source));
	if (is_busy(source) || !has_log(source)) {
		fs_workers__drop(&source->job);
		return;
	}
	/* To free a large file takes a while. */
	source->job = (struct fs_job){ .run = close_logs, .destroy = destroy, .detached = true };
	fs_workers__add(&source->job, QUEUE_BIT);
}

static u64 max_sources(const struct jit_follower *follower)
{
	return min_t(u64, MAX_SOURCES,
		     follower->store->budget.cap / SOURCES_SHARE / sizeof(struct jit_source));
}

static struct jit_source *add_source(struct jit_follower *follower, const struct runtime *runtime)
{
	struct budget *budget = &follower->store->budget;
	struct jit_source *source = follower->nr_sources < max_sources(follower) ?
				    budget__zalloc(budget, sizeof(*source)) : NULL;

	if (!source || hashmap__add(&follower->by_pid, runtime->pid, source)) {
		if (source)
			budget__free(budget, source, sizeof(*source));
		follower->lost.files += follower->turned_away != runtime->pid;
		follower->turned_away = runtime->pid;
		return NULL;
	}
	source->pid = runtime->pid;
	source->started = runtime->started;
	source->first_hit = runtime->sampled;
	source->job = (struct fs_job){ .run = run, .destroy = destroy };
	source->runtime = *runtime;
	jit_tail__init(&source->map, &source->runtime, false);
	jit_tail__init(&source->jitdump, &source->runtime, true);
	list_add_tail(&source->node, &follower->sources);
	follower->nr_sources++;
	return source;
}

static const struct task *leader_of(struct jit_follower *follower, u32 pid)
{
	const struct task *task = task_table__find(&follower->store->tasks, pid);

	return task && task->pid == pid ? task : NULL;
}

static u64 start_of(const struct process *process)
{
	return max(process->born, process->execed);
}

/* A runtime maps its jitdump file, which tells the path. */
static void learn_jitdump(struct jit_source *source, const struct address_space *space)
{
	const struct span *span = space ? space__find(space, space->jit_dump) : NULL;
	char *suffix;

	if (!span || span->map.id == source->jitdump_mapping ||
	    !mapped_file__is_jit_dump(span->map.file))
		return;
	free(source->jitdump_path);
	source->jitdump_mapping = span->map.id;
	source->jitdump_path = strdup(span->map.file->name);
	suffix = source->jitdump_path ? strstr(strrchr(source->jitdump_path, '/'), DELETED_SUFFIX) :
					NULL;
	if (suffix)
		*suffix = '\0';
}

static void follow_note(struct jit_follower *follower, const struct map_note *note)
{
	struct jit_source *source = idmap__find(&follower->by_pid, note->pid);
	const struct task *leader = leader_of(follower, note->pid);
	struct runtime runtime = {
		.pid = note->pid, .clock = follower->clock,
		.ancestor = leader ? leader->process->ancestor : 0,
		.started = leader ? start_of(leader->process) : 0,
	};

	/* The pid has had another program since these samples. */
	if (note->first_hit < runtime.started) {
		if (source && source->started < runtime.started)
			source->last_hit = max(source->last_hit, note->last_hit);
		return;
	}
	if (source && source->started < runtime.started) {
		retire(follower, source);
		source = NULL;
	}
	runtime.sampled = max(note->first_hit, follower->scanned_until);
	source = source ?: add_source(follower, &runtime);
	if (!source)
		return;
	source->last_hit = max(source->last_hit, note->last_hit);
	/* Notes come newest first. */
	if (!source->submitted)
		source->first_hit = min(source->first_hit, runtime.sampled);
}

/* Reads the notes that samples have hit since the last scan. */
static void scan(struct jit_follower *follower)
{
	struct history *history = &follower->store->history;
	u64 latest = follower->scanned_until;
	const struct chunk *chunk;

	list_for_each_entry_reverse(chunk, &history->chunks, node) {
		if (chunk->seq < follower->scanned)
			break;
		for (const struct map_note *note = chunk->last_note; note; note = note->previous) {
			if (note->last_hit <= follower->scanned_until || note->to_lead ||
			    !mapping__is_generated(&note->map))
				continue;
			latest = max(latest, note->last_hit);
			follow_note(follower, note);
		}
	}
	follower->scanned = history->last_seq;
	follower->scanned_until = latest;
}

/* The time of the oldest sample that the window or a snapshot can have. */
static u64 oldest_held(const struct history *history, u64 now)
{
	u64 oldest = history__start(history, now);
	const struct view *view;

	list_for_each_entry(view, &history->views, node)
		oldest = min(oldest, view->start);
	return oldest;
}

static void submit(struct jit_source *source, u64 floor, u64 now)
{
	/* Until its file system is known, a source has a queue of its own. */
	u64 queue = source->map.file.dev ?: source->jitdump.file.dev ?: (u64)source->pid << 32;

	source->runtime.exited = source->exited;
	source->runtime.sampled = source->first_hit;
	source->map.log.header.since = source->first_hit;
	source->jitdump.log.header.since = source->first_hit;
	source->map.log.floor = floor;
	source->jitdump.log.floor = floor;
	source->submitted = now;
	fs_workers__add(&source->job, queue | QUEUE_BIT);
}

static bool is_due(const struct jit_source *source, u64 floor, u64 now)
{
	if (source->runtime.has_ended || source->last_hit < floor)
		return false;
	/* The files may be deleted soon after an exit. */
	if (source->exited != source->runtime.exited)
		return true;
	if (source->paid_at > now + CPU_ALLOWANCE * CPU_SHARE)
		return false;
	return now - source->submitted >= SLOW_LOOKS ||
	       (source->last_hit > source->submitted &&
		(has_log(source) || now - source->first_hit < NEW_SOURCE));
}

/* Learns from the task table, and from the last look, what has become of the process. */
static void update(struct jit_follower *follower, struct jit_source *source)
{
	const struct task *leader = source->is_retired ? NULL : leader_of(follower, source->pid);

	if (leader && start_of(leader->process) > source->started)
		retire(follower, source);
	else if (leader && task__exited(leader))
		source->exited = leader->since;
	if (is_busy(source))
		return;
	if (leader && !source->is_retired)
		learn_jitdump(source, leader->process->maps);
	follower->lost.files += source->lost.files;
	follower->lost.lines += source->lost.lines;
	source->lost = (struct jit_losses){};
	/* Whatever the files say from here on is about the pid's next program. */
	source->runtime.has_ended |= source->is_retired;
	if (source->runtime.has_ended)
		retire(follower, source);
}

/* While there is room, a log stays for its process's next samples, as its file may go. */
static bool is_useless(const struct jit_follower *follower, const struct jit_source *source,
		       u64 floor)
{
	bool is_crowded = follower->nr_sources > max_sources(follower) / 2 ||
			  follower->memory > follower->store->budget.cap / LOGS_SHARE / 2;

	if (source->is_lent || is_busy(source))
		return false;
	if (!has_log(source))
		return source->last_hit < floor || source->is_retired;
	return source->last_hit < floor && (source->is_retired || source->exited || is_crowded);
}

/* What does not fit at once is charged when history has made room. */
static void charge_logs(struct jit_follower *follower)
{
	struct budget *budget = &follower->store->budget;
	u64 room;

	budget->tables -= follower->charged;
	room = budget->cap - min(budget->cap, budget__used(budget));
	follower->memory = jit_logs__allow(min(max(room, follower->memory),
					       budget->cap / LOGS_SHARE));
	follower->charged = min(room, follower->memory);
	budget->tables += follower->charged;
}

void jit_follower__tick(struct jit_follower *follower, u64 now)
{
	struct jit_source *source, *next;
	u64 floor;

	if (!follower->store)
		return;
	scan(follower);
	if (!follower->nr_sources && !follower->memory)
		return;
	charge_logs(follower);
	floor = oldest_held(&follower->store->history, now);
	list_for_each_entry_safe(source, next, &follower->sources, node) {
		update(follower, source);
		if (is_useless(follower, source, floor))
			remove_source(follower, source);
		else if (!is_busy(source) && is_due(source, floor, now))
			submit(source, floor, now);
	}
}

void jit_follower__lend(struct jit_follower *follower, const struct view *view)
{
	struct jit_source *source;
	u64 now, floor;

	if (!follower->store)
		return;
	now = clock__ns(follower->clock);
	floor = oldest_held(&follower->store->history, now);
	scan(follower);
	charge_logs(follower);
	list_for_each_entry(source, &follower->sources, node) {
		if (source->last_hit < view->start || source->first_hit > view->end)
			continue;
		update(follower, source);
		if (is_busy(source))
			__atomic_store_n(&source->again, true, __ATOMIC_RELAXED);
		else if (!source->runtime.has_ended)
			submit(source, floor, now);
		source->is_lent = true;
		source->next_lent = follower->lent;
		follower->lent = source;
	}
}

void jit_follower__take_back(struct jit_follower *follower)
{
	for (; follower->lent; follower->lent = follower->lent->next_lent)
		follower->lent->is_lent = false;
}

/* On a dump's thread. A look that hangs leaves its log as it was, which is right up to then. */
static void each_log(struct jit_logs *logs, void (*take)(void *ctx, int fd), void *ctx)
{
	struct jit_follower *follower = container_of(logs, struct jit_follower, logs);

	for (struct jit_source *source = follower->lent; source; source = source->next_lent) {
		fs_workers__wait(&source->job, LOOK_TIMEOUT);
		jit_log_writer__lend(&source->jitdump.log, take, ctx);
		jit_log_writer__lend(&source->map.log, take, ctx);
	}
}

void jit_follower__start(struct jit_follower *follower, struct memory_store *store,
			 clockid_t clock, unsigned long max_open)
{
	*follower = (struct jit_follower){ .logs.each = each_log, .store = store, .clock = clock };
	INIT_LIST_HEAD(&follower->sources);
	idmap__init(&follower->by_pid);
	jit_logs__init(max_open);
}

void jit_follower__exit(struct jit_follower *follower)
{
	struct jit_source *source, *next;

	if (!follower->store)
		return;
	list_for_each_entry_safe(source, next, &follower->sources, node)
		fs_workers__drop(&source->job);
	hashmap__clear(&follower->by_pid);
}
