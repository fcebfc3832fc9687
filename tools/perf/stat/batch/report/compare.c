// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <math.h>
#include <string.h>
#include "stat/batch/report/column.h"
#include "stat/batch/report/compare.h"

static bool is_over_threshold(const struct batch_diff *diff, const struct comparison *it)
{
	return diff->opts->threshold >= 0 && it->change.value > diff->opts->threshold;
}

static const char *cannot_judge(struct batch_diff *diff, const struct comparison *it)
{
	diff->nr_unjudged++;
	diff->nr_missing += it->nr[OLD] && !it->nr[NEW];
	if (!it->nr[NEW])
		return it->nr[OLD] ? "only in old" : "no values";
	if (!it->nr[OLD])
		return "only in new";
	diff->nr_unmeasured += it->has_gaps;
	/* A label that is rare in both files passes, as long as it looks no more costly. */
	diff->nr_too_few += is_over_threshold(diff, it) ||
			    it->nr[OLD] >= 2 * statistic__values_needed(diff->opts->statistic);
	return "too few batches";
}

static const char *judge(struct batch_diff *diff, const struct comparison *it)
{
	if (!it->nr[OLD] || !it->nr[NEW] || !it->change.known)
		return cannot_judge(diff, it);
	diff->nr_judged++;
	if (it->change.low > 0 && is_over_threshold(diff, it)) {
		diff->nr_regressed++;
		return "regression";
	}
	if (diff->opts->threshold >= 0 && it->has_gaps) {
		diff->nr_unmeasured++;
		return "too many unmeasured";
	}
	if (is_over_threshold(diff, it)) {
		diff->nr_unclear++;
		return "unclear";
	}
	return it->change.low > 0 ? "higher" : it->change.high < 0 ? "lower" : "same";
}

/* A lost batch has no label, so it counts against every line. */
static double nr_lost(const struct batch_input *side)
{
	const u64 *nr = side->reader.losses.nr;

	if (nr[BATCH_LOSS__OTHER_VERSION])
		return INFINITY;
	return (double)nr[BATCH_LOSS__FULL] + (double)nr[BATCH_LOSS__NO_EVENTS] +
	       (double)nr[BATCH_LOSS__LABEL] + (double)nr[BATCH_LOSS__HALF_WRITTEN] +
	       (double)nr[BATCH_LOSS__DAMAGED];
}

static bool has_gaps(const struct batch_input *side, const struct batch_group *group, size_t column)
{
	u64 nr_counted = group->series[column].nr_counted;
	u64 nr_open = group->nr_incomplete + side->reader.losses.nr[BATCH_LOSS__NEVER_ENDED];

	/* Each thread may leave one batch open at its end. Any more were abandoned. */
	nr_open -= min_t(u64, nr_open, hashmap__size(&side->dataset.tids));
	return nr_lost(side) + (double)(nr_open + group->nr - nr_counted) >
	       MAX_UNMEASURED * (double)nr_counted;
}

/* Puts the line's values into the side's scratch, and notes any gaps. Returns their number. */
static size_t load_values(const struct batch_input *side, struct comparison *it,
			  unsigned int divisors)
{
	const struct batch_group *group = batch_dataset__find(&side->dataset, it->group->label);
	size_t column = batch_input__find_column(side, it->column);

	if (!group || column == side->dataset.nr_columns)
		return 0;
	it->has_gaps |= has_gaps(side, group, column);
	return batch_dataset__values(&side->dataset, group, column, divisors);
}

static void estimate(const struct batch_diff *diff, struct comparison *it, unsigned int divisors,
		     size_t *nr, struct estimate *estimates)
{
	for (int side = OLD; side < NR_SIDES; side++)
		nr[side] = load_values(&diff->sides[side], it, divisors);
	for (int side = OLD; side < NR_SIDES; side++)
		estimates[side] = values__estimate(diff->sides[side].dataset.scratch, nr[side],
						   diff->opts->statistic, min(nr[OLD], nr[NEW]));
}

struct comparison batch_diff__compare(struct batch_diff *diff, const struct batch_group *group,
				      const struct batch_column *column)
{
	unsigned int divisors = diff->opts->per_item ? PER_ITEM : PER_BATCH;
	struct comparison it = { .group = group, .column = column };

	estimate(diff, &it, divisors, it.nr, it.estimates);
	if (batch_column__is_time(column)) {
		struct estimate normalized[NR_SIDES];
		size_t nr[NR_SIDES];

		estimate(diff, &it, divisors | PER_PROBE_NS, nr, normalized);
		it.change = estimates__time_change(it.estimates, normalized,
						   !strncmp(column->name, "task-clock", 10));
	} else {
		it.change = estimates__change(it.estimates);
	}
	it.verdict = judge(diff, &it);
	return it;
}
