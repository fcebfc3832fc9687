// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include "snapshot/explain/slots.h"
#include "snapshot/explain/verdict.h"

/* On a large machine, a change is also at least this share of all that runs in a second. */
#define MIN_SHARE	0.004
/* A narrower subject with this share of a rise stands for it. */
#define NEARLY_ALL	0.9
/* A function with this share of the first culprit's rise is worth showing. */
#define GOOD_PART	0.1
/* In seconds. A change that is so far from the trigger counts half as much as one at it. */
#define HALF_DISTANCE	2.0

/* The scheduler moves time between a service's processes, so one of them must change by more. */
static const struct least_change least_changes[NR_SUBJECT_KINDS] = {
	[SUBJECT__PROGRAM]	= { .cpus = 0.15, .factor = 1.25, .seconds = 0.1 },
	[SUBJECT__PROCESS]	= { .cpus = 0.3,  .factor = 2,    .seconds = 0.2 },
	[SUBJECT__FUNCTION]	= { .cpus = 0.15, .factor = 1.5,  .seconds = 0.1 },
	[SUBJECT__CGROUP]	= { .cpus = 0.3,  .factor = 1.25, .seconds = 0.2 },
};

/* What is known of a subject while the verdict is being reached. */
struct tally {
	/* In seconds: the sum of its samples' spans, and of their squares. */
	double	total, squares;
	/* Its busy CPUs in each slot, or NULL if it ran too little to have changed. */
	float	*busy;
	/* For a process: it was gone well before the end. For a program: how many were. */
	u32	nr_gone;
	/* For a program: the subject to blame, plus one. */
	u32	blamed;
	/* For name_culprit(). */
	double	part;
};

struct inquiry {
	const struct usage	*usage;
	struct verdict		*verdict;
	struct tally		*tallies;
	struct slots		slots;
	struct series		series;
	/* The change that has been chosen. */
	struct stretch		stretch;
};

static double seconds(u64 ns)
{
	return (double)ns / NSEC_PER_SEC;
}

static struct least_change least_change(const struct inquiry *inquiry, u32 subject)
{
	struct least_change least = least_changes[inquiry->usage->subjects[subject].kind];

	least.cpus = fmax(least.cpus, MIN_SHARE * inquiry->slots.busy);
	least.seconds = fmax(least.seconds, MIN_SHARE * inquiry->slots.busy);
	return least;
}

static void add_totals(struct inquiry *inquiry)
{
	for (size_t i = 0; i < inquiry->usage->nr_samples; i++) {
		const struct usage_sample *sample = &inquiry->usage->samples[i];
		double span = seconds(sample->span);

		for (int kind = 0; kind < NR_SUBJECT_KINDS; kind++) {
			inquiry->tallies[sample->of[kind]].total += span;
			inquiry->tallies[sample->of[kind]].squares += span * span;
		}
	}
}

static bool fill_slots(struct inquiry *inquiry)
{
	const struct usage *usage = inquiry->usage;

	for (u32 i = 0; i < usage->nr_subjects; i++) {
		struct tally *tally = &inquiry->tallies[i];

		if (tally->total < least_change(inquiry, i).seconds)
			continue;
		tally->busy = calloc(inquiry->slots.nr, sizeof(*tally->busy));
		if (!tally->busy)
			return false;
	}
	for (size_t i = 0; i < usage->nr_samples; i++) {
		const struct usage_sample *sample = &usage->samples[i];
		int slot = slots__find(&inquiry->slots, sample->time);
		float share = (float)sample->span / (float)inquiry->slots.step;

		for (int kind = 0; slot != NO_SLOT && kind < NR_SUBJECT_KINDS; kind++) {
			if (inquiry->tallies[sample->of[kind]].busy)
				inquiry->tallies[sample->of[kind]].busy[slot] += share;
		}
	}
	return true;
}

static void count_gone(struct inquiry *inquiry)
{
	int nr = inquiry->slots.nr;

	for (u32 i = 0; i < inquiry->usage->nr_subjects; i++) {
		const struct subject *subject = &inquiry->usage->subjects[i];
		struct tally *tally = &inquiry->tallies[i];

		if (subject->kind != SUBJECT__PROCESS || !tally->busy)
			continue;
		tally->nr_gone = 1;
		for (int slot = nr - nr / MIN_SLOTS; slot < nr; slot++)
			tally->nr_gone &= !(tally->busy[slot] > 0);
		inquiry->tallies[subject->program].nr_gone += tally->nr_gone;
	}
}

/* Returns false for a subject that cannot have changed in that direction. */
static bool load(struct inquiry *inquiry, u32 index, enum direction direction)
{
	const struct subject *subject = &inquiry->usage->subjects[index];
	const struct tally *tally = &inquiry->tallies[index];

	if (!tally->busy || (direction == FALLS && subject->kind != SUBJECT__PROGRAM))
		return false;
	/* Where a program's processes take turns, it is no news that one of them has begun. */
	if (subject->kind == SUBJECT__PROCESS &&
	    inquiry->tallies[subject->program].nr_gone > tally->nr_gone)
		return false;
	inquiry->series.direction = direction;
	inquiry->series.quantum = tally->squares / tally->total;
	series__load(&inquiry->series, tally->busy);
	return true;
}

static u64 start_of(const struct inquiry *inquiry, struct stretch stretch)
{
	return inquiry->slots.starts[stretch.from];
}

static u64 end_of(const struct inquiry *inquiry, struct stretch stretch)
{
	if (stretch.to == inquiry->slots.nr)
		return inquiry->usage->end;
	return inquiry->slots.starts[stretch.to - 1] + inquiry->slots.step;
}

/* 1 for a stretch that includes the trigger. One that begins after it may be a mere effect. */
static double closeness(const struct inquiry *inquiry, struct stretch stretch)
{
	u64 from = start_of(inquiry, stretch), to = end_of(inquiry, stretch);
	u64 trigger = inquiry->usage->trigger;
	u64 distance = !trigger ? 0 : to < trigger ? trigger - to :
		       from > trigger ? 4 * (from - trigger) : 0;

	return 1 / (1 + seconds(distance) / HALF_DISTANCE);
}

struct change {
	u32		subject;
	struct stretch	stretch;
	/* In busy CPUs; and how much it matters, or 0 for no change. */
	double		size, score;
};

static struct change change_of(struct inquiry *inquiry, u32 subject, enum direction direction)
{
	struct least_change least = least_change(inquiry, subject);
	struct change change = { .subject = subject };

	if (!load(inquiry, subject, direction))
		return change;
	/* Of new work that comes in bursts, one burst may fit best and yet be no change. */
	for (int to_end = 0; to_end <= 1 && change.size == 0; to_end++) {
		change.stretch = series__find_stretch(&inquiry->series, to_end);
		change.size = series__change(&inquiry->series, change.stretch, &least);
	}
	change.score = change.size * sqrt(change.stretch.to - change.stretch.from) *
		       closeness(inquiry, change.stretch);
	return change;
}

/* Chooses the change that matters most, of any subject. Returns false if there is none. */
static bool choose_stretch(struct inquiry *inquiry, enum direction direction)
{
	struct change best = { .stretch = { 0, inquiry->slots.nr } };

	for (u32 i = 0; i < inquiry->usage->nr_subjects; i++) {
		struct change change = change_of(inquiry, i, direction);

		if (change.score > best.score)
			best = change;
	}
	inquiry->stretch = best.stretch;
	return best.score > 0;
}

static void find_other_change(struct inquiry *inquiry)
{
	double best = 0;

	for (u32 i = 0; i < inquiry->usage->nr_subjects; i++) {
		struct change change;

		if (inquiry->usage->subjects[i].kind != SUBJECT__PROGRAM ||
		    inquiry->tallies[i].blamed)
			continue;
		change = change_of(inquiry, i, RISES);
		if (change.score > best)
			inquiry->verdict->other = (struct other_change){
				i, start_of(inquiry, change.stretch), change.size,
			};
		best = fmax(best, change.score);
	}
}

/* What @sample adds to the busy CPUs of its subjects. */
static struct level level_of(const struct inquiry *inquiry, const struct usage_sample *sample)
{
	int slot = slots__find(&inquiry->slots, sample->time);
	double share = sample->span / (double)inquiry->slots.step;
	struct stretch stretch = inquiry->stretch;

	if (slot == NO_SLOT || slot >= stretch.to)
		return (struct level){};
	if (slot < stretch.from)
		return (struct level){ .before = share / stretch.from };
	return (struct level){ .after = share / (stretch.to - stretch.from) };
}

static void add_levels(struct inquiry *inquiry)
{
	struct verdict *verdict = inquiry->verdict;

	for (size_t i = 0; i < inquiry->usage->nr_samples; i++) {
		const struct usage_sample *sample = &inquiry->usage->samples[i];
		struct level part = level_of(inquiry, sample);

		for (int kind = 0; kind < NR_SUBJECT_KINDS; kind++) {
			verdict->levels[sample->of[kind]].before += part.before;
			verdict->levels[sample->of[kind]].after += part.after;
		}
		verdict->all.before += part.before;
		verdict->all.after += part.after;
	}
}

static void mark_changes(struct inquiry *inquiry)
{
	for (u32 i = 0; i < inquiry->usage->nr_subjects; i++) {
		struct least_change least = least_change(inquiry, i);
		struct level *level = &inquiry->verdict->levels[i];

		level->rose = inquiry->verdict->finding == FINDING__RISE &&
			      load(inquiry, i, RISES) &&
			      series__change(&inquiry->series, inquiry->stretch, &least) > 0;
		/* To have fallen is no accusation, so the size is enough. */
		level->fell = -level__rise(level) >= least.cpus &&
			      level->before >= level->after * least.factor;
	}
}

static double rise_of(const struct inquiry *inquiry, u32 subject)
{
	return level__rise(&inquiry->verdict->levels[subject]);
}

/* Keeps the culprits in order, and drops the least if there are too many. */
static void add_culprit(struct inquiry *inquiry, u32 subject)
{
	struct verdict *verdict = inquiry->verdict;
	double rise = rise_of(inquiry, subject);
	int at = verdict->nr_culprits;

	verdict->nr_culprits += at < MAX_CULPRITS;
	for (; at && rise_of(inquiry, verdict->culprits[at - 1].subject) < rise; at--) {
		if (at < MAX_CULPRITS)
			verdict->culprits[at] = verdict->culprits[at - 1];
	}
	if (at < MAX_CULPRITS)
		verdict->culprits[at] = (struct culprit){ .subject = subject };
}

/* Each program is a culprit at most once: as a whole, or by one process or function. */
static double blame_programs(struct inquiry *inquiry)
{
	const struct usage *usage = inquiry->usage;
	double explained = 0;

	for (enum subject_kind kind = SUBJECT__PROGRAM; kind <= SUBJECT__FUNCTION; kind++) {
		for (u32 i = 0; i < usage->nr_subjects; i++) {
			u32 *blamed;

			if (usage->subjects[i].kind != kind || !inquiry->verdict->levels[i].rose)
				continue;
			blamed = &inquiry->tallies[usage->subjects[i].program].blamed;
			if (!*blamed || rise_of(inquiry, i) > rise_of(inquiry, *blamed - 1) *
			    (usage->subjects[*blamed - 1].kind == kind ? 1 : NEARLY_ALL))
				*blamed = i + 1;
		}
	}
	for (u32 i = 0; i < usage->nr_subjects; i++) {
		if (!inquiry->tallies[i].blamed)
			continue;
		add_culprit(inquiry, inquiry->tallies[i].blamed - 1);
		explained += rise_of(inquiry, inquiry->tallies[i].blamed - 1);
	}
	return explained;
}

/* A cgroup is a culprit itself if its rise is spread over many programs. */
static void blame_cgroups(struct inquiry *inquiry, double explained)
{
	for (u32 i = 0; i < inquiry->usage->nr_subjects; i++) {
		if (inquiry->usage->subjects[i].kind == SUBJECT__CGROUP &&
		    inquiry->verdict->levels[i].rose && rise_of(inquiry, i) > 3 * explained)
			add_culprit(inquiry, i);
	}
}

/* Sets each subject's part in the rise of @whole. The rest get minus infinity. */
static void share_out(struct inquiry *inquiry, u32 whole)
{
	const struct usage *usage = inquiry->usage;

	for (u32 i = 0; i < usage->nr_subjects; i++)
		inquiry->tallies[i].part = -INFINITY;
	for (size_t i = 0; i < usage->nr_samples; i++) {
		const struct usage_sample *sample = &usage->samples[i];
		struct level level;

		if (sample->of[usage->subjects[whole].kind] != whole)
			continue;
		level = level_of(inquiry, sample);
		for (int kind = 0; kind < NR_SUBJECT_KINDS; kind++) {
			double *part = &inquiry->tallies[sample->of[kind]].part;

			*part = (isinf(*part) ? 0 : *part) + level__rise(&level);
		}
	}
}

static void pick_largest_parts(const struct inquiry *inquiry, struct culprit *culprit)
{
	double largest[NR_SUBJECT_KINDS] = {};

	for (u32 i = 0; i < inquiry->usage->nr_subjects; i++) {
		enum subject_kind kind = inquiry->usage->subjects[i].kind;

		if (inquiry->tallies[i].part > largest[kind]) {
			largest[kind] = inquiry->tallies[i].part;
			culprit->of[kind] = i;
		}
	}
}

static void name_culprit(struct inquiry *inquiry, struct culprit *culprit)
{
	const struct subject *subjects = inquiry->usage->subjects;
	double rise = rise_of(inquiry, culprit->subject);
	double least = GOOD_PART * rise_of(inquiry, inquiry->verdict->culprits->subject);
	struct level *levels = inquiry->verdict->levels;
	u32 *process = &culprit->of[SUBJECT__PROCESS];
	bool is_shared;

	share_out(inquiry, culprit->subject);
	pick_largest_parts(inquiry, culprit);
	/* The process and the function must belong together. */
	if (subjects[culprit->subject].kind == SUBJECT__CGROUP) {
		share_out(inquiry, culprit->of[SUBJECT__PROGRAM]);
		pick_largest_parts(inquiry, culprit);
		culprit->of[SUBJECT__CGROUP] = culprit->subject;
	}

	levels[culprit->of[SUBJECT__CGROUP]].rose = true;
	is_shared = inquiry->tallies[*process].part < NEARLY_ALL * rise;
	culprit->nr_processes = 1;
	for (u32 i = 0; i < inquiry->usage->nr_subjects; i++) {
		double part = inquiry->tallies[i].part;

		if (subjects[i].kind == SUBJECT__FUNCTION && part > least)
			levels[i].rose |= level__rise(&levels[i]) > least;
		if (subjects[i].kind == SUBJECT__PROCESS && part > 0 && is_shared)
			culprit->nr_processes += subjects[i].pid != subjects[*process].pid;
	}
}

static void conclude(struct inquiry *inquiry)
{
	struct verdict *verdict = inquiry->verdict;

	count_gone(inquiry);
	verdict->finding = choose_stretch(inquiry, RISES) ? FINDING__RISE :
			   choose_stretch(inquiry, FALLS) ? FINDING__FALL : FINDING__STEADY;
	verdict->from = start_of(inquiry, inquiry->stretch);
	verdict->to = end_of(inquiry, inquiry->stretch);
	add_levels(inquiry);
	if (verdict->finding == FINDING__STEADY)
		return;
	mark_changes(inquiry);
	blame_cgroups(inquiry, blame_programs(inquiry));
	for (int i = 0; i < verdict->nr_culprits; i++)
		name_culprit(inquiry, &verdict->culprits[i]);
	find_other_change(inquiry);
}

bool verdict__reach(struct verdict *verdict, const struct usage *usage)
{
	struct inquiry inquiry = { .usage = usage, .verdict = verdict };
	bool has_memory;

	slots__init(&inquiry.slots, usage);
	*verdict = (struct verdict){
		.finding = FINDING__TOO_SHORT,
		.unknown = (inquiry.slots.nr_steps - inquiry.slots.nr) * inquiry.slots.step,
		.levels = calloc(usage->nr_subjects + 1, sizeof(*verdict->levels)),
	};
	if (!verdict->levels || inquiry.slots.nr < MIN_SLOTS)
		return verdict->levels;
	inquiry.series.nr = inquiry.slots.nr;
	inquiry.series.step = seconds(inquiry.slots.step);
	inquiry.tallies = calloc(usage->nr_subjects + 1, sizeof(*inquiry.tallies));
	if (!inquiry.tallies)
		return false;

	add_totals(&inquiry);
	has_memory = fill_slots(&inquiry);
	if (has_memory)
		conclude(&inquiry);
	for (u32 i = 0; i < usage->nr_subjects; i++)
		free(inquiry.tallies[i].busy);
	free(inquiry.tallies);
	return has_memory;
}

void verdict__exit(struct verdict *verdict)
{
	zfree(&verdict->levels);
}
