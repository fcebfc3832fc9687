/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SWITCH_IN_OPTIONS_H
#define __PERF_SCHED_SWITCH_IN_OPTIONS_H

#include <stdbool.h>
#include <subcmd/parse-options.h>
#include "common/option-list.h"

struct evlist;
struct evsel;
struct record_opts;

enum switch_in_mode {
	SWITCH_IN__OFF,
	/* BPF if it can be had. */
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

int switch_in__parse_mode(const struct option *option, const char *text, int unset);

#define OPT_SWITCH_IN(opts) OPT_LIST(								\
	OPT_CALLBACK_OPTARG(0, "switch-in", &(opts)->mode, NULL, "bpf|perf",			\
			    "record sched:sched_switch to the target too",			\
			    switch_in__parse_mode),						\
	OPT_BOOLEAN(0, "wakeups", &(opts)->wakeups, "like --switch-in, with the target's wake-ups"))

#define SWITCH_EVENT	"sched:sched_switch"
#define WAKEUP_EVENT	"sched:sched_waking"

/* That tracepoint, sampled at every hit, which it adds if need be; or NULL. */
struct evsel *switch_in__find_or_add(struct evlist *evlist, const char *name);
/* Returns the per-task sched_switch event, which it adds if need be; or NULL, having said why. */
struct evsel *switch_in__configure(struct record_opts *opts, struct evlist *evlist, bool in_memory);
void switch_in__explain_privilege(void);

#endif /* __PERF_SCHED_SWITCH_IN_OPTIONS_H */
