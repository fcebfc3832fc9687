// SPDX-License-Identifier: GPL-2.0
/*
 * Opens perf record's events at start-up, with the clock that the queue needs.
 *
 * On EINVAL, evsel__open() gives up one feature after another, the newest first. It
 * gives up the clock before exclude_guest, and from then on fails and blames the
 * clock, whatever the kernel has refused.
 */
#include <errno.h>
#include <perf/evsel.h>
#include "snapshot/hooks.h"
#include "util/debug.h"
#include "util/evsel.h"
#include "util/pmu.h"

/* What evsel__open() changes as it gives up features. */
struct features {
	struct perf_event_attr		attr;
	struct perf_missing_features	missing;
};

static void restore(struct evsel *evsel, const struct features *features)
{
	perf_evsel__close_fd(&evsel->core);
	evsel->core.attr = features->attr;
	perf_missing_features = features->missing;
	if (evsel->pmu)
		evsel->pmu->missing_features.exclude_guest = false;
}

/* The event opened once it had CLOCK_MONOTONIC in place of the user's clock. */
static bool clock_is_refused(void)
{
	return perf_missing_features.clockid_wrong && !perf_missing_features.clockid;
}

static int open_event(struct evsel *evsel)
{
	return evsel__open(evsel, evsel->core.cpus, evsel->core.threads);
}

static int open_with_clock(struct evsel *evsel)
{
	const struct features asked = { evsel->core.attr, perf_missing_features };
	int err = open_event(evsel);

	if (!err || !perf_missing_features.clockid_wrong)
		return err;

	/* IBS and some ARM PMUs cannot leave out guests. perf asks for that by default. */
	if (!clock_is_refused() && asked.attr.exclude_guest && !evsel->exclude_GH) {
		restore(evsel, &asked);
		evsel->core.attr.exclude_guest = 0;
		err = open_event(evsel);
		if (!err)
			return 0;
	}

	if (clock_is_refused())
		pr_err("The kernel cannot stamp %s with that --clockid, which it cannot read in an NMI; use monotonic or monotonic_raw\n",
		       evsel__name(evsel));
	else
		restore(evsel, &asked);
	errno = -err;
	return err;
}

int snapshot_recorder__open_event(const struct snapshot_recorder *recorder, struct evsel *evsel)
{
	return recorder ? open_with_clock(evsel) : open_event(evsel);
}
