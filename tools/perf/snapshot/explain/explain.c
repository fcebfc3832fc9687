// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "snapshot/explain/explain.h"
#include "snapshot/explain/screen.h"
#include "util/debug.h"

/* A stall may leave no trace on the CPUs. Then the time just before the trigger is the suspect. */
static void read_waits(struct explanation *explanation, const char *path, bool force)
{
	const struct usage *usage = &explanation->input.usage;
	const struct verdict *verdict = &explanation->verdict;
	struct waiters *waiters = &explanation->waiters;

	if (verdict->finding == FINDING__TOO_SHORT)
		return;
	waiters->from = verdict->from;
	waiters->to = verdict->to;
	waiters->earliest = verdict->from - (verdict->from - usage->start) / 10;
	waiters->has_culprit = verdict->nr_culprits;
	if (verdict->finding == FINDING__STEADY) {
		if (usage->trigger <= usage->start)
			return;
		waiters->from = usage->trigger - (usage->trigger - usage->start) / 4;
		waiters->earliest = usage->start + (usage->trigger - usage->start) / 3;
	}
	/* What the samples show is still worth printing. */
	if (waiters__read(waiters, path, force))
		pr_err("So the explanation does not say who waited.\n");
}

static int explain(struct explanation *explanation, const char *path, bool json, bool force)
{
	if (!verdict__reach(&explanation->verdict, &explanation->input.usage))
		return -ENOMEM;
	if (json) {
		explanation__print_json(explanation);
		return 0;
	}
	if (explanation->input.has_schedule && !explanation->input.is_partial)
		read_waits(explanation, path, force);
	return explanation__print(explanation) ? 0 : -ENOMEM;
}

int snapshot__explain(const char *path, bool json, bool force)
{
	struct explanation explanation = {};
	int err = explain_input__read(&explanation.input, path, force);

	if (!err) {
		err = explain(&explanation, path, json, force);
		if (err)
			pr_err("perf snapshot explain: out of memory\n");
	}
	verdict__exit(&explanation.verdict);
	explain_input__exit(&explanation.input);
	return err || explanation.input.is_partial;
}
