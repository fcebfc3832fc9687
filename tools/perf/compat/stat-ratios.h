/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For each line, util/stat-shadow.c searches all events for the denominator of its built-in
 * ratio, so a row costs the square of its events. The events do not change, so a search can
 * start where the same one last stopped. See patches/6.12/compat-ratios.cocci.
 */
#ifndef __PERF_COMPAT_STAT_RATIOS_H
#define __PERF_COMPAT_STAT_RATIOS_H

#include "util/evlist.h"
#include "util/evsel.h"

#define STAT_RATIO_SLOTS 4096

/* The last event that was looked at for the denominator of @type. A collision only costs time. */
static inline const struct evsel **stat_ratio__place(const struct evsel *evsel, unsigned int type)
{
	static struct stat_ratio_search {
		const struct evsel	*evsel, *place;
		unsigned int		type;
	} searches[STAT_RATIO_SLOTS];
	struct stat_ratio_search *search =
		&searches[(evsel->core.idx + type * (STAT_RATIO_SLOTS / 8)) % STAT_RATIO_SLOTS];

	if (search->evsel != evsel || search->type != type)
		*search = (struct stat_ratio_search){ evsel, evlist__first(evsel->evlist), type };
	return &search->place;
}

/* Moves the search on. Returns NULL after the last event. */
static inline const struct evsel *stat_ratio__next(const struct evsel *evsel, unsigned int type)
{
	const struct evsel **place = stat_ratio__place(evsel, type);

	if (*place == evlist__last(evsel->evlist))
		return NULL;
	*place = list_next_entry(*place, core.node);
	return *place;
}

#define stat_ratio__for_each_candidate(evsel, type, pos) \
	for ((pos) = *stat_ratio__place(evsel, type); (pos); (pos) = stat_ratio__next(evsel, type))

#endif /* __PERF_COMPAT_STAT_RATIOS_H */
