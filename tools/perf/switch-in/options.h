/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SWITCH_IN_OPTIONS_H
#define __PERF_SWITCH_IN_OPTIONS_H

#include <stdbool.h>
#include <subcmd/parse-options.h>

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

int switch_in__parse_mode(const struct option *option, const char *text, int unset);

#define OPT_SWITCH_IN(mode)								\
	OPT_CALLBACK_OPTARG(0, "switch-in", mode, NULL, "bpf|perf",			\
			    "record sched:sched_switch to the target too, filtered by BPF or in perf", \
			    switch_in__parse_mode)

/* Returns the per-task sched_switch event, which it adds if need be; or NULL, having said why. */
struct evsel *switch_in__configure(struct record_opts *opts, struct evlist *evlist, bool in_memory);
void switch_in__explain_privilege(void);

#endif /* __PERF_SWITCH_IN_OPTIONS_H */
