// SPDX-License-Identifier: GPL-2.0
/* Parses perf daemon's arguments. */
#include <linux/string.h>
#include <signal.h>
#include <stdlib.h>
#include <subcmd/parse-options.h>
#include "daemon/client.h"
#include "daemon/hooks.h"
#include "daemon/locate.h"
#include "daemon/start.h"

static const char * const daemon_usage[] = {
	"perf daemon [<options>]",
	"perf daemon [<options>] start [--foreground]",
	"perf daemon [<options>] stop",
	"perf daemon [<options>] signal [--session <name>]",
	"perf daemon [<options>] ping [--session <name>]",
	NULL
};

/* With no @verb, the request is for the listing. False if the verb is unknown. */
static bool make_request(struct daemon_request *request, const char *verb, const char *session,
			 const char *separator)
{
	const char *name = session ?: DAEMON_EVERY_SESSION;

	memset(request, 0, sizeof(*request));
	if (!verb) {
		request->verb = DAEMON__LIST;
		request->list.verbose = verbose;
		request->list.separator = *separator;
	} else if (!strcmp(verb, "stop")) {
		request->verb = DAEMON__STOP;
	} else if (!strcmp(verb, "ping")) {
		request->verb = DAEMON__PING;
		strlcpy(request->ping.session, name, DAEMON_NAME_SIZE);
	} else if (!strcmp(verb, "signal")) {
		request->verb = DAEMON__SIGNAL;
		request->signal.number = SIGUSR2;
		strlcpy(request->signal.session, name, DAEMON_NAME_SIZE);
	} else {
		return false;
	}
	return true;
}

int daemon__command(int argc, const char **argv)
{
	static const char *const verbs[] = { "start", "stop", "signal", "ping", NULL };
	const char *config = NULL, *given_base = NULL, *session = NULL, *separator = "", *verb;
	bool foreground = false, starts;
	const struct option options[] = {
		OPT_STRING(0, "config", &config, "file", "default: perf's own config"),
		OPT_STRING(0, "base", &given_base, "dir", "in place of the config's daemon.base"),
		OPT_INCR('v', "verbose", &verbose, "list each session's files too"),
		OPT_STRING_OPTARG('x', "field-separator", &separator, "char",
				  "list with this between the fields", ","),
		OPT_BOOLEAN('f', "foreground", &foreground, "start: do not detach"),
		OPT_STRING(0, "session", &session, "name", "signal, ping: only this session"),
		OPT_END()
	};
	struct daemon_request request;
	char *base;
	int status;

	argc = parse_options_subcommand(argc, argv, options, verbs, (const char **)daemon_usage, 0);
	verb = argc ? argv[0] : NULL;
	starts = verb && !strcmp(verb, "start");
	if (!starts && !make_request(&request, verb, session, separator ?: "")) {
		pr_err(DAEMON_FAILED "unknown command '%s'\n", verb);
		return -1;
	}
	if (argc > 1)
		usage_with_options_msg(daemon_usage, options, "%s takes no arguments", verb);
	if (foreground && !starts)
		usage_with_options_msg(daemon_usage, options, "--foreground goes with start");
	if (session && (starts || request.verb == DAEMON__LIST || request.verb == DAEMON__STOP))
		usage_with_options_msg(daemon_usage, options,
				       "--session goes with signal and ping");
	if (starts)
		return daemon__start(config, given_base, foreground);

	base = daemon__find_base(config, given_base);
	status = base ? daemon_client__ask(base, &request) : -1;
	free(base);
	return status;
}
