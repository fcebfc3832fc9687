// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "common/units.h"
#include "export/trace-json.h"

void trace_json__begin(struct trace_json *trace, FILE *out)
{
	*trace = (struct trace_json){ .out = out };
}

void trace_json__end(struct trace_json *trace)
{
	if (trace->nr_events)
		fputs("\n]}\n", trace->out);
	json__exit(&trace->json);
}

/* Returns the event, to which the caller may add members. */
static struct json *begin_event(struct trace_json *trace, const char *phase, struct trace_point at,
				const char *name)
{
	struct json *json = &trace->json;

	json__begin_object(json, NULL);
	json__string(json, "ph", phase);
	json__int(json, "pid", at.pid);
	json__int(json, "tid", at.tid);
	json__literal(json, "ts", units__decimal(at.time, 3).s);
	json__string(json, "name", name);
	return json;
}

static void end_event(struct trace_json *trace)
{
	json__end_object(&trace->json);
	fputs(trace->nr_events++ ? ",\n" : "{\"traceEvents\":[\n", trace->out);
	fputs(json__take(&trace->json), trace->out);
}

static void add_arguments(struct json *json, const struct trace_slice *slice)
{
	int nr = 0;

	for (size_t i = 0; i < ARRAY_SIZE(slice->arguments); i++) {
		if (!slice->arguments[i].value)
			continue;
		if (!nr++)
			json__begin_object(json, "args");
		json__string(json, slice->arguments[i].name, slice->arguments[i].value);
	}
	if (nr)
		json__end_object(json);
}

static void write_event(struct trace_json *trace, const char *phase, struct trace_point at,
			struct trace_slice event)
{
	if (!event.name)
		return;
	add_arguments(begin_event(trace, phase, at, event.name), &event);
	end_event(trace);
}

void trace_json__name_process(struct trace_json *trace, int pid, const char *name)
{
	write_event(trace, "M", (struct trace_point){ pid, pid, 0 },
		    (struct trace_slice){ "process_name", { { "name", name } } });
}

void trace_json__name_thread(struct trace_json *trace, int pid, int tid, const char *name)
{
	write_event(trace, "M", (struct trace_point){ pid, tid, 0 },
		    (struct trace_slice){ "thread_name", { { "name", name } } });
	if (pid == tid)
		trace_json__name_process(trace, pid, name);
}

/* As a begin and an end. Viewers round a start plus a duration, and slices would then overlap. */
void trace_json__begin_slice(struct trace_json *trace, struct trace_point at,
			     struct trace_slice slice)
{
	write_event(trace, "B", at, slice);
}

void trace_json__end_slice(struct trace_json *trace, struct trace_point at, const char *name)
{
	write_event(trace, "E", at, (struct trace_slice){ .name = name });
}

void trace_json__slices(struct trace_json *trace, struct trace_point start, u64 end,
			const struct trace_slice *slices, int nr)
{
	struct trace_point stop = { start.pid, start.tid, end };

	for (int i = 0; i < nr; i++)
		trace_json__begin_slice(trace, start, slices[i]);
	while (nr--)
		trace_json__end_slice(trace, stop, slices[nr].name);
}

/* A flow's name is also its category. */
static void write_flow_end(struct trace_json *trace, const char *phase, struct trace_point at,
			   const char *name)
{
	struct json *json = begin_event(trace, phase, at, name);

	json__string(json, "cat", name);
	json__u64(json, "id", trace->nr_flows);
	end_event(trace);
}

void trace_json__flow(struct trace_json *trace, const char *name, struct trace_point from,
		      struct trace_point to)
{
	trace->nr_flows++;
	write_flow_end(trace, "s", from, name);
	write_flow_end(trace, "f", to, name);
}

void trace_json__instant(struct trace_json *trace, struct trace_point at, struct trace_slice event,
			 bool is_global)
{
	struct json *json = begin_event(trace, "i", at, event.name);

	json__string(json, "s", is_global ? "g" : "t");
	add_arguments(json, &event);
	end_event(trace);
}

void trace_json__counter(struct trace_json *trace, int pid, u64 time, const char *name,
			 double value)
{
	struct json *json = begin_event(trace, "C", (struct trace_point){ pid, pid, time }, name);
	char text[32];

	snprintf(text, sizeof(text), "%.15g", value);
	json__begin_object(json, "args");
	json__literal(json, "value", text);
	json__end_object(json);
	end_event(trace);
}
