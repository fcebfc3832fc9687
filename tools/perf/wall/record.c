// SPDX-License-Identifier: GPL-2.0
/* perf wall record: perf record, with the events that this user can have. */
#include <api/fs/tracing_path.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "builtin.h"
#include "util/debug.h"
#include "util/event.h"
#include "wall/hooks.h"
#include "wall/names.h"

/* libc has no frame pointers, so only DWARF finds the function that called it to wait. */
static const char *const defaults[] = {
	"record", "-e", "cpu-clock", "-F", "499", "--call-graph", "dwarf", "--switch-events",
	"--sample-cpu", "--clockid", "monotonic", "--mark-span",
};

static bool may_trace(void)
{
	char *path = get_events_file("sched/sched_switch/format");
	bool is_readable = path && !access(path, R_OK);

	put_events_file(path);
	return is_readable && perf_event_paranoid_check(-1);
}

int wall__record(int argc, const char **argv)
{
	const char **all = wall__zalloc((ARRAY_SIZE(defaults) + argc + 2) * sizeof(*all));
	int nr = ARRAY_SIZE(defaults), status;

	for (int i = 1; i < argc && strcmp(argv[i], "--"); i++) {
		if (strstr(argv[i], "--switch-output") == argv[i]) {
			pr_err("--switch-output would lose the waits that cross from file to file\n");
			free(all);
			return -1;
		}
	}
	memcpy(all, defaults, sizeof(defaults));
	if (!perf_event_paranoid_check(1))
		all[nr++] = "--user-callchains";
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
