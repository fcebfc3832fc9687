/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * What libperfctl and perf agree on: the recorder's socket, and the shared memory for
 * batches. All threads of all processes write their rows to one ring in that memory.
 *
 * Programs link the library statically, so a change here needs a new PERFCTL_VERSION, except
 * for a field in padding that may be 0. The layout is the same at 32 and 64 bits.
 */
#ifndef PERFCTL_ABI_H
#define PERFCTL_ABI_H

#include <linux/futex.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include "perfctl.h"

/* A recorder listens on the abstract socket PERFCTL_SOCKET "UID/PID/RANDOM". */
#define PERFCTL_SOCKET		"perf-snapshot/"
/* With --snapshot-group, this and the group's id follow. */
#define PERFCTL_GROUP		"/g"
/* A take that waits for no answer: this verb, a space, the label and a newline. */
#define PERFCTL_VERB		"notify"
/* The pid of the recorder to ask. */
#define PERFCTL_ENV_RECORDER	"PERFCTL_RECORDER"
/* Where the shared memory is: "PID:FD:DEVICE:INODE". */
#define PERFCTL_ENV_BATCH	"PERFCTL_BATCH"

#define PERFCTL_VERSION		1
#define PERFCTL_MAX_EVENTS	64
#define PERFCTL_FILTER_SIZE	1024
#define PERFCTL_NR_SHARDS	64

/* The words that read() gives for each group. A row has their change over the batch. */
enum {
	/* The number of events, or 0 if the group could not be read. */
	PERFCTL_WORD_VALID,
	PERFCTL_WORD_ENABLED,
	PERFCTL_WORD_RUNNING,
	PERFCTL_WORD_COUNTS,
};

#define PERFCTL_MAX_WORDS	(PERFCTL_MAX_EVENTS * (PERFCTL_WORD_COUNTS + 1))

struct perfctl_event {
	/* A struct perf_event_attr, which the library passes on unread. */
	uint64_t	attr[32];
	char		filter[PERFCTL_FILTER_SIZE];
	/* In a leader, the size of its group, itself included. Else 0. */
	uint32_t	group_size;
	/* In a leader: its whole group is in hardware, and may be readable from user space. */
	uint32_t	user_read;
};

enum perfctl_loss {
	PERFCTL_LOST_FULL,
	PERFCTL_LOST_NO_EVENTS,
	PERFCTL_LOST_LABEL,
	PERFCTL_LOST_NO_BEGIN,
	/* These fill the rest of their cache line. */
	PERFCTL_LOST_REGION_FULL,
	PERFCTL_LOST_REGION_LIMIT,
	PERFCTL_LOST_REGION_STRAY,
	PERFCTL_LOST_REGION_OPEN,
	PERFCTL_NR_LOSSES,
};

/* The start of the shared memory. The slots follow it. */
struct perfctl_shared {
	/* Every version starts with these two, so that perf can count mismatched programs. */
	uint32_t		version;
	uint32_t		nr_other_version;

	/* Set by perf before the program starts. With no slots, nothing is measured. */
	uint32_t		nr_events, nr_slots;
	/* Set by perf when it has stopped reading. */
	uint32_t		closed;
	/* Set by perf if it stores the batches, and so has a use for the speed probe. */
	uint32_t		probe_wanted;
	/* Set by perf, and cleared by the one thread that then measures empty batches. */
	uint32_t		calibration_wanted;
	/* Why a thread last failed to open its events. */
	uint32_t		open_errno;
	/* A futex that perf waits on, and that a writer increments to wake it. */
	uint32_t		wakeups;
	/* A robust futex, in which the kernel sets FUTEX_OWNER_DIED if perf is killed. */
	uint32_t		reader;
	/* Set by a perf that knows PERFCTL_ROW_REGION. Any other gets no such row. */
	uint32_t		regions_wanted;
	/* Set by perf if it matches batches with a timeline: durations keep the cost of marks. */
	uint32_t		true_times_wanted;

	/* Row n goes to slot n % nr_slots. Writers move the head, and perf the tail. */
	uint64_t		head __attribute__((aligned(64)));
	uint64_t		tail __attribute__((aligned(64)));
	uint64_t		lost[PERFCTL_NR_LOSSES] __attribute__((aligned(64)));
	/* The number of open batches, split by tid so that threads seldom share a line. */
	struct {
		uint32_t	nr_open __attribute__((aligned(64)));
	} shards[PERFCTL_NR_SHARDS];
	struct perfctl_event	events[PERFCTL_MAX_EVENTS];
};

enum perfctl_slot_state {
	PERFCTL_SLOT_FREE,
	PERFCTL_SLOT_WRITING,
	PERFCTL_SLOT_READY,
};

enum perfctl_row_kind {
	PERFCTL_ROW_COMPLETE,
	PERFCTL_ROW_INCOMPLETE,
	/* Made by the library, to show what measuring costs. */
	PERFCTL_ROW_EMPTY,
	/* Follows its batch and its parent. It has the batch's start, and its calls as items. */
	PERFCTL_ROW_REGION,
};

/* The words are followed by room for the label, which has no NUL. */
struct perfctl_row {
	uint32_t	state, tid;
	uint16_t	kind, label_len;
	union {
		/* See speed-probe.h. */
		uint32_t	probe_ns;
		/* Of a region, from 1. */
		uint32_t	depth;
	};
	/* CLOCK_MONOTONIC, in nanoseconds. */
	uint64_t	start, duration;
	uint64_t	items;
	uint64_t	words[];
};

static inline size_t perfctl_slot_size(size_t nr_words)
{
	return sizeof(struct perfctl_row) + nr_words * sizeof(uint64_t) + PERFCTL_LABEL_MAX;
}

static inline void perfctl_wake_reader(struct perfctl_shared *shared)
{
	__atomic_add_fetch(&shared->wakeups, 1, __ATOMIC_SEQ_CST);
	syscall(SYS_futex, &shared->wakeups, FUTEX_WAKE, 1, NULL, NULL, 0);
}

/* Unlike strtoul(), safe in a signal handler. */
static inline unsigned long perfctl_parse_number(const char **text)
{
	unsigned long number = 0;

	for (; **text >= '0' && **text <= '9'; (*text)++)
		number = number * 10 + (**text - '0');
	return number;
}

/*
 * Whether to ask another user's recorder, whose socket has this @name, for a take.
 * Anyone can invite a group, so it must be root's, or have been @chosen by its pid.
 */
static inline bool perfctl_is_open_to_caller(const char *name, bool chosen)
{
	const char *at = strstr(name, PERFCTL_GROUP), *roots = PERFCTL_SOCKET "0/";
	gid_t groups[64], group;
	int nr;

	if (!at || (!chosen && strncmp(name, roots, strlen(roots)) != 0))
		return false;
	at += strlen(PERFCTL_GROUP);
	group = perfctl_parse_number(&at);
	nr = getgroups(sizeof(groups) / sizeof(*groups), groups);
	for (int i = 0; i < nr; i++) {
		if (groups[i] == group)
			return true;
	}
	/* With more groups than fit, leave it to the recorder. */
	return nr < 0 || getegid() == group;
}

#endif /* PERFCTL_ABI_H */
