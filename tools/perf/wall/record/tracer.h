/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The thread that turns what the BPF programs write into the file's records. It may be held up,
 * so the main thread waits for it only so long, and otherwise only takes what it has made.
 */
#ifndef __PERF_WALL_RECORD_TRACER_H
#define __PERF_WALL_RECORD_TRACER_H

#include "common/clock.h"
#include "wall/record/merge.h"

struct record_opts;

enum tracer_request {
	TRACER__RESUME,
	TRACER__PAUSE,
	/* Passes on all until now, with the state and stack of each thread that waits. */
	TRACER__CATCH_UP,
	TRACER__QUIT,
};

/* What the main thread wants. */
struct tracer_wishes {
	bool	is_on, wants_roll_call, quits;
	u64	number;
};

struct tracer {
	struct program		program;
	struct cpu_rings	rings;
	struct processes	processes;
	struct merge		merge;
	struct output		output;
	clockid_t		clock;
	u64			next_check;
	/* The thread ends when the target has no thread left. */
	bool			ends_with_target;

	bool			is_started;
	pthread_t		thread;
	/* The main thread wakes it with this. */
	int			wake_fd;
	/* The lock is for the rest. */
	pthread_mutex_t		lock;
	pthread_cond_t		changed;
	struct tracer_wishes	wishes;
	/* The number of the last wish that has been met, or NEVER once the thread has ended. */
	u64			nr_met;
};

/* Loads the programs. Returns 0; or -EOPNOTSUPP, with nothing to free. */
int tracer__init(struct tracer *tracer, const struct program_config *config);
/*
 * Starts the thread, with recording off. The output's events must be open. @workload is the target
 * if no other is. Returns 0 or a negative errno.
 */
int tracer__start(struct tracer *tracer, const struct record_opts *opts, pid_t workload);
/* Waits until that is done, for at most @patience. Returns whether it is. */
bool tracer__ask(struct tracer *tracer, enum tracer_request request, u64 patience);
/* Whether the target has ended, and all its records are queued. */
bool tracer__has_ended(struct tracer *tracer);
/* The bytes of its rings. */
size_t tracer__memory(const struct tracer *tracer);
/* Returns false, and frees nothing, if the thread hangs. */
bool tracer__exit(struct tracer *tracer);

#endif /* __PERF_WALL_RECORD_TRACER_H */
