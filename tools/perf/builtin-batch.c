// SPDX-License-Identifier: GPL-2.0
/* perf batch: stores, reports and compares the batches of perf stat --batch. */
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/stringify.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <subcmd/parse-options.h>
/* It needs perf wall, which comes later in the patch series. */
#ifdef HAVE_BATCH_EXPLAIN
#include "stat/batch/explain/explain.h"
#endif
#include "stat/batch/record/hooks.h"
#include "stat/batch/compare/turns.h"
#include "stat/batch/report/diff.h"
#include "stat/batch/report/report.h"
#include "builtin.h"
#include "common/option-list.h"
#include "common/text.h"
#include "common/units.h"
#include "util/strbuf.h"

#define MAX_SLOWEST	1000

static const char * const batch_usage[] = {
	"perf batch record [-o <file>] [<perf stat options>] [-- <command>]",
	"perf batch report [<options>]",
	"perf batch compare [<options>] [<record options>] '<old command>' '<new command>'",
	"perf batch diff [<options>] --old <file>,... --new <file>,...",
	"perf batch diff [<options>] <old> <new>",
#ifdef HAVE_BATCH_EXPLAIN
	"perf batch explain [<options>]",
#endif
	NULL
};

#define OPT_EVENTS(view)								\
	OPT_STRING('e', "event", &(view)->events, "event,...",				\
		   "only these events, of which 'duration' is one")

#define OPT_VIEW(view) OPT_LIST(							\
	OPT_STRING('l', "label", &(view)->label, "label", "only the batches with this label"), \
	OPT_STRING('x', "field-separator", &(view)->separator, "separator", "print CSV"), \
	OPT_BOOLEAN('j', "json", &(view)->json, "print JSON Lines"))

/* Returns NULL, or what is wrong. The parsed label goes into @label, and the view points to it. */
static const char *check_view(struct batch_view *view, char *label)
{
	const char *problem = view->label ? label__parse(view->label, label) : NULL;

	if (view->label)
		view->label = label;
	if (!view->separator)
		return problem;
	if (!strcmp(view->separator, "\\t"))
		view->separator = "\t";
	return view->json ? "use -j or -x, not both" :
	       !*view->separator ? "-x needs a separator" : problem;
}

static int record(int argc, const char **argv)
{
	const char **stat_argv = calloc(argc + 2, sizeof(*stat_argv));
	struct strbuf option = STRBUF_INIT;
	int status;

	if (!stat_argv)
		return -1;
	strbuf_addstr(&option, "--to-batch-file=perf batch");
	for (int i = 0; i < argc; i++)
		strbuf_addf(&option, " %s", argv[i]);
	stat_argv[0] = "stat";
	stat_argv[1] = option.buf;
	memcpy(stat_argv + 2, argv + 1, (argc - 1) * sizeof(*argv));
	status = cmd_stat(argc + 1, stat_argv);
	strbuf_release(&option);
	free(stat_argv);
	return status;
}

static int report(int argc, const char **argv)
{
	const char * const usage[] = { batch_usage[1], NULL };
	struct report_opts opts = { .path = BATCH_DEFAULT_FILE, .slowest = UINT_MAX };
	const struct option options[] = {
		OPT_STRING('i', "input", &opts.path, "file", "default: " BATCH_DEFAULT_FILE),
		OPT_EVENTS(&opts.view),
		OPT_VIEW(&opts.view),
		OPT_BOOLEAN(0, "regions", &opts.regions, "print only the trees of regions"),
		OPT_BOOLEAN('r', "rows", &opts.rows, "print every batch, as CSV unless with -j"),
		OPT_UINTEGER('n', "slowest", &opts.slowest,
			     "how many of each label's slowest batches to show (default: 5)"),
		OPT_END()
	};
	char label[LABEL_MAX + 1];
	const char *problem;

	argc = parse_options(argc, argv, options, usage, 0);
	problem = argc ? "the file goes after -i" : check_view(&opts.view, label);
	opts.slowest_set = opts.slowest != UINT_MAX;
	if (!opts.slowest_set)
		opts.slowest = 5;
	if (opts.slowest > MAX_SLOWEST)
		problem = "--slowest is at most 1000; --rows prints all";
	if (problem)
		usage_with_options_msg(usage, options, "%s", problem);
	return batch__report(&opts);
}

static bool parse_threshold(const char *text, double *fraction)
{
	char *end;

	*fraction = strtod(text, &end) / 100;
	return end != text && !end[strspn(end, BLANKS "%")] && isfinite(*fraction) &&
	       *fraction >= 0;
}

static bool parse_statistic(const char *text, unsigned int *statistic)
{
	char word[WORD_SIZE], *end;
	unsigned long rank;

	if (text__word(text, word, sizeof(word)))
		return false;
	*statistic = strcasecmp(word, "median") ? STATISTIC_MEAN : 50;
	if (*statistic || !strcasecmp(word, "mean"))
		return true;
	if (strncasecmp(word, "p", 1))
		return false;
	rank = strtoul(word + 1, &end, 10);
	*statistic = rank;
	return !*end && rank >= 1 && rank <= 99;
}

/* The options that diff and compare share, as they were typed. */
struct diff_args {
	const char	*statistic, *threshold;
	char		label[LABEL_MAX + 1];
};

#define OPT_DIFF(opts, args) OPT_LIST(							\
	OPT_VIEW(&(opts)->view),							\
	OPT_STRING('s', "stat", &(args)->statistic, "statistic",			\
		   "what to compare: mean, or p1 to p99 (default: p50)"),		\
	OPT_BOOLEAN(0, "per-item", &(opts)->per_item, "divide each batch by its items"), \
	OPT_STRING('t', "threshold", &(args)->threshold, "percent",			\
		   "exit with 1 if something is higher by more than this"))

static const char *check_diff(struct diff_opts *opts, struct diff_args *args)
{
	opts->threshold = -1;
	if (!parse_statistic(args->statistic ?: "p50", &opts->statistic))
		return "--stat takes mean, or p1 to p99";
	if (args->threshold && !parse_threshold(args->threshold, &opts->threshold))
		return "--threshold takes a percentage, such as 3 or 2.5%";
	return check_view(&opts->view, args->label);
}

static int add_files(const struct option *option, const char *list, int unset)
{
	const char *problem = unset ? "--old and --new take files" :
				      diff_files__add(option->value, list);

	if (problem)
		batch__complain("%s", problem);
	return problem ? -1 : 0;
}

static int diff(int argc, const char **argv)
{
	const char * const usage[] = { batch_usage[3], batch_usage[4], NULL };
	struct diff_files files[NR_SIDES] = {};
	struct diff_opts opts = {};
	struct diff_args args = {};
	const struct option options[] = {
		OPT_CALLBACK(0, "old", &files[OLD], "file,...", "runs of the old side", add_files),
		OPT_CALLBACK(0, "new", &files[NEW], "file,...", "runs of the new side", add_files),
		OPT_EVENTS(&opts.view),
		OPT_DIFF(&opts, &args),
		OPT_END()
	};
	const char *problem;
	int status;

	argc = parse_options(argc, argv, options, usage, 0);
	problem = check_diff(&opts, &args);
	if (argc == 2 && !files[OLD].nr && !files[NEW].nr)
		problem = problem ?: diff_files__add(&files[OLD], argv[OLD]) ?:
				     diff_files__add(&files[NEW], argv[NEW]);
	else if (argc)
		problem = "give the old file and the new, or lists with commas to --old and --new";
	if (!problem && (!files[OLD].nr || !files[NEW].nr))
		problem = "give the old file and the new, or both --old and --new";
	if (problem)
		usage_with_options_msg(usage, options, "%s", problem);
	status = batch__diff(&opts, files);
	for (int side = OLD; side < NR_SIDES; side++)
		diff_files__exit(&files[side]);
	return status;
}

static int add_events(const struct option *option, const char *list, int unset)
{
	if (!unset)
		record_args__add_events(option->value, list);
	return unset ? -1 : 0;
}

/* It applies to the events before it, so it must keep its place among them. */
static int add_filter(const struct option *option, const char *filter, int unset)
{
	if (unset)
		return -1;
	record_args__add(option->value, "--filter");
	record_args__add(option->value, filter);
	return 0;
}

static bool parse_runs(const char *text, unsigned int *nr)
{
	char word[WORD_SIZE], *end;
	unsigned long value;

	if (text__word(text, word, sizeof(word)))
		return false;
	value = strtoul(word, &end, 10);
	*nr = value;
	return !*end && value >= 2 && value <= MAX_RUNS;
}

/* The last two words are the commands, and those before them are for perf batch record. */
static const char *take_commands(struct compare_opts *opts, int argc, const char **argv)
{
	static const char missing[] = "end with the old command and the new, each in quotes";

	if (argc < NR_SIDES)
		return missing;
	for (int side = OLD; side < NR_SIDES; side++) {
		const char *command = argv[argc - NR_SIDES + side];

		if (*command == '-' || !command[strspn(command, BLANKS)])
			return missing;
		opts->commands[side] = command;
	}
	for (int i = 0; i < argc - NR_SIDES; i++) {
		if (strstarts(argv[i], "-o") || strstarts(argv[i], "--ou") ||
		    !strcmp(argv[i], "--wall"))
			return "-o and --wall keep files, which only 'perf batch record' does";
		record_args__add(&opts->record, argv[i]);
	}
	return NULL;
}

static int compare(int argc, const char **argv)
{
	const char * const usage[] = { batch_usage[2], NULL };
	const char *runs = NULL, *limit = NULL, *problem;
	struct compare_opts opts = {};
	struct diff_args args = {};
	const struct option options[] = {
		OPT_STRING('r', "runs", &runs, "n",
			   "run each command so often (default: until it can decide)"),
		OPT_STRING(0, "time-limit", &limit, "time", "when to stop anyway (default: 20s)"),
		OPT_CALLBACK('e', "event", &opts.record, "event,...",
			     "record and judge these events, of which 'duration' is one",
			     add_events),
		OPT_CALLBACK(0, "filter", &opts.record, "filter", "as in perf stat", add_filter),
		OPT_DIFF(&opts.diff, &args),
		OPT_BOOLEAN('q', "quiet", &opts.quiet, "show no progress"),
		OPT_END()
	};
	int status;

	argc = parse_options(argc, argv, options, usage, PARSE_OPT_KEEP_UNKNOWN);
	problem = check_diff(&opts.diff, &args) ?: take_commands(&opts, argc, argv);
	if (runs && !parse_runs(runs, &opts.nr_runs))
		problem = "--runs takes a number from 2 to " __stringify(MAX_RUNS);
	if (limit && (units__parse_duration(limit, &opts.time_limit) || !opts.time_limit))
		problem = "--time-limit takes a time with a unit, such as 30s or 5m";
	if (problem)
		usage_with_options_msg(usage, options, "%s", problem);
	status = batch__compare(&opts);
	record_args__exit(&opts.record);
	return status;
}

#ifdef HAVE_BATCH_EXPLAIN
static int explain(int argc, const char **argv)
{
	const char * const usage[] = { batch_usage[ARRAY_SIZE(batch_usage) - 2], NULL };
	struct explain_opts opts = { .path = BATCH_DEFAULT_FILE };
	const char *number = NULL, *problem;
	const struct option options[] = {
		OPT_STRING('i', "input", &opts.path, "file", "default: " BATCH_DEFAULT_FILE),
		OPT_STRING('b', "batch", &number, "number", "default: the slowest"),
		OPT_STRING('l', "label", &opts.view.label, "label", "the slowest with this label"),
		OPT_BOOLEAN('j', "json", &opts.view.json, "print JSON Lines"),
		OPT_BOOLEAN('f', "force", &opts.force, "read a file of another user"),
		OPT_END()
	};
	char label[LABEL_MAX + 1], word[WORD_SIZE];

	argc = parse_options(argc, argv, options, usage, 0);
	problem = argc ? "the file goes after -i" : check_view(&opts.view, label);
	if (number && !text__word(number, word, sizeof(word)) && !word[strspn(word, "0123456789")])
		opts.number = strtoull(word, NULL, 10);
	if (number && !opts.number)
		problem = "--batch takes the number of a batch, from 1";
	if (problem)
		usage_with_options_msg(usage, options, "%s", problem);
	return batch__explain(&opts);
}
#endif

int cmd_batch(int argc, const char **argv)
{
	static const char *const subcommands[] = {
		"record", "report", "compare", "diff",
#ifdef HAVE_BATCH_EXPLAIN
		"explain",
#endif
		NULL
	};
	const struct option options[] = { OPT_END() };

	argc = parse_options_subcommand(argc, argv, options, subcommands,
					(const char **)batch_usage, PARSE_OPT_STOP_AT_NON_OPTION);
	if (!argc)
		usage_with_options(batch_usage, options);
	if (!strcasecmp(argv[0], "record"))
		return record(argc, argv);
	if (!strcasecmp(argv[0], "report"))
		return report(argc, argv);
	if (!strcasecmp(argv[0], "compare"))
		return compare(argc, argv);
	if (!strcasecmp(argv[0], "diff"))
		return diff(argc, argv);
#ifdef HAVE_BATCH_EXPLAIN
	if (!strcasecmp(argv[0], "explain"))
		return explain(argc, argv);
#endif
	usage_with_options_msg(batch_usage, options, "unknown command '%s'", argv[0]);
}
