// SPDX-License-Identifier: GPL-2.0
/* perf wall, which shows where an application's wall time went: its subcommands and options. */
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include <sys/stat.h>
#include "common/option-list.h"
#include "common/text.h"
#include "util/symbol_conf.h"
#include "wall/hooks.h"
#include "wall/report.h"

#define USUAL_ROWS 20

static const char * const wall_usage[] = {
	"perf wall record [<perf record options>] [-- <command>]",
	"perf wall report [<options>]",
	"perf wall export [<options>]",
	NULL
};

#define OPT_SELECTION(selection) OPT_LIST(							\
	OPT_STRING('i', "input", &(selection)->path, "file", "default: perf.data"),		\
	OPT_BOOLEAN('f', "force", &(selection)->force, "read a file of another user"),		\
	OPT_STRING(0, "time", &(selection)->times, "start,stop", "only this time"),		\
	OPT_STRING(0, "pid", &symbol_conf.pid_list_str, "pid,...", "only these processes"),	\
	OPT_STRING(0, "tid", &symbol_conf.tid_list_str, "tid,...", "only these threads"),	\
	OPT_CALLBACK('c', "comms", NULL, "comm,...", "only threads so named", parse_comms))

/* Blanks around a name are not part of it. */
static int parse_comms(const struct option *option __maybe_unused, const char *text, int unset)
{
	static struct strbuf list;
	char *names = unset ? NULL : strdup(text), *rest = names;
	int err = !names;

	list.len = 0;
	while (rest && !err)
		err = strbuf_addf(&list, "%s%s", list.len ? "," : "", strim(strsep(&rest, ",")));
	symbol_conf.comm_list_str = err ? NULL : list.buf;
	free(names);
	return err && !unset ? -1 : 0;
}

/* Exits with the usage if there is a @problem, a word besides the options, or a pipe as input. */
static void check_options(const char *problem, int nr_words, const char *path,
			  const char * const *usage, const struct option *options)
{
	struct stat file;

	if (!problem && nr_words)
		problem = "the file goes after -i";
	if (!problem && (!strcmp(path, "-") || (!stat(path, &file) && S_ISFIFO(file.st_mode))))
		problem = "a recording with losses is read twice: save the pipe to a file first";
	if (problem)
		usage_with_options_msg(usage, options, "%s", problem);
}

static int report(int argc, const char **argv)
{
	static const char *const views[] = {
		"summary", "thread", "stack", "waker", "preemptor", "wait",
	};
	const char * const usage[] = { wall_usage[1], NULL };
	struct wall_selection selection = { .path = "perf.data" };
	const char *by = views[VIEW__SUMMARY];
	unsigned int rows = UINT_MAX;
	bool json = false;
	const struct option options[] = {
		OPT_SELECTION(&selection),
		OPT_STRING('b', "by", &by, "view", "thread, stack, waker, preemptor or wait"),
		OPT_UINTEGER('n', "rows", &rows, "at most so many rows; 0 for all"),
		OPT_BOOLEAN('j', "json", &json, "print JSON Lines"),
		OPT_END()
	};
	int view;

	argc = parse_options(argc, argv, options, usage, 0);
	view = text__choice(by, views, ARRAY_SIZE(views));
	check_options(view < 0 ? "--by takes thread, stack, waker, preemptor or wait" : NULL, argc,
		      selection.path, usage, options);
	if (json && view == VIEW__SUMMARY)
		view = VIEW__THREAD;
	if (rows == UINT_MAX && !json && view != VIEW__THREAD)
		rows = USUAL_ROWS;

	return !!wall__report(&selection, view, json ? wall__print_json : wall__print_text,
			      rows ?: SIZE_MAX);
}

static int export(int argc, const char **argv)
{
	static const char *const formats[] = { "folded", "trace-json" };
	const char * const usage[] = { wall_usage[2], NULL };
	struct wall_selection selection = { .path = "perf.data" };
	const char *name = formats[0];
	const struct option options[] = {
		OPT_SELECTION(&selection),
		OPT_STRING(0, "format", &name, "format", "folded (default) or trace-json"),
		OPT_END()
	};
	int format;

	argc = parse_options(argc, argv, options, usage, 0);
	format = text__choice(name, formats, ARRAY_SIZE(formats));
	check_options(format < 0 ? "--format takes folded or trace-json" : NULL, argc,
		      selection.path, usage, options);
	if (format)
		return !!wall__print_trace(&selection);
	return !!wall__report(&selection, VIEW__STACK, wall__print_folded, SIZE_MAX);
}

static int (*const run[])(int, const char **) = { wall__record, report, export };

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
