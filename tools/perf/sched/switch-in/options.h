/* SPDX-License-Identifier: GPL-2.0 */
/* The options --switch-in and --wakeups, and what they change in the rest of perf record's. */
#ifndef __PERF_SCHED_SWITCH_IN_OPTIONS_H
#define __PERF_SCHED_SWITCH_IN_OPTIONS_H

#include <subcmd/parse-options.h>
#include "common/option-list.h"

struct evlist;
struct evsel;
struct record_opts;

enum switch_in_mode {
	SWITCH_IN__OFF,
	/* Filter with BPF if that works, and otherwise in perf. */
	SWITCH_IN__ANY,
	SWITCH_IN__BPF,
	SWITCH_IN__PERF,
};

struct switch_in_opts {
	enum switch_in_mode	mode;
	bool			wakeups;
	/* The snapshot queue takes the records. */
	bool			in_memory;
};

static inline bool switch_in_opts__are_given(const struct switch_in_opts *opts)
{
	return opts->mode || opts->wakeups;
}

int switch_in__parse_mode(const struct option *option, const char *text, int unset);

#define OPT_SWITCH_IN(opts) OPT_LIST(								\
	OPT_CALLBACK_OPTARG(0, "switch-in", &(opts)->mode, NULL, "bpf|perf",			\
			    "record sched:sched_switch to the target too",			\
			    switch_in__parse_mode),						\
	OPT_BOOLEAN(0, "wakeups", &(opts)->wakeups, "like --switch-in, with the target's wake-ups"))

/* Finds or adds that tracepoint, and has it sampled at every hit. Returns NULL if it cannot. */
struct evsel *switch_in__find_or_add(struct evlist *evlist, const char *name);
/* Checks and adjusts @opts. Returns the per-task sched_switch event; or NULL, after a message. */
struct evsel *switch_in__configure(struct record_opts *opts, struct evlist *evlist);
/* Prints what --switch-in needs, and returns -EINVAL. */
int switch_in__explain_privilege(void);

#endif /* __PERF_SCHED_SWITCH_IN_OPTIONS_H */
