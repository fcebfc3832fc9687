// SPDX-License-Identifier: GPL-2.0
/* perf snapshot: talks to a running 'perf record --snapshot-queue', and explains its files. */
#include <string.h>
#include <subcmd/parse-options.h>
#include "builtin.h"
/* The daemon comes later in the patch series than this command. */
#ifdef HAVE_DAEMON_SESSIONS
#include "daemon/hooks.h"
#endif
/* So does the explanation, which needs perf wall. */
#ifdef HAVE_SNAPSHOT_EXPLAIN
#include "snapshot/explain/explain.h"
#endif
#include "snapshot/hooks.h"
#include "snapshot/ipc/client.h"
#include "snapshot/recover/command.h"

static const char * const snapshot_usage[] = {
	"perf snapshot [<options>] take [<label>]",
	"perf snapshot [<options>] list",
	"perf snapshot [<options>] dump [<id>...]",
	"perf snapshot [<options>] drop <id>...",
	"perf snapshot [<options>] status",
	"perf snapshot recover [-o <output>] [<options>]",
#ifdef HAVE_SNAPSHOT_EXPLAIN
	"perf snapshot [<options>] explain <file>",
#endif
	NULL
};

int cmd_snapshot(int argc, const char **argv)
{
	static const char *const verbs[] = {
		"take", "list", "dump", "drop", "status", "recover",
#ifdef HAVE_SNAPSHOT_EXPLAIN
		"explain",
#endif
		NULL
	};
	const char *const *verb = verbs, *json_argument = "-j", *input = NULL;
#ifdef HAVE_DAEMON_SESSIONS
	struct daemon_choice daemon = {};
#endif
	bool json = false, prometheus = false, force = false, prints_table;
	int pid = 0;
	const struct option options[] = {
		OPT_INTEGER('p', "pid", &pid, "the recorder to ask (default: the only one)"),
#ifdef HAVE_DAEMON_SESSIONS
		OPT_DAEMON_CHOICE(&daemon),
#endif
		OPT_BOOLEAN('j', "json", &json, "print tables as JSON Lines"),
		OPT_STRING('i', "input", &input, "file", "the file to explain"),
		OPT_BOOLEAN('f', "force", &force, "explain a file of another user"),
		OPT_BOOLEAN(0, "prometheus", &prometheus, "print status as Prometheus metrics"),
		OPT_END()
	};

	if (argc > 1 && !strcasecmp(argv[1], "recover"))
		return snapshot_recover(argc - 1, argv + 1);
	argc = parse_options_subcommand(argc, argv, options, verbs, (const char **)snapshot_usage,
					0);
	if (!argc)
		usage_with_options(snapshot_usage, options);

	while (*verb && strcasecmp(*verb, argv[0]))
		verb++;
	if (!*verb)
		usage_with_options_msg(snapshot_usage, options, "unknown command '%s'", argv[0]);
	if (!strcmp(*verb, "recover"))
		usage_with_options_msg(snapshot_usage, options, "recover's options come after it");
#ifdef HAVE_SNAPSHOT_EXPLAIN
	if (!strcmp(*verb, "explain") && (argc + !!input != 2 || prometheus))
		usage_with_options_msg(snapshot_usage, options, "explain takes one file");
	if (!strcmp(*verb, "explain"))
		return snapshot__explain(input ?: argv[1], json, force);
#endif
	if (force || input)
		usage_with_options_msg(snapshot_usage, options, "-%c goes with explain",
				       force ? 'f' : 'i');
	prints_table = !strcmp(*verb, "list") || !strcmp(*verb, "status");
	if (argc > 1 && prints_table)
		usage_with_options_msg(snapshot_usage, options, "%s takes no arguments", *verb);
	if (json && !prints_table)
		usage_with_options_msg(snapshot_usage, options,
				       "-j goes with list and status, and with explain");
	if (prometheus && (json || strcmp(*verb, "status") != 0))
		usage_with_options_msg(snapshot_usage, options,
				       "--prometheus goes with status, and without -j");
#ifdef HAVE_DAEMON_SESSIONS
	if (!daemon__choose_recorder(&daemon, &pid))
		return 1;
#endif
	if (prometheus)
		return snapshot_client__ask(pid, "metrics", 0, NULL);
	if (json)
		return snapshot_client__ask(pid, *verb, 1, &json_argument);
	return snapshot_client__ask(pid, *verb, argc - 1, argv + 1);
}
