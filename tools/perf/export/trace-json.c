// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "common/units.h"
#include "export/trace-json.h"

void trace_json__begin(struct trace_json *trace, FILE *out)
{
	*trace = (struct trace_json){ .out = out };
	fputs("{\"traceEvents\":[", out);
}

void trace_json__end(struct trace_json *trace)
{
	fputs("\n]}\n", trace->out);
	json__exit(&trace->json);
}

/* Every event is written as a slice is. Only a flow has an id, and its name is its category. */
static void write_event(struct trace_json *trace, const char *phase, struct trace_point at,
			struct trace_slice event, u64 flow_id)
{
	struct json *json = &trace->json;

	if (!event.name)
		return;
	json__begin_object(json, NULL);
	json__string(json, "ph", phase);
	json__int(json, "pid", at.pid);
	json__int(json, "tid", at.tid);
	json__literal(json, "ts", units__decimal(at.time, 3).s);
	json__string(json, "name", event.name);
	if (flow_id) {
		json__string(json, "cat", event.name);
		json__u64(json, "id", flow_id);
	}
	if (event.arguments[0].value || event.arguments[1].value) {
		json__begin_object(json, "args");
		for (size_t i = 0; i < ARRAY_SIZE(event.arguments); i++) {
			if (event.arguments[i].value)
				json__string(json, event.arguments[i].name,
					     event.arguments[i].value);
		}
		json__end_object(json);
	}
	json__end_object(json);
	fputs(trace->nr_events++ ? ",\n" : "\n", trace->out);
	fputs(json__take(json), trace->out);
}

void trace_json__name_thread(struct trace_json *trace, int pid, int tid, const char *name)
{
	struct trace_slice event = { "thread_name", { { "name", name } } };
	struct trace_point at = { pid, tid, 0 };

	write_event(trace, "M", at, event, 0);
	event.name = "process_name";
	if (pid == tid)
		write_event(trace, "M", at, event, 0);
}

/* As a begin and an end. Viewers round a start plus a duration, and slices would then overlap. */
void trace_json__slices(struct trace_json *trace, struct trace_point start, u64 end,
			const struct trace_slice *slices, int nr)
{
	struct trace_point stop = { start.pid, start.tid, end };

	for (int i = 0; i < nr; i++)
		write_event(trace, "B", start, slices[i], 0);
	while (nr--)
		write_event(trace, "E", stop, (struct trace_slice){ .name = slices[nr].name }, 0);
}

void trace_json__flow(struct trace_json *trace, const char *name, struct trace_point from,
		      struct trace_point to)
{
	write_event(trace, "s", from, (struct trace_slice){ .name = name }, ++trace->nr_flows);
	write_event(trace, "f", to, (struct trace_slice){ .name = name }, trace->nr_flows);
}
