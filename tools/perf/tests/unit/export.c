// SPDX-License-Identifier: GPL-2.0
/* The profile, and the writers of folded stacks and of Chrome's trace format. */
#include <stdlib.h>
#include "export/flame-chart.h"
#include "export/folded.h"
#include "export/trace-json.h"
#include "tests/unit/unit.h"

UNIT_TEST(export_table_numbers_each_item_once)
{
	u32 ids[9][64] = {}, nr = 0;
	struct table table;

	table__init(&table);
	CHECK_EQ(table__add(&table, "", 0), 0);
	for (int i = 0; i < 5000; i++) {
		/* They differ in their lengths, or in one byte at the start or the end. */
		size_t length = unit__random(9), size = 3 * length + 2, which = unit__random(64);
		u8 bytes[32] = { which % 8 };
		u32 id;

		bytes[size - 1] = which / 8;
		id = table__add(&table, bytes, size);
		ids[length][which] = ids[length][which] ?: ++nr;
		CHECK_EQ(id, ids[length][which]);
		CHECK_EQ(table__at(&table, id)->size, size);
		CHECK(!memcmp(table__at(&table, id)->data, bytes, size + 1));
	}
	table__exit(&table);
}

static char *folded_text(struct profile *profile)
{
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	CHECK(!profile__finish(profile) && !folded__write(out, profile));
	fclose(out);
	profile__exit(profile);
	return text;
}

/* A reader cuts a line at its last space, and the stack at each ';'. */
UNIT_TEST(export_folded_stacks_split_into_their_frames)
{
	for (int i = 0; i < 500; i++) {
		int depth = 1 + (int)unit__random(6);
		char names[6][8] = {}, *line, *rest, *weight;
		struct profile profile;
		u32 frames[6];

		profile__init(&profile);
		for (int frame = 0; frame < depth; frame++) {
			for (u32 at = 1 + unit__random(7); at--;)
				names[frame][at] = "ab; :\n"[unit__random(6)];
			frames[depth - 1 - frame] = profile__frame(&profile, names[frame], 0);
		}
		profile__add(&profile, profile__stack(&profile, frames, depth - 1), 0);
		profile__add(&profile, profile__stack(&profile, frames, depth), 1ULL << 40);
		profile__add(&profile, profile__stack(&profile, frames, depth), i);
		line = folded_text(&profile);

		weight = strrchr(line, ' ');
		CHECK_EQ(strtoull(weight, &rest, 10), (1ULL << 40) + i);
		CHECK_STR(rest, "\n");
		*weight = '\0';
		rest = line;
		for (int frame = 0; frame < depth; frame++) {
			for (char *at = names[frame]; (at = strpbrk(at, ";\n"));)
				*at = *at == ';' ? ':' : '?';
			CHECK(rest && !strcmp(strsep(&rest, ";"), names[frame]));
		}
		CHECK(!rest);
		free(line);
	}
}

/* On a large machine, the latency of a sample is less than the unit. */
UNIT_TEST(export_rounding_keeps_the_total)
{
	u64 ns = 0, us = 0;
	struct profile profile;
	char name[16], *text;

	profile__init(&profile);
	profile.is_time = true;
	for (int i = 0; i < 3000; i++) {
		u32 weight = 1 + unit__random(700), frame;

		snprintf(name, sizeof(name), "f%d", i);
		frame = profile__frame(&profile, name, 0);
		profile__add(&profile, profile__stack(&profile, &frame, 1), weight);
		ns += weight;
	}
	text = folded_text(&profile);
	for (char *at = text; (at = strchr(at, ' ')); at++)
		us += strtoull(at, NULL, 10);
	CHECK(llabs((long long)(1000 * us - ns)) <= 501);
	free(text);
}

#define NR_LEVELS	4
#define NR_NAMES	3

/* Adds up the time of each name at each level. The slices must nest, and be in order. */
static void read_slices(char *text, u64 times[NR_LEVELS][NR_NAMES])
{
	u64 starts[NR_LEVELS], last = 0;
	int names[NR_LEVELS], depth = 0;

	for (char *line; (line = strsep(&text, "\n"));) {
		const char *ts = strstr(line, "\"ts\":");
		u64 time;
		int name;

		if (!ts || strstr(line, "\"ph\":\"M\""))
			continue;
		time = (u64)(1000 * strtod(strchr(ts, ':') + 1, NULL) + 0.5);
		name = line[strlen(line) - (line[strlen(line) - 1] == ',' ? 4 : 3)] - 'a';
		CHECK(time >= last && name >= 0 && name < NR_NAMES);
		last = time;
		if (strstr(line, "\"ph\":\"B\"")) {
			CHECK(depth < NR_LEVELS);
			names[depth] = name;
			starts[depth++] = time;
		} else {
			CHECK(depth > 0 && names[depth - 1] == name);
			if (!depth)
				break;
			depth--;
			times[depth][name] += time + 1 - starts[depth];
		}
	}
	CHECK_EQ(depth, 0);
}

UNIT_TEST(export_flame_chart_has_the_time_of_its_samples)
{
	u64 want[NR_LEVELS][NR_NAMES] = {}, got[NR_LEVELS][NR_NAMES] = {}, time = 1000000;
	struct flame_chart chart;
	struct trace_json trace;
	struct profile profile;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	profile__init(&profile);
	trace_json__begin(&trace, out);
	flame_chart__init(&chart, &trace, &profile);
	for (int i = 0; i < 2000; i++) {
		u32 frames[NR_LEVELS + 1], depth = 1 + unit__random(NR_LEVELS);
		u64 span = 1000 + unit__random(1000);

		frames[depth] = profile__frame(&profile, unit__random(50) ? "old" : "new", 0);
		for (u32 level = 0; level < depth; level++) {
			const char name[2] = { (char)('a' + unit__random(NR_NAMES)) };

			frames[depth - 1 - level] = profile__frame(&profile, name, 0);
			want[level][*name - 'a'] += span;
		}
		time += unit__random(4) ? span : 2 * span;
		flame_chart__add(&chart, (struct trace_point){ 7, 8, time }, span,
				 profile__stack(&profile, frames, depth + 1));
	}
	flame_chart__exit(&chart);
	trace_json__end(&trace);
	fclose(out);
	read_slices(text, got);
	CHECK(!memcmp(got, want, sizeof(got)));
	profile__exit(&profile);
	free(text);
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

static void write_overview(struct trace_json *trace)
{
	trace_json__counter(trace, 7, 1500, "faults", 0.25);
	trace_json__instant(trace, (struct trace_point){ 7, 8, 2000 },
			    (struct trace_slice){ "now", { { "no", NULL }, { "why", "x" } } },
			    true);
}

UNIT_TEST(export_trace_events)
{
	check_trace(write_nothing, "");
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
	check_trace(write_overview, "{'traceEvents':[\n"
		    "{'ph':'C','pid':7,'tid':7,'ts':1.500,'name':'faults','args':{'value':0.25}},\n"
		    "{'ph':'i','pid':7,'tid':8,'ts':2.000,'name':'now','s':'g','args':{'why':'x'}}\n"
		    "]}\n");
	check_trace(write_flows, "{'traceEvents':[\n"
		    "{'ph':'s','pid':7,'tid':7,'ts':1.000,'name':'wake','cat':'wake','id':1},\n"
		    "{'ph':'f','pid':9,'tid':10,'ts':2.000,'name':'wake','cat':'wake','id':1},\n"
		    "{'ph':'s','pid':7,'tid':7,'ts':1.000,'name':'wake','cat':'wake','id':2},\n"
		    "{'ph':'f','pid':9,'tid':10,'ts':2.000,'name':'wake','cat':'wake','id':2}\n"
		    "]}\n");
}
