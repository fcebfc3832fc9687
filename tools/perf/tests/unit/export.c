// SPDX-License-Identifier: GPL-2.0
/* The writers of folded stacks and of Chrome's trace format. */
#include <stdlib.h>
#include "export/folded.h"
#include "export/trace-json.h"
#include "tests/unit/unit.h"

/* A reader cuts a line at its last space, and the stack at each ';'. */
UNIT_TEST(export_folded_stacks_split_into_their_frames)
{
	struct strbuf stack = STRBUF_INIT;

	for (int i = 0; i < 500; i++) {
		int depth = 1 + (int)unit__random(6);
		char names[6][8] = {}, *line, *rest, *weight;
		size_t size;
		FILE *out = open_memstream(&line, &size);

		for (int frame = 0; frame < depth; frame++) {
			for (u32 at = unit__random(8); at--;)
				names[frame][at] = "ab; :"[unit__random(5)];
			CHECK(!folded__add_frame(&stack, frame, names[frame]));
		}
		folded__write(out, "dropped", NULL, 0);
		folded__write(out, stack.buf, i % 2 ? "leaf" : NULL, (1ULL << 40) + i);
		fclose(out);

		weight = strrchr(line, ' ');
		CHECK_EQ(strtoull(weight, &rest, 10), (1ULL << 40) + i);
		CHECK_STR(rest, "\n");
		*weight = '\0';
		rest = line;
		for (int frame = 0; frame < depth; frame++) {
			for (char *at = names[frame]; (at = strchr(at, ';'));)
				*at = ':';
			CHECK(rest && !strcmp(strsep(&rest, ";"), names[frame]));
		}
		CHECK(i % 2 ? rest && !strcmp(rest, "leaf") : !rest);
		free(line);
	}
	strbuf_release(&stack);
}

/* @want has ' for each ", and its times are in microseconds. */
static void check_trace(void (*write)(struct trace_json *trace), const char *want)
{
	struct trace_json trace;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	trace_json__begin(&trace, out);
	write(&trace);
	trace_json__end(&trace);
	fclose(out);
	for (char *at = text; (at = strchr(at, '"'));)
		*at = '\'';
	CHECK_STR(text, want);
	free(text);
}

static void write_nothing(struct trace_json *trace __maybe_unused)
{
}

static void write_names(struct trace_json *trace)
{
	trace_json__name_thread(trace, 7, 7, "main");
	trace_json__name_thread(trace, 7, 8, "a\"b");
}

static void write_slices(struct trace_json *trace)
{
	const struct trace_slice slices[] = {
		{ "outer", { { "by", "x" } } }, { .name = NULL }, { "inner", { { "by", NULL } } },
	};

	trace_json__slices(trace, (struct trace_point){ 7, 8, 1005 }, 5000000000020, slices, 3);
}

static void write_flows(struct trace_json *trace)
{
	for (int i = 0; i < 2; i++)
		trace_json__flow(trace, "wake", (struct trace_point){ 7, 7, 1000 },
				 (struct trace_point){ 9, 10, 2000 });
}

UNIT_TEST(export_trace_events)
{
	check_trace(write_nothing, "{'traceEvents':[\n]}\n");
	check_trace(write_names, "{'traceEvents':[\n"
		    "{'ph':'M','pid':7,'tid':7,'ts':0.000,'name':'thread_name','args':{'name':'main'}},\n"
		    "{'ph':'M','pid':7,'tid':7,'ts':0.000,'name':'process_name','args':{'name':'main'}},\n"
		    "{'ph':'M','pid':7,'tid':8,'ts':0.000,'name':'thread_name','args':{'name':'a\\'b'}}\n"
		    "]}\n");
	check_trace(write_slices, "{'traceEvents':[\n"
		    "{'ph':'B','pid':7,'tid':8,'ts':1.005,'name':'outer','args':{'by':'x'}},\n"
		    "{'ph':'B','pid':7,'tid':8,'ts':1.005,'name':'inner'},\n"
		    "{'ph':'E','pid':7,'tid':8,'ts':5000000000.020,'name':'inner'},\n"
		    "{'ph':'E','pid':7,'tid':8,'ts':5000000000.020,'name':'outer'}\n"
		    "]}\n");
	check_trace(write_flows, "{'traceEvents':[\n"
		    "{'ph':'s','pid':7,'tid':7,'ts':1.000,'name':'wake','cat':'wake','id':1},\n"
		    "{'ph':'f','pid':9,'tid':10,'ts':2.000,'name':'wake','cat':'wake','id':1},\n"
		    "{'ph':'s','pid':7,'tid':7,'ts':1.000,'name':'wake','cat':'wake','id':2},\n"
		    "{'ph':'f','pid':9,'tid':10,'ts':2.000,'name':'wake','cat':'wake','id':2}\n"
		    "]}\n");
}
