// SPDX-License-Identifier: GPL-2.0
/* Sets up the file's events, the source events and the picker, and takes them down. */
#include <errno.h>
#include <perf/threadmap.h>
#include <poll.h>
#include <sys/stat.h>
#include <traceevent/event-parse.h>
#include "common/compat.h"
#include "common/hash.h"
#include "common/tracepoint.h"
#include "sched/events.h"
#include "sched/switch-in/internal.h"
#include "sched/switch-in/members.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/record.h"

/* The inode number of the initial PID namespace. */
#define FIRST_PID_NAMESPACE 0xeffffffcU

/* --wakeups for whole CPUs. The plain tracepoints have every switch and wake-up there. */
static int add_for_cpus(struct record_opts *opts, struct evlist *evlist, bool in_memory)
{
	struct evsel *switches = switch_in__find_or_add(evlist, SWITCH_EVENT);

	if (!switches || !switch_in__find_or_add(evlist, WAKEUP_EVENT))
		return switch_in__explain_privilege();
	switch_in__size_rings(opts, switches, in_memory);
	return 0;
}

static struct payload_field find_field(void *evsel, const char *name)
{
	struct tep_format_field *field = tep_find_any_field(evsel__tp_format(evsel), name);

	return (struct payload_field){ field ? field->offset : 0, field ? field->size : 0 };
}

static int add_wakeups(struct switch_in *switch_in, struct evlist *evlist)
{
	struct picker *picker = &switch_in->picker;

	/* Always a new event, so that a sched_waking of the user's keeps what it records. */
	switch_in->wakeups = evlist__add_every_hit(evlist, WAKEUP_EVENT);
	if (!switch_in->wakeups)
		return switch_in__explain_privilege();
	switch_in->source.wakeup_config = switch_in->wakeups->core.attr.config;
	/* The snapshot queue would keep a waker's name until an exit that it never sees. */
	picker->names_wakers = picker->sees_real_tids && !switch_in->in_memory;
	picker->woken_pid_at = find_field(switch_in->wakeups, "pid").offset;
	if (!picker->woken_pid_at) {
		pr_err("--wakeups does not know this kernel's format of " WAKEUP_EVENT "\n");
		return -EINVAL;
	}
	/* The event's own samples would be the wake-ups by the target. The filter drops them. */
	return evsel__set_filter(switch_in->wakeups, "pid < 0");
}

static int init_picker(struct switch_in *switch_in)
{
	struct picker *picker = &switch_in->picker;
	struct evsel *switches = switch_in->switches;
	struct stat namespace;

	picker->source = &switch_in->source;
	picker->sees_real_tids = stat("/proc/self/ns/pid", &namespace) ||
				 namespace.st_ino == FIRST_PID_NAMESPACE;
	idmap__init(&picker->members);
	if (payload_format__init(&picker->format, switches->core.attr.config, find_field, switches))
		return 0;
	pr_err("--switch-in does not know this kernel's format of " SWITCH_EVENT "\n");
	return -EINVAL;
}

static void switch_in__delete(struct record_source *records)
{
	struct switch_in *switch_in = container_of(records, struct switch_in, records);

	toggle_watch__stop(&switch_in->toggles);
	source_events__close(&switch_in->source);
	idmap__free(&switch_in->picker.members);
	free(switch_in->picker.rings);
	free(switch_in);
}

static void follow_toggle(void *arg)
{
	struct switch_in *switch_in = arg;

	source_events__set_enabled(&switch_in->source,
				   !evsel__leader(switch_in->switches)->disabled);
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
		if (perf_evlist__add_pollfd(evlist__core(evlist), switch_in->source.cpus[i].fd,
					    NULL, POLLIN, fdarray_flag__nonfilterable |
					    fdarray_flag__non_perf_event) < 0)
			return -ENOMEM;
	}
	return 0;
}

/* The threads that perf attaches to may be asleep already, so no marker has named them. */
static int start_picker(struct picker *picker, struct perf_thread_map *threads)
{
	bool needs_members = picker->source->wakeup_config && picker->sees_real_tids;

	for (int i = 0; needs_members && i < perf_thread_map__nr(threads); i++)
		members__note(&picker->members, perf_thread_map__pid(threads, i), MEMBER__SEEN, 0);
	picker->rings = calloc(picker->source->nr_cpus, sizeof(*picker->rings));
	return picker->rings ? 0 : -ENOMEM;
}

static int switch_in__open(struct record_source *records)
{
	struct switch_in *switch_in = container_of(records, struct switch_in, records);
	struct evlist *evlist = switch_in->switches->evlist;
	int err;

	/* perf may go on without an event that it could not open. */
	if (!evlist || (switch_in->wakeups && !switch_in->wakeups->evlist))
		return switch_in__explain_privilege();
	err = open_source_events(switch_in) ?: watch_rings(switch_in) ?:
	      start_picker(&switch_in->picker, switch_in->switches->core.threads);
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

	records->nr_rings = switch_in->source.nr_cpus;
	records->memory = records->nr_rings * switch_in->source.ring_size;
	toggle_watch__start(&switch_in->toggles, evlist, follow_toggle, switch_in);
	/* perf is not told of a workload's exec, so start now. No switch is picked before it. */
	source_events__set_enabled(&switch_in->source,
				   evsel__leader(switch_in->switches)->core.attr.enable_on_exec);
	return 0;
}

static int switch_in__reopen(struct record_source *records, int cpu)
{
	struct switch_in *switch_in = container_of(records, struct switch_in, records);
	int err = source_events__reopen(&switch_in->source, switch_in->switches, cpu);

	if (!err)
		follow_toggle(switch_in);
	return err;
}

static const struct record_source_ops ops = {
	.open = switch_in__open, .drain = switch_in__drain, .reopen = switch_in__reopen,
	.delete = switch_in__delete,
};

int switch_in__new(struct record_source **source, const struct switch_in_opts *asked,
		   struct record_opts *opts, struct evlist *evlist)
{
	struct switch_in *switch_in;
	struct evsel *switches;

	if (!switch_in_opts__are_given(asked))
		return 0;
	if (!asked->mode && target__has_cpu(&opts->target))
		return add_for_cpus(opts, evlist, asked->in_memory);
	switches = switch_in__configure(opts, evlist);
	if (!switches)
		return -EINVAL;
	switch_in = malloc(sizeof(*switch_in));
	if (!switch_in)
		return -ENOMEM;
	*switch_in = (struct switch_in){
		.records.ops = &ops,
		.mode = asked->mode ?: SWITCH_IN__ANY, .opts = opts, .switches = switches,
		.has_mmap_pages = opts->mmap_pages != UINT_MAX, .in_memory = asked->in_memory,
	};
	*source = &switch_in->records;
	switch_in__size_rings(opts, switches, asked->in_memory);
	return init_picker(switch_in) ?: asked->wakeups ? add_wakeups(switch_in, evlist) : 0;
}
