// SPDX-License-Identifier: GPL-2.0
#include <linux/time64.h>
#include <math.h>
#include <time.h>
#include "export/overview.h"

/* A counter keeps its value until the next, so only changes are written, and a 0 at the end. */
static void write_busy_cpus(struct trace_json *trace, const struct busy_cpus *busy)
{
	double last = -1;

	for (size_t i = 0; busy->nr && i <= busy->nr; i++) {
		double value = i < busy->nr ? round(1000 * busy_cpus__at(busy, i)) / 1000 : 0;

		if (value != last || i == busy->nr)
			trace_json__counter(trace, OVERVIEW_PID, busy->start + i * busy->step,
					    "busy CPUs", value);
		last = value;
	}
}

static void write_trigger(struct trace_json *trace, const struct export_origin *origin)
{
	const struct snapshot_header *snapshot = &origin->snapshot;
	u64 ns = export_origin__time_of_day(origin, snapshot->time);
	char name[sizeof(snapshot->trigger) + 16], date[32], moment[48];
	time_t seconds = (time_t)(ns / NSEC_PER_SEC);
	struct tm parts;
	bool has_date = ns && gmtime_r(&seconds, &parts) &&
			strftime(date, sizeof(date), "%Y-%m-%dT%H:%M:%S", &parts);
	const struct trace_slice event = { name, {
		{ "cause", *snapshot->cause ? snapshot->cause : NULL },
		{ "label", *snapshot->label ? snapshot->label : NULL },
		{ "time", has_date ? moment : NULL },
	} };

	snprintf(name, sizeof(name), "trigger: %s", snapshot->trigger);
	if (has_date)
		snprintf(moment, sizeof(moment), "%s.%03dZ", date,
			 (int)(ns / NSEC_PER_MSEC % 1000));
	trace_json__instant(trace, overview__at(snapshot->time), event, true);
}

void overview__write(struct trace_json *trace, const struct busy_cpus *busy,
		     const struct export_origin *origin)
{
	if (busy->nr || origin->is_snapshot)
		trace_json__name_process(trace, OVERVIEW_PID, "overview");
	write_busy_cpus(trace, busy);
	if (origin->is_snapshot)
		write_trigger(trace, origin);
}
