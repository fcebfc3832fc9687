// SPDX-License-Identifier: GPL-2.0
#include <float.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include "common/json.h"
#include "common/text.h"
#include "common/units.h"
#include "snapshot/explain/chart.h"
#include "snapshot/explain/screen.h"
#include "util/debug.h"

#define WIDTH		80
#define HEIGHT		24
/* The lines of the trigger, the chart with its title, the finding and the table's heading. */
#define FIXED_LINES	15
/* What a row of the table has left for a name. */
#define NAME_WIDTH	54

/* Returned by value, so that several fit in one printf. */
struct phrase {
	char	s[2 * WIDTH];
};

/* Cuts @text to @width. A wide character has more bytes than columns, so bytes are a safe count. */
static struct phrase clip(const char *text, size_t width)
{
	struct phrase clipped = {};
	size_t len = 0;

	if (strlen(text) <= width) {
		memcpy(clipped.s, text, strlen(text));
		return clipped;
	}
	for (size_t step; (step = text__printable_length(text + len)) && len + step <= width - 3;)
		len += step;
	snprintf(clipped.s, sizeof(clipped.s), "%.*s...", (int)len, text);
	return clipped;
}

/* For a cgroup's path, whose end tells the most. */
static struct phrase clip_start(const char *text, size_t width)
{
	const char *rest = text + strlen(text) - min(strlen(text), width - 3);
	struct phrase clipped;

	if (strlen(text) <= width)
		return clip(text, width);
	while (*rest && !text__printable_length(rest))
		rest++;
	snprintf(clipped.s, sizeof(clipped.s), "...%s", rest);
	return clipped;
}

static __printf(1, 2) struct phrase phrase(const char *format, ...)
{
	char text[2 * WIDTH];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return clip(text, WIDTH);
}

#define say(...) puts(phrase(__VA_ARGS__).s)

/* The time from which others are counted. */
static u64 zero_of(const struct usage *usage)
{
	return usage->trigger ?: usage->start;
}

static double relative(const struct usage *usage, u64 time)
{
	return (double)(s64)(time - zero_of(usage)) / NSEC_PER_SEC;
}

/* Empty if the file cannot tell. With @has_date, it also has the reader's time zone. */
static struct phrase time_of_day(const struct explain_input *input, u64 time, bool has_date)
{
	u64 wall_time = input->wall_start + time - input->usage.start;
	time_t seconds = (time_t)(wall_time / NSEC_PER_SEC);
	char text[64], zone[16] = "";
	struct tm tm;

	if (!input->wall_start || !localtime_r(&seconds, &tm))
		return (struct phrase){};
	strftime(text, sizeof(text), has_date ? "%F %T" : "%T", &tm);
	if (has_date)
		strftime(zone, sizeof(zone), " %z", &tm);
	return phrase("%s.%03u%s", text, (unsigned int)(wall_time / NSEC_PER_MSEC % 1000), zone);
}

static void print_trigger(const struct explain_input *input)
{
	const struct snapshot_header *header = &input->header;
	struct phrase when = time_of_day(input, zero_of(&input->usage), true);

	if (!input->usage.trigger) {
		say("This recording is no snapshot, so it has no trigger.");
		say("Times are from its first sample%s%s.", *when.s ? ", at " : "", when.s);
		return;
	}
	say("Snapshot %llu%s%s", (unsigned long long)header->id, *header->label ? ": " : "",
	    header->label);
	say("Trigger: %s%s%s%s%s", header->trigger, *when.s ? " at " : "", when.s,
	    *header->cause ? ", " : "", header->cause);
}

static struct phrase process_of(const struct usage *usage, const struct culprit *culprit)
{
	const struct subject *process = &usage->subjects[culprit->of[SUBJECT__PROCESS]];

	if (culprit->nr_processes > 1)
		return phrase("%s (%u processes)", usage->subjects[process->program].name,
			      culprit->nr_processes);
	return phrase("%s (%d)", process->name, process->pid);
}

static struct phrase name_of(const struct usage *usage, const struct culprit *culprit)
{
	const struct subject *subject = &usage->subjects[culprit->subject];
	struct phrase process = process_of(usage, culprit);

	if (subject->kind == SUBJECT__FUNCTION)
		return phrase("%s in %s", clip(subject->name, 30).s, process.s);
	if (subject->kind != SUBJECT__CGROUP)
		return process;
	if (!subject->name)
		return phrase("many programs together");
	return phrase("cgroup %s", clip_start(subject->name, NAME_WIDTH).s);
}

static void print_finding(const struct explanation *explanation)
{
	const struct usage *usage = &explanation->input.usage;
	const struct verdict *verdict = &explanation->verdict;
	struct phrase when = time_of_day(&explanation->input, verdict->from, false);
	bool lasts = usage->end - verdict->to < (usage->end - usage->start) / 64;

	if (verdict->finding == FINDING__STEADY) {
		say("Nothing changed in the use of the CPUs: there is no culprit.");
		say("%.2f CPUs were busy on average.", verdict->all.after);
		return;
	}
	say("Changed at %+.2fs%s, until %s. In all: %.2f to %.2f CPUs",
	    relative(usage, verdict->from), *when.s ? phrase(" (%s)", when.s).s : "",
	    lasts ? "the end" : phrase("%+.2fs", relative(usage, verdict->to)).s,
	    verdict->all.before, verdict->all.after);
	if (verdict->nr_culprits)
		say("Culprit: %s", name_of(usage, verdict->culprits).s);
	else
		say("Work fell and nothing rose: there is no culprit on the CPUs.");
	if (verdict->other.rise > 0)
		say("At %+.2fs, %s also rose, by %.2f", relative(usage, verdict->other.from),
		    usage->subjects[verdict->other.program].name, verdict->other.rise);
}

static void print_row(const struct level *level, const char *kind, struct phrase name)
{
	say("%6.2f  %6.2f  %-8s  %s", level->before, level->after, kind, name.s);
}

enum listing { RISEN, FALLEN, BUSIEST };

static double weight_of(const struct level *level, enum listing listing)
{
	if (listing == BUSIEST)
		return level->after >= 0.005 ? level->after : 0;
	if (listing == FALLEN)
		return level->fell ? -level__rise(level) : 0;
	/* A culprit's cgroup is listed, at the end, even if it fell as a whole. */
	return level->rose ? fmax(level__rise(level), DBL_MIN) : 0;
}

/* The heaviest subject of a kind after @previous, which may be NO_SUBJECT as the result may. */
static u32 next_subject(const struct explanation *explanation, enum subject_kind kind,
			enum listing listing, u32 previous)
{
	const struct usage *usage = &explanation->input.usage;
	const struct level *levels = explanation->verdict.levels;
	double limit = previous == NO_SUBJECT ? INFINITY : weight_of(&levels[previous], listing);
	double best = 0;
	u32 next = NO_SUBJECT;

	for (u32 i = 0; i < usage->nr_subjects; i++) {
		double weight = weight_of(&levels[i], listing);

		if (usage->subjects[i].kind == kind && usage->subjects[i].name && weight > best &&
		    (weight < limit || (weight == limit && i > previous))) {
			best = weight;
			next = i;
		}
	}
	return next;
}

static struct phrase describe(const struct usage *usage, const struct subject *subject)
{
	if (subject->kind != SUBJECT__FUNCTION)
		return clip_start(subject->name, NAME_WIDTH);
	return phrase("%s in %s", clip(subject->name, 35).s,
		      usage->subjects[subject->program].name);
}

/* Returns the number of lines, which is at most @most. */
static int print_subjects(const struct explanation *explanation, enum subject_kind kind,
			  enum listing listing, int most)
{
	const struct usage *usage = &explanation->input.usage;
	const char *title = listing == FALLEN ? "fell" : kind == SUBJECT__CGROUP ? "cgroup" :
			    kind == SUBJECT__FUNCTION ? "function" : "process";
	u32 at = next_subject(explanation, kind, listing, NO_SUBJECT);
	int nr = 0;

	for (; nr < most && at != NO_SUBJECT; nr++) {
		const struct level *level = &explanation->verdict.levels[at];
		struct phrase name = describe(usage, &usage->subjects[at]);

		if (listing == BUSIEST)
			say("%6.2f  %-8s  %s", level->after, title, name.s);
		else
			print_row(level, title, name);
		at = next_subject(explanation, kind, listing, at);
	}
	return nr;
}

/* A function's process has its own figures, which show whether the whole of it rose. */
static int print_processes(const struct explanation *explanation, int most)
{
	const struct usage *usage = &explanation->input.usage;
	const struct verdict *verdict = &explanation->verdict;
	int nr = min(most, verdict->nr_culprits);

	for (int i = 0; i < nr; i++) {
		const struct culprit *culprit = &verdict->culprits[i];
		u32 shown = culprit->of[SUBJECT__PROCESS];

		if (culprit->nr_processes > 1 || culprit->subject == culprit->of[SUBJECT__PROGRAM])
			shown = culprit->of[SUBJECT__PROGRAM];
		print_row(&verdict->levels[shown], "process", process_of(usage, culprit));
	}
	return nr;
}

/* @room is at least five lines. What one kind does not need goes to the next. */
static void print_table(const struct explanation *explanation, int room)
{
	enum finding finding = explanation->verdict.finding;

	if (finding == FINDING__STEADY) {
		say("  Busy  throughout");
		room -= print_subjects(explanation, SUBJECT__PROGRAM, BUSIEST, room / 2);
		print_subjects(explanation, SUBJECT__FUNCTION, BUSIEST, min(room, 3));
		return;
	}
	say("Before   After  in busy CPUs");
	room -= print_processes(explanation, room / 3);
	room -= print_subjects(explanation, SUBJECT__CGROUP, RISEN, room / 3);
	room -= print_subjects(explanation, SUBJECT__FUNCTION, RISEN, min(room - 1, 4));
	print_subjects(explanation, SUBJECT__PROGRAM, FALLEN, min(room, 3));
}

static void print_waiter(const struct waiter *waiter)
{
	struct phrase who = phrase("%s (%d)", waiter->comm, waiter->tid);

	if (wall_state__is_blocked(waiter->state))
		say("%s was blocked %.2fs%s%s%s%s%s", who.s, waiter->after,
		    waiter->state == WALL__IO ? " on I/O" : "", *waiter->other ? " for " : "",
		    waiter->other, *waiter->place ? " in " : "", waiter->place);
	else
		say("%s waited for a CPU %.0f%% (was %.0f%%)%s%s", who.s, 100 * waiter->after,
		    100 * waiter->before, waiter->state == WALL__THROTTLED ?
		    ", throttled by its quota" : *waiter->other ? ", behind " : "", waiter->other);
}

/* Empty if nothing is missing. */
static struct phrase losses_of(const struct explanation *explanation)
{
	const struct explain_input *input = &explanation->input;
	const char *not_recorded = input->header.not_recorded;
	double unknown = (double)explanation->verdict.unknown / NSEC_PER_SEC;
	struct phrase lost = {};

	if (input->nr_lost)
		lost = phrase("%llu records were lost%s.%s", (unsigned long long)input->nr_lost,
			      unknown > 0 ? phrase("; %.2fs (?) is left out", unknown).s : "",
			      *not_recorded ? " " : "");
	return phrase("%s%s%s", lost.s, *not_recorded ? "Not recorded: " : "", not_recorded);
}

bool explanation__print(const struct explanation *explanation)
{
	const struct usage *usage = &explanation->input.usage;
	const struct verdict *verdict = &explanation->verdict;
	const struct waiters *waiters = &explanation->waiters;
	u32 culprit = verdict->nr_culprits ? verdict->culprits->subject : NO_SUBJECT;
	struct phrase losses = losses_of(explanation);
	int extra_lines = waiters->nr + !!*losses.s + (verdict->other.rise > 0);

	print_trigger(&explanation->input);
	if (verdict->finding == FINDING__TOO_SHORT) {
		say("Too little time was recorded to tell before from after.");
	} else {
		say("Busy CPUs%s%s", verdict->nr_culprits ? "; # is the culprit" : "",
		    usage->trigger ? "; ^ is the trigger" : "");
		if (!chart__print(usage, culprit, zero_of(usage)))
			return false;
		putchar('\n');
		print_finding(explanation);
		for (int i = 0; i < waiters->nr; i++)
			print_waiter(&waiters->all[i]);
		putchar('\n');
		print_table(explanation, HEIGHT - FIXED_LINES - extra_lines);
	}
	if (*losses.s)
		puts(losses.s);
	return true;
}

static void json__decimal(struct json *json, const char *name, double value)
{
	json__literal(json, name, phrase("%s%s", value <= -0.0005 ? "-" : "",
					 units__decimal(llround(fabs(value) * 1000), 3).s).s);
}

void explanation__print_json(const struct explanation *explanation)
{
	static const char *const scopes[NR_SUBJECT_KINDS] = { "comm", "pid", "symbol", "cgroup" };
	const struct usage *usage = &explanation->input.usage;
	const struct verdict *verdict = &explanation->verdict;
	struct phrase losses = losses_of(explanation);
	struct json json = {};

	for (int i = 0; i < verdict->nr_culprits; i++) {
		const struct culprit *culprit = &verdict->culprits[i];
		const struct subject *process = &usage->subjects[culprit->of[SUBJECT__PROCESS]];

		json__begin_object(&json, NULL);
		json__string(&json, "comm", process->name);
		json__int(&json, "pid", process->pid);
		json__string(&json, "cgroup", usage->subjects[culprit->of[SUBJECT__CGROUP]].name);
		json__string(&json, "symbol", usage->subjects[culprit->of[SUBJECT__FUNCTION]].name);
		json__decimal(&json, "before", verdict->levels[culprit->subject].before);
		json__decimal(&json, "after", verdict->levels[culprit->subject].after);
		json__string(&json, "scope", scopes[usage->subjects[culprit->subject].kind]);
		json__u64(&json, "processes", culprit->nr_processes);
		json__decimal(&json, "from", relative(usage, verdict->from));
		json__decimal(&json, "to", relative(usage, verdict->to));
		json__print_line(&json);
	}
	json__exit(&json);
	if (!verdict->nr_culprits)
		pr_err("%s: there is no culprit.\n",
		       verdict->finding == FINDING__TOO_SHORT ? "Too little time was recorded" :
		       verdict->finding == FINDING__FALL ? "Nothing rose" : "Nothing changed");
	if (*losses.s)
		pr_err("%s\n", losses.s);
}
