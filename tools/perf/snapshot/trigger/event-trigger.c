// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include "common/compat.h"
#include "snapshot/trigger/event-trigger.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mmap.h"
#include "util/record.h"

static void configure(struct evsel *evsel, const struct record_opts *opts, bool on_exec)
{
	struct perf_event_attr *attr = &evsel->core.attr;

	/* Without PERIOD, a tracepoint that counts nanoseconds would give a sample for each. */
	attr->sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD;
	attr->sample_period = 1;
	attr->wakeup_events = 1;
	attr->read_format = PERF_FORMAT_LOST;
	attr->inherit = !opts->no_inherit;
	/* It is enabled once its filter is set. */
	attr->disabled = 1;
	attr->enable_on_exec = on_exec;
	evsel->ignore_missing_thread = opts->ignore_missing_thread;
}

static void pause_ring(const struct perf_mmap *ring, bool paused)
{
	if (ring && ring->base)
		ioctl(ring->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, (unsigned long)paused);
}

static void on_late_ring(struct reopener *reopener, struct perf_mmap *ring)
{
	pause_ring(ring, container_of(reopener, struct event_trigger, reopener)->is_muted);
}

int event_trigger__open(struct event_trigger *trigger, const struct event_opt *event,
			struct record_opts *opts, pid_t workload)
{
	struct evlist *evlist = event->evlist;
	struct target *target = &opts->target;
	bool on_exec = target__none(target);
	struct evsel *evsel;
	int err = evlist__create_maps(evlist, target) < 0 ? -ESRCH : 0;

	if (!err && on_exec)
		perf_thread_map__set_pid(evlist__core(evlist)->threads, 0, workload);
	evlist__for_each_entry(evlist, evsel)
		configure(evsel, opts, on_exec && !target->initial_delay);

	if (!err && (evlist__open(evlist) < 0 || evlist__do_mmap(evlist, 1) < 0))
		err = -errno;
	trigger->reopener.mapped = on_late_ring;
	err = err ?: reopener__init(&trigger->reopener, evlist);
	if (err) {
		pr_err("--snapshot-on-event cannot open %s: %s\n",
		       evsel__name(evlist__first(evlist)), strerror(-err));
		return err;
	}
	if (evlist__apply_filters(evlist, &evsel, target)) {
		pr_err("The kernel refuses the filter \"%s\" for %s; 'perf list --details' or the event's format file has its fields\n",
		       evsel->filter, evsel__name(evsel));
		return -EINVAL;
	}
	if (!on_exec && !target->initial_delay)
		evlist__enable(evlist);
	trigger->own_pid = event->exclude_perf ? getpid() : 0;
	trigger->evlist = evlist;
	return 0;
}

/* Indexes the evlist's rings, and then by CPU those of late CPUs. Most of the latter are NULL. */
static struct perf_mmap *ring_at(const struct event_trigger *trigger, int index)
{
	int nr_first = evlist__core(trigger->evlist)->nr_mmaps;

	return index < nr_first ? &evlist__mmap(trigger->evlist)[index].core :
				  reopener__late_ring(&trigger->reopener, index - nr_first);
}

static int nr_rings(const struct event_trigger *trigger)
{
	return evlist__core(trigger->evlist)->nr_mmaps + trigger->reopener.nr_cpus;
}

static bool is_own(const struct event_trigger *trigger, const union perf_event *sample)
{
	const u32 *pid = (const void *)sample->sample.array;

	return trigger->own_pid && *pid == trigger->own_pid;
}

static void read_ring(struct event_trigger *trigger, struct perf_mmap *ring)
{
	/* Read at most one ring's worth, however fast they come. */
	size_t left = page_size / sizeof(struct perf_event_header);
	const union perf_event *event;

	if (!ring || perf_mmap__read_init(ring) < 0)
		return;
	while (left-- && (event = perf_mmap__read_event(ring))) {
		if (event->header.type == PERF_RECORD_SAMPLE)
			trigger->nr_samples += !is_own(trigger, event);
		else if (event->header.type == PERF_RECORD_LOST)
			trigger->nr_lost += event->lost.lost;
	}
	perf_mmap__consume(ring);
	perf_mmap__read_done(ring);
}

bool event_trigger__read(struct event_trigger *trigger)
{
	u64 before = trigger->nr_samples;

	for (int i = 0; i < nr_rings(trigger); i++)
		read_ring(trigger, ring_at(trigger, i));
	return trigger->nr_samples != before;
}

/* The kernel counts what it cannot write to a paused ring as lost. */
void event_trigger__mute(struct event_trigger *trigger, bool muted)
{
	trigger->is_muted = muted;
	for (int i = 0; i < nr_rings(trigger); i++)
		pause_ring(ring_at(trigger, i), muted);
}

u64 event_trigger__nr_hits(const struct event_trigger *trigger)
{
	/* A LOST record comes only with the next sample. */
	u64 lost = reopener__nr_lost(&trigger->reopener);

	return trigger->nr_samples + max(lost, trigger->nr_lost);
}
