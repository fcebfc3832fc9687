// SPDX-License-Identifier: GPL-2.0
/* perf wall, which shows where an application's wall time went: its subcommands and options. */
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include "builtin.h"
#include "common/text.h"
#include "export/options.h"
#include "wall/alloc.h"
#include "wall/export.h"
#include "wall/record/hooks.h"
#include "wall/report.h"

#define USUAL_ROWS	20
#define VIEWS		"thread, stack, waker, path, preemptor or wait"

static const char * const wall_usage[] = {
	"perf wall record [<perf record options>] [-- <command>]",
	"perf wall report [<options>]",
	"perf wall export [<options>]",
	NULL
};

#define OPT_WALL_SELECTION(selection) OPT_LIST(						\
	OPT_SELECTION(selection),							\
	OPT_STRING(0, "symbol", &(selection)->symbol, "function", "only the time under it"))

/* Exits with the usage if there is a @problem, a word besides the options, or a pipe as input. */
static void check_options(const char *problem, int nr_words, struct wall_selection *selection,
			  const char * const *usage, const struct option *options)
{
	static char symbol[1024];

	if (selection->symbol && text__word(selection->symbol, symbol, sizeof(symbol)))
		problem = "--symbol takes the name of a function";
	selection->symbol = selection->symbol ? symbol : NULL;
	if (!problem && nr_words)
		problem = "the file goes after -i";
	problem = problem ?: wall__refuse_pipe(selection->path);
	if (problem)
		usage_with_options_msg(usage, options, "%s", problem);
}

static int report(int argc, const char **argv)
{
	static const char *const views[] = {
		"summary", "thread", "stack", "waker", "preemptor", "wait", "path",
	};
	const char * const usage[] = { wall_usage[1], NULL };
	struct wall_selection selection = { .path = "perf.data" };
	const char *by = views[VIEW__SUMMARY];
	unsigned int rows = UINT_MAX;
	bool json = false, shows_idle = false;
	const struct option options[] = {
		OPT_WALL_SELECTION(&selection),
		OPT_STRING('b', "by", &by, "view", VIEWS),
		OPT_UINTEGER('n', "rows", &rows, "at most so many rows; 0 for all"),
		OPT_BOOLEAN('j', "json", &json, "print JSON Lines"),
		OPT_WALL_IDLE(&shows_idle),
		OPT_END()
	};
	int view;

	argc = parse_options(argc, argv, options, usage, 0);
	view = text__choice(by, views, ARRAY_SIZE(views));
	check_options(view < 0 ? "--by takes " VIEWS : NULL, argc, &selection, usage, options);
	if (json && view == VIEW__SUMMARY)
		view = VIEW__THREAD;
	if (rows == UINT_MAX && !json && view != VIEW__THREAD)
		rows = USUAL_ROWS;

	return !!wall__report(&selection, (struct wall_question){
		.view = view, .groups = !json, .folds = !json && !shows_idle,
		.under_symbol = selection.symbol,
	}, json ? wall__print_json : wall__print_text, rows ?: SIZE_MAX);
}

static int export(int argc, const char **argv)
{
	const char * const usage[] = { wall_usage[2], NULL };
	struct wall_selection selection = { .path = "perf.data" };
	struct export_output output = {};
	bool shows_idle = false;
	const struct option options[] = {
		OPT_WALL_SELECTION(&selection),
		OPT_EXPORT_OUTPUT(&output),
		OPT_WALL_IDLE(&shows_idle),
		OPT_END()
	};

	argc = parse_options(argc, argv, options, usage, 0);
	check_options(NULL, argc, &selection, usage, options);
	return !!wall__export(&selection, shows_idle, &output);
}

/* perf record parses all options. These are here for the usage. */
static int run_recorder(int argc, const char **argv)
{
	const char * const usage[] = { wall_usage[0], NULL };
	const char **all = wall__or_exit(calloc(argc + 2, sizeof(*all)));
	const char *text;
	bool flag;
	const struct option options[] = {
		OPT_STRING('p', "pid", &text, "pid,...", "these processes and their heirs"),
		OPT_STRING('G', "cgroup", &text, "name", "the processes in this cgroup"),
		OPT_BOOLEAN('a', "all-cpus", &flag, "all processes"),
		OPT_WALL_DETAILS(),
		OPT_STRING('o', "output", &text, "file", "default: perf.data"),
		OPT_GROUP("'perf record -h' has the other options."),
		OPT_END()
	};
	int status;

	for (int i = 1; i < argc && strcmp(argv[i], "--"); i++) {
		if (!strcmp(argv[i], "-h"))
			usage_with_options(usage, options);
		/* Two words in a row that are no options: the second is the workload's. */
		if (i > 1 ? *argv[i] != '-' && *argv[i - 1] != '-' : *argv[i] != '-')
			break;
	}
	all[0] = "record";
	all[1] = "--wall";
	memcpy(all + 2, argv + 1, (argc - 1) * sizeof(*argv));
	status = cmd_record(argc + 1, all);
	free(all);
	return status;
}

static int (*const run[])(int, const char **) = { run_recorder, report, export };

int cmd_wall(int argc, const char **argv)
{
	static const char *const subcommands[] = { "record", "report", "export", NULL };
	const struct option options[] = { OPT_END() };
	int chosen;

	argc = parse_options_subcommand(argc, argv, options, subcommands,
					(const char **)wall_usage, PARSE_OPT_STOP_AT_NON_OPTION);
	if (!argc)
		usage_with_options(wall_usage, options);
	chosen = text__choice(argv[0], subcommands, ARRAY_SIZE(run));
	if (chosen < 0)
		usage_with_options_msg(wall_usage, options, "unknown command '%s'", argv[0]);
	return run[chosen](argc, argv);
}
