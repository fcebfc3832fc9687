// SPDX-License-Identifier: GPL-2.0
/* perf export, which writes a recording in the formats of other tools: its options. */
#include <linux/kernel.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include "builtin.h"
#include "common/text.h"
#include "export/options.h"
#include "export/samples/hooks.h"
#include "export/samples/reader.h"
#include "util/symbol.h"
#include "wall/export.h"

enum weight { WEIGHT__CPU, WEIGHT__LATENCY, WEIGHT__WALL };

static const char * const export_usage[] = {
	"perf export [-i <file>] [-o <file>] [--format <format>] [--weight <weight>] [<options>]",
	NULL
};

static void do_nothing(int signal __maybe_unused)
{
}

/* Ctrl-C reaches a recorder on the other side of the pipe too, which then ends the input. */
static void outlast_one_interrupt(void)
{
	const struct sigaction once = {
		.sa_handler = do_nothing, .sa_flags = SA_RESETHAND | SA_RESTART,
	};
	struct sigaction old;

	if (!sigaction(SIGINT, NULL, &old) && old.sa_handler == SIG_DFL)
		sigaction(SIGINT, &once, NULL);
}

/* As for perf report; or for wall time, as for perf wall. */
static const char *default_input(int weight)
{
	struct stat input;

	return weight != WEIGHT__WALL && !fstat(STDIN_FILENO, &input) && S_ISFIFO(input.st_mode) ?
	       "-" : "perf.data";
}

/* What is wrong with the options, or NULL. */
static const char *find_problem(const struct sample_request *request, int weight, bool shows_idle)
{
	if (weight < 0)
		return "--weight takes cpu, latency or wall";
	if (weight != WEIGHT__LATENCY && (request->latency.source || request->latency.scope))
		return "--latency-scope and --latency-from need --weight=latency";
	if (weight != WEIGHT__WALL && shows_idle)
		return "--idle needs --weight=wall";
	if (request->event && request->needs_time && weight != WEIGHT__LATENCY)
		return "--event weighs by that event's counts, so leave out --weight";
	return weight == WEIGHT__WALL ? wall__refuse_pipe(request->path) : NULL;
}

int cmd_export(int argc, const char **argv)
{
	static const char *const weights[] = { "cpu", "latency", "wall" };
	struct sample_request request = { .expands_inlines = true };
	struct export_output output = {};
	const char *name = NULL, *problem;
	bool shows_idle = false;
	const struct option options[] = {
		OPT_SELECTION(&request),
		OPT_EXPORT_OUTPUT(&output),
		OPT_STRING(0, "weight", &name, "weight", "cpu (default), latency or wall"),
		OPT_STRING('e', "event", &request.event, "event", "weigh by this event's counts"),
		OPT_LATENCY_REPORT(&request.latency),
		OPT_WALL_IDLE(&shows_idle),
		OPT_BOOLEAN(0, "inline", &request.expands_inlines,
			    "show inlined calls in DWARF stacks (default)"),
		OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "the kernel's image"),
		OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file", "a copy of kallsyms"),
		OPT_CALLBACK(0, "symfs", NULL, "folder", "look for binaries under this folder",
			     symbol__config_symfs),
		OPT_END()
	};
	int weight;

	argc = parse_options(argc, argv, options, export_usage, 0);
	weight = name ? text__choice(name, weights, ARRAY_SIZE(weights)) : WEIGHT__CPU;
	request.path = request.path ?: default_input(weight);
	request.needs_time = name;
	request.by_latency = weight == WEIGHT__LATENCY;
	problem = argc ? "the file goes after -i" : find_problem(&request, weight, shows_idle);
	if (problem)
		usage_with_options_msg(export_usage, options, "%s", problem);

	if (weight == WEIGHT__WALL)
		return !!wall__export(&(struct wall_selection){
			.path = request.path, .times = request.times, .force = request.force,
		}, shows_idle, &output);
	if (!strcmp(request.path, "-"))
		outlast_one_interrupt();
	return export_output__open(&output, request.path) ||
	       export_output__close(&output, samples__export(&request, &output));
}
