// SPDX-License-Identifier: GPL-2.0
/* perf wall record: runs perf record with the best events that this user may have. */
#include <api/fs/tracing_path.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <unistd.h>
#include "builtin.h"
#include "util/callchain.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/record.h"
#include "wall/alloc.h"
#include "wall/hooks.h"

static const char *const defaults[] = {
	"record", "-e", "cpu-clock", "-F", "499", "--switch-events", "--sample-cpu",
	"--clockid", "monotonic", "--mark-span",
};

/*
 * libc has no frame pointers, so only DWARF finds the function that called it to wait. But
 * that copies stack memory into the file, so it is only for processes that the user named.
 */
int wall__choose_call_graph(const struct wall_toggles *toggles, struct record_opts *opts)
{
	struct target *target = &opts->target;
	bool is_named = !target__has_cpu(target) &&
			(target->pid || target->tid || target__none(target));

	if (!toggles->wanted || opts->call_graph_set)
		return 0;
	return record_opts__parse_callchain(opts, &callchain_param, is_named ? "dwarf" : "fp",
					    false);
}

static bool may_trace(void)
{
	char *path = get_events_file("sched/sched_switch/format");
	/* Not access(), which disregards the capabilities of a user who is not root. */
	bool is_readable = path && !faccessat(AT_FDCWD, path, R_OK, AT_EACCESS);

	put_events_file(path);
	return is_readable && perf_event_paranoid_check(-1);
}

int wall__record(int argc, const char **argv)
{
	const char **all = wall__or_exit(zalloc((ARRAY_SIZE(defaults) + argc + 1) * sizeof(*all)));
	int nr = ARRAY_SIZE(defaults), status;

	for (int i = 1; i < argc && strcmp(argv[i], "--"); i++) {
		if (strstarts(argv[i], "--switch-output")) {
			pr_err("--switch-output would lose the waits that cross from file to file\n");
			free(all);
			return -1;
		}
	}
	memcpy(all, defaults, sizeof(defaults));
	if (may_trace())
		all[nr++] = "--wakeups";
	else
		pr_warning("Without root, or tracefs and CAP_PERFMON, the report will have no wakers, preemptors or\n"
			   "stacks of waits, will not tell sleep from I/O, and will count a wait for a CPU after a\n"
			   "wake-up as blocked.\n");
	memcpy(all + nr, argv + 1, (argc - 1) * sizeof(*argv));
	status = cmd_record(nr + argc - 1, all);
	free(all);
	return status;
}
