// SPDX-License-Identifier: GPL-2.0
/* Sets --switch-in up, and takes it down. */
#include <errno.h>
#include <internal/evlist.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include "common/hash.h"
#include "common/tracepoint.h"
#include "sched/switch-in/ring-sizes.h"
#include "sched/switch-in/internal.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/record.h"

#define FIRST_PID_NAMESPACE 0xeffffffcU

/* Whole CPUs have all switches and wake-ups as they are. */
static int add_for_cpus(struct record_opts *opts, struct evlist *evlist, bool in_memory)
{
	struct evsel *switches = switch_in__find_or_add(evlist, SWITCH_EVENT);

	if (!switches || !switch_in__find_or_add(evlist, WAKEUP_EVENT)) {
		switch_in__explain_privilege();
		return -EINVAL;
	}
	switch_in__size_rings(opts, switches, in_memory);
	return 0;
}

int switch_in__new(struct switch_in **result, const struct switch_in_opts *asked,
		   struct record_opts *opts, struct evlist *evlist)
{
	bool in_memory = asked->in_memory, has_mmap_pages = opts->mmap_pages != UINT_MAX;
	struct switch_in *switch_in;
	struct stat namespace;
	struct evsel *switches;

	if (!asked->mode && !asked->wakeups)
		return 0;
	if (!asked->mode && target__has_cpu(&opts->target))
		return add_for_cpus(opts, evlist, in_memory);
	switches = switch_in__configure(opts, evlist, in_memory);
	if (!switches)
		return -EINVAL;
	switch_in = calloc(1, sizeof(*switch_in));
	if (!switch_in)
		return -ENOMEM;
	*result = switch_in;
	switch_in->mode = asked->mode ?: SWITCH_IN__ANY;
	switch_in->opts = opts;
	switch_in->has_mmap_pages = has_mmap_pages;
	switch_in->switches = switches;
	switch_in->in_memory = in_memory;
	switch_in->sees_real_tids = stat("/proc/self/ns/pid", &namespace) ||
				    namespace.st_ino == FIRST_PID_NAMESPACE;
	idmap__init(&switch_in->members);
	if (!payload_format__init(&switch_in->format, switches)) {
		pr_err("--switch-in does not know this kernel's format of " SWITCH_EVENT "\n");
		return -EINVAL;
	}
	if (!asked->wakeups)
		return 0;

	/* Never the user's own, which keeps what it records. */
	switch_in->wakeups = evlist__add_every_hit(evlist, WAKEUP_EVENT);
	if (!switch_in->wakeups) {
		switch_in__explain_privilege();
		return -EINVAL;
	}
	switch_in->source.wakeup_config = switch_in->wakeups->core.attr.config;
	return wakeups__init(switch_in);
}

void switch_in__delete(struct switch_in *switch_in)
{
	if (!switch_in)
		return;
	switch_in->switches->evlist->toggled = NULL;
	source_events__close(&switch_in->source);
	idmap__free(&switch_in->members);
	free(switch_in->candidates);
	free(switch_in);
}

static void follow_toggle(void *arg)
{
	struct switch_in *switch_in = arg;

	source_events__set_enabled(&switch_in->source, !evsel__leader(switch_in->switches)->disabled);
}

static int connect_source_events(struct switch_in *switch_in, bool use_bpf)
{
	switch_in__fit_rings(switch_in, use_bpf);
	return source_events__connect(&switch_in->source, switch_in->switches, use_bpf);
}

static int open_source_events(struct switch_in *switch_in)
{
	enum switch_in_mode mode = switch_in->mode;
	int err = source_events__open(&switch_in->source, switch_in->switches);

	if (err)
		return err;
	err = connect_source_events(switch_in, mode != SWITCH_IN__PERF);
	if (!err || mode != SWITCH_IN__ANY)
		return err;
	err = connect_source_events(switch_in, false);
	if (!err)
		pr_warning("--switch-in cannot use BPF here, so perf filters all switches itself.\n");
	return err;
}

static int watch_rings(struct switch_in *switch_in)
{
	struct evlist *evlist = switch_in->switches->evlist;

	for (int i = 0; i < switch_in->source.nr_cpus; i++) {
		if (perf_evlist__add_pollfd(&evlist->core, switch_in->source.cpus[i].fd, NULL, POLLIN,
					    fdarray_flag__nonfilterable |
					    fdarray_flag__non_perf_event) < 0)
			return -ENOMEM;
	}
	return 0;
}

int switch_in__open(struct switch_in *switch_in)
{
	struct evlist *evlist;
	int err;

	if (!switch_in)
		return 0;
	evlist = switch_in->switches->evlist;
	err = open_source_events(switch_in) ?: watch_rings(switch_in);
	switch_in->candidates = calloc(switch_in->source.nr_cpus + 1, sizeof(*switch_in->candidates));
	err = err ?: switch_in->candidates ? 0 : -ENOMEM;

	if (err == -EOPNOTSUPP && switch_in->mode == SWITCH_IN__BPF)
		pr_err("--switch-in=bpf needs BPF and BTF in perf and in Linux 5.18 or later; -v says more.\n");
	else if (err == -EACCES)
		switch_in__explain_privilege();
	else if (err)
		pr_err("--switch-in cannot open its events: %s%s\n", strerror(-err),
		       err == -EMFILE ? "; raise ulimit -n" :
		       err == -EPERM ? "; raise ulimit -l, or lower -m" : "");
	if (err)
		return err;

	if (switch_in->wakeups)
		wakeups__add_first_members(switch_in);
	evlist->toggled = follow_toggle;
	evlist->toggled_arg = switch_in;
	/* Nothing tells us of the exec, but until then there are no markers. */
	source_events__set_enabled(&switch_in->source,
				evsel__leader(switch_in->switches)->core.attr.enable_on_exec);
	return 0;
}

int switch_in__reopen(struct switch_in *switch_in, int cpu)
{
	int err = switch_in ? source_events__reopen(&switch_in->source, switch_in->switches, cpu) : 0;

	if (switch_in && !err)
		follow_toggle(switch_in);
	return err;
}

int switch_in__nr_rings(const struct switch_in *switch_in)
{
	return switch_in ? switch_in->source.nr_cpus : 0;
}
