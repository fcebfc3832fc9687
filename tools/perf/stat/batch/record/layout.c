// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/cpumap.h>
#include <linux/string.h>
#include <perf/cpumap.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include "perf-sys.h"
#include "stat/batch/record/layout.h"
#include "stat/rows.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/pmu.h"
#include "util/pmus.h"
#include "util/target.h"

/* Asking for the type also loads the term, which perf_pmu__format_bits() does not. */
static bool has_rdpmc_term(struct perf_pmu *pmu)
{
	return perf_pmu__format_type(pmu, "rdpmc") == PERF_PMU_FORMAT_VALUE_CONFIG1;
}

/* Intel's "slots", which leads each group of top-down events. */
static bool is_topdown(const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_HARDWARE && (attr->config & 0xffff) == 0x400;
}

static bool is_on_all_cpus(const struct perf_pmu *pmu)
{
	struct perf_cpu_map *online = perf_cpu_map__new_online_cpus();
	bool is_on_all = online && perf_cpu_map__is_subset(pmu->cpus, online);

	perf_cpu_map__put(online);
	return is_on_all;
}

/*
 * A thread may migrate between looking up its counter and reading it, and dies if the new
 * CPU has no such counter. As for top-down, a read() resets it and leaves the page stale.
 */
static bool allows_user_read(struct perf_pmu *pmu, const struct perf_event_attr *attr)
{
	return pmu && pmu->is_core && perf_pmus__num_core_pmus() == 1 && is_on_all_cpus(pmu) &&
	       !is_topdown(attr);
}

/* @first is the index of the first event of its group, which may be this one. */
static void add_event(struct batch_ring *ring, struct evsel *evsel, u32 first)
{
	struct perfctl_event *leader = &ring->shared->events[first];
	struct perfctl_event *event = &ring->shared->events[ring->nr_events];
	struct perf_event_attr attr = evsel->core.attr;
	struct perf_pmu *pmu = evsel__find_pmu(evsel);
	bool user_read = allows_user_read(pmu, &attr);

	*event = (struct perfctl_event){ .user_read = event == leader };
	leader->group_size++;
	leader->user_read &= user_read;
	if (event == leader) {
		ring->events[first].group_word = ring->nr_words;
		ring->nr_words += PERFCTL_WORD_COUNTS;
	}
	ring->events[ring->nr_events++] = (struct ring_event){
		.group_word = ring->events[first].group_word, .count_word = ring->nr_words++,
		.cell = evsel__first_cell(evsel),
	};

	attr.size = sizeof(attr);
	attr.disabled = event == leader;
	attr.inherit = 0;
	attr.sample_type = 0;
	attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			   PERF_FORMAT_TOTAL_TIME_RUNNING;
	/* On arm64, each event has to ask for access from user space. */
	if (user_read && has_rdpmc_term(pmu))
		attr.config1 |= perf_pmu__format_bits(pmu, "rdpmc");
	BUILD_BUG_ON(sizeof(attr) > sizeof(event->attr));
	memcpy(event->attr, &attr, sizeof(attr));
	strlcpy(event->filter, evsel->filter ?: "", sizeof(event->filter));
}

/* Whether the event's group is all in software, and so is never multiplexed with others. */
static bool has_plain_software_group(struct evsel *evsel)
{
	struct evsel *leader = evsel__leader(evsel), *member;

	for_each_group_evsel(member, leader) {
		const struct perf_event_attr *attr = &member->core.attr;

		if (attr->pinned || attr->exclusive ||
		    (attr->type != PERF_TYPE_SOFTWARE && attr->type != PERF_TYPE_TRACEPOINT))
			return false;
	}
	return true;
}

enum pick {
	PICK__ALL,
	PICK__SOFTWARE,
	/* The other events, which keep the user's own groups. */
	PICK__OTHERS,
};

static void add_events(struct batch_ring *ring, struct evlist *evlist, enum pick pick)
{
	struct evsel *evsel, *last = NULL;
	u32 first = ring->nr_events;

	evlist__for_each_entry(evlist, evsel) {
		enum pick kind = has_plain_software_group(evsel) ? PICK__SOFTWARE : PICK__OTHERS;

		if (!evsel__has_counter(evsel) || (pick != PICK__ALL && pick != kind))
			continue;
		if (pick == PICK__OTHERS && last && evsel__leader(evsel) != evsel__leader(last))
			first = ring->nr_events;
		add_event(ring, evsel, first);
		last = evsel;
	}
}

/* The kernel accepts some groups that it can never schedule, so try the group on this thread. */
static bool runs_as_one_group(const struct batch_ring *ring)
{
	u64 words[PERFCTL_MAX_WORDS];
	int fds[PERFCTL_MAX_EVENTS];
	bool runs;
	u32 nr;

	for (nr = 0; nr < ring->nr_events; nr++) {
		fds[nr] = sys_perf_event_open((void *)ring->shared->events[nr].attr, 0, -1,
					      nr ? fds[0] : -1, PERF_FLAG_FD_CLOEXEC);
		if (fds[nr] < 0)
			break;
	}
	runs = nr && nr == ring->nr_events && !ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0) &&
	       read(fds[0], words, sizeof(words)) > 0 &&
	       words[PERFCTL_WORD_RUNNING] == words[PERFCTL_WORD_ENABLED];
	while (nr)
		close(fds[--nr]);
	return runs;
}

static const char *find_refusal(struct evlist *evlist, struct target *target)
{
	struct evsel *evsel;
	int nr = 0;

	if (!target__none(target))
		return "libperfctl counts the calling thread, so leave out -a, -C, -p and -t";
	evlist__for_each_entry(evlist, evsel) {
		nr += evsel__has_counter(evsel);
		if (evsel->filter && strlen(evsel->filter) >= PERFCTL_FILTER_SIZE)
			return "libperfctl takes a --filter of at most 1023 bytes";
	}
	return nr > PERFCTL_MAX_EVENTS ? "libperfctl takes at most 64 events" : NULL;
}

int batch_layout__choose(struct batch_shm *shm, struct evlist *evlist,
			 struct target *target, bool stored)
{
	struct batch_ring *ring = &shm->ring;
	struct evsel *evsel;

	shm->refusal = find_refusal(evlist, target);
	if (shm->refusal)
		return 0;
	ring->cells = calloc(evlist__nr_cells(evlist) + 1, sizeof(*ring->cells));
	if (!ring->cells)
		return -ENOMEM;
	evlist__for_each_entry(evlist, evsel)
		ring->cells[evsel__first_cell(evsel)] = STAT_CELL_UNREAD;

	/* With two kinds of core, one group would count only while the thread is on one kind. */
	add_events(ring, evlist, PICK__ALL);
	if (perf_pmus__num_core_pmus() > 1 || !runs_as_one_group(ring)) {
		ring->nr_events = 0;
		ring->nr_words = 0;
		add_events(ring, evlist, PICK__SOFTWARE);
		add_events(ring, evlist, PICK__OTHERS);
	}
	ring->nr_slots = (shm->size - sizeof(*ring->shared)) / perfctl_slot_size(ring->nr_words);
	if (shm->size - sizeof(*ring->shared) > BATCH_RING_LAP)
		ring->lap_slots = BATCH_RING_LAP / perfctl_slot_size(ring->nr_words);
	ring->shared->nr_events = ring->nr_events;
	ring->shared->nr_slots = ring->nr_slots;
	ring->shared->calibration_wanted = stored;
	ring->shared->probe_wanted = stored;
	return 0;
}
