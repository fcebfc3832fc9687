// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <math.h>
#include "stat/batch/report/verdict.h"

double batch_input__nr_lost(const struct batch_input *input)
{
	const u64 *nr = input->reader.losses.nr;

	if (nr[BATCH_LOSS__OTHER_VERSION])
		return INFINITY;
	return (double)nr[BATCH_LOSS__FULL] + (double)nr[BATCH_LOSS__NO_EVENTS] +
	       (double)nr[BATCH_LOSS__LABEL] + (double)nr[BATCH_LOSS__HALF_WRITTEN] +
	       (double)nr[BATCH_LOSS__DAMAGED];
}

double batch_input__nr_uncounted(const struct batch_input *input, const struct batch_group *group,
				 size_t column)
{
	u64 nr_open = group->nr_incomplete + input->reader.losses.nr[BATCH_LOSS__NEVER_ENDED];

	/* Each thread may leave one batch open at its end. Any more were abandoned. */
	nr_open -= min_t(u64, nr_open, hashmap__size(&input->dataset.tids));
	return (double)(nr_open + group->nr - group->series[column].nr_counted);
}

static bool is_over_threshold(const struct verdicts *verdicts, const struct comparison *it)
{
	return verdicts->opts->threshold >= 0 && it->change.value > verdicts->opts->threshold;
}

static const char *cannot_judge(struct verdicts *verdicts, const struct comparison *it)
{
	/* Several runs show that a label comes and goes. Then it may be scarce by chance. */
	bool is_expected = verdicts->is_single || it->was_common;

	verdicts->nr_unjudged++;
	verdicts->nr_missing += is_expected && it->nr[OLD] && !it->nr[NEW];
	if (!it->nr[NEW])
		return it->nr[OLD] ? "only in old" : "no values";
	if (!it->nr[OLD])
		return "only in new";
	verdicts->nr_unmeasured += it->has_gaps;
	/* A label that is rare on both sides passes, as long as it looks no more costly. */
	verdicts->nr_too_few += it->was_common || (is_expected && is_over_threshold(verdicts, it));
	return verdicts->is_single ? "too few batches" : "too few runs";
}

const char *verdicts__judge(struct verdicts *verdicts, const struct comparison *it)
{
	if (!it->nr[OLD] || !it->nr[NEW] || !it->change.known)
		return cannot_judge(verdicts, it);
	verdicts->nr_judged++;
	verdicts->nr_with_leeway += it->has_leeway;
	if (it->change.low > 0 && is_over_threshold(verdicts, it)) {
		verdicts->nr_regressed++;
		return "regression";
	}
	if (verdicts->opts->threshold >= 0 && it->has_gaps) {
		verdicts->nr_unmeasured++;
		return "too many unmeasured";
	}
	if (is_over_threshold(verdicts, it)) {
		verdicts->nr_unclear++;
		verdicts->nr_need_runs += it->looks_higher;
		return it->looks_higher ? "needs more runs" : "unclear";
	}
	return it->change.low > 0 ? "higher" : it->change.high < 0 ? "lower" : "same";
}

static void say_what_is_needed(const struct verdicts *verdicts, const char *who_needs)
{
	const struct diff_opts *opts = verdicts->opts;
	const char *kind = opts->per_item ? " with items" : "";

	if (verdicts->is_single)
		batch__complain("%s %zu complete batches%s in each file", who_needs,
				statistic__values_needed(opts->statistic), kind);
	else
		batch__complain("%s 2 runs of each side with counted batches%s, %s", who_needs,
				kind, "and half of the new runs if all old ones have them");
}

/* Returns false, and prints why, if there is too little data to pass the threshold. */
static bool has_enough_data(const struct verdicts *verdicts)
{
	if (verdicts->nr_missing)
		batch__complain("the new side lacks labels or events of the old; see -l and -e");
	if (verdicts->nr_too_few)
		say_what_is_needed(verdicts, "to pass, a label needs");
	if (verdicts->nr_unmeasured)
		batch__complain("to pass, at most %g%% of a label's batches may be %s",
				MAX_UNMEASURED * 100, "lost, abandoned or not counted");
	if (verdicts->nr_need_runs)
		batch__complain("the new run is over the threshold, but that may be chance");
	return !verdicts->nr_missing && !verdicts->nr_too_few && !verdicts->nr_unmeasured &&
	       !verdicts->nr_need_runs;
}

enum diff_status verdicts__status(const struct verdicts *verdicts)
{
	double threshold = verdicts->opts->threshold;

	if (!verdicts->nr_judged) {
		batch__complain("nothing could be compared");
		say_what_is_needed(verdicts, "some label needs at least");
		return DIFF__FAILED;
	}
	if (verdicts->nr_with_leeway)
		batch__complain("one run of each cannot show a change of under %g%% in %s",
				RUN_LEEWAY * 100,
				"a time or a noisy count; 'perf batch compare' can");
	if (threshold < 0)
		return DIFF__PASSED;
	if (verdicts->nr_unjudged || verdicts->nr_unclear)
		batch__complain("%u of %u lines could not be held to the threshold",
				verdicts->nr_unjudged + verdicts->nr_unclear,
				verdicts->nr_judged + verdicts->nr_unjudged);
	if (verdicts->nr_regressed) {
		batch__complain("%u regression%s of more than %g%%", verdicts->nr_regressed,
				verdicts->nr_regressed == 1 ? "" : "s", threshold * 100);
		return DIFF__REGRESSED;
	}
	return has_enough_data(verdicts) ? DIFF__PASSED : DIFF__FAILED;
}
