// SPDX-License-Identifier: GPL-2.0
/* perf batch: stores, reports and compares the batches of perf stat --batch. */
#include <linux/kernel.h>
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
#include "stat/batch/report/diff.h"
#include "stat/batch/report/report.h"
#include "builtin.h"
#include "common/option-list.h"
#include "common/text.h"
#include "util/strbuf.h"

#define MAX_SLOWEST	1000

static const char * const batch_usage[] = {
	"perf batch record [-o <file>] [<perf stat options>] [-- <command>]",
	"perf batch report [<options>]",
	"perf batch diff [<options>] <old> <new>",
#ifdef HAVE_BATCH_EXPLAIN
	"perf batch explain [<options>]",
#endif
	NULL
};

#define OPT_VIEW(view) OPT_LIST(							\
	OPT_STRING('l', "label", &(view)->label, "label", "only the batches with this label"), \
	OPT_STRING('e', "event", &(view)->events, "event,...",				\
		   "only these events, of which 'duration' is one"),			\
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

static int diff(int argc, const char **argv)
{
	const char * const usage[] = { batch_usage[2], NULL };
	const char *statistic = "p50", *threshold = NULL, *problem;
	struct diff_opts opts = { .threshold = -1 };
	const struct option options[] = {
		OPT_VIEW(&opts.view),
		OPT_STRING('s', "stat", &statistic, "statistic",
			   "what to compare: mean, or p1 to p99 (default: p50)"),
		OPT_BOOLEAN(0, "per-item", &opts.per_item, "divide each batch by its items"),
		OPT_STRING('t', "threshold", &threshold, "percent",
			   "exit with 1 if something is higher by more than this"),
		OPT_END()
	};
	char label[LABEL_MAX + 1];

	argc = parse_options(argc, argv, options, usage, 0);
	problem = argc != 2 ? "give the old file and the new" : check_view(&opts.view, label);
	if (!parse_statistic(statistic, &opts.statistic))
		problem = "--stat takes mean, or p1 to p99";
	if (threshold && !parse_threshold(threshold, &opts.threshold))
		problem = "--threshold takes a percentage, such as 3 or 2.5%";
	if (problem)
		usage_with_options_msg(usage, options, "%s", problem);
	return batch__diff(&opts, argv[0], argv[1]);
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
		"record", "report", "diff",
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
	if (!strcasecmp(argv[0], "diff"))
		return diff(argc, argv);
#ifdef HAVE_BATCH_EXPLAIN
	if (!strcasecmp(argv[0], "explain"))
		return explain(argc, argv);
#endif
	usage_with_options_msg(batch_usage, options, "unknown command '%s'", argv[0]);
}
