// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>
#include "common/compat.h"
#include "stat/csv.h"
#include "stat/leader/csv-lines.h"
#include "stat/leader/line.h"
#include "stat/leader/missing.h"
#include "util/evlist.h"
#include "util/units.h"

/* Text is copied in blocks of this size, so there must be room for one after every text. */
#define BLOCK		32
/* For a line's numbers, their separators, the metric's unit and the marks. */
#define LINE_ROOM	(8 * BLOCK + TICK_MARKS_SIZE)

enum probe { PROBE__COUNTED, PROBE__ZERO, PROBE__MULTIPLEXED, PROBE__NOT_COUNTED, NR_PROBES };

struct piece {
	const char	*text;
	size_t		len;
};

struct csv_line {
	const struct leader_line	*counted;
	/* The denominator of its rate, @counted for the CPUs utilized, or NULL for no metric. */
	const struct leader_line	*clock;
	double				scale;
	/* What is between the time and the count, and between the count and the run time. */
	struct piece			cpus, name;
	struct evsel			*evsel;
};

struct csv_lines {
	struct stat_rows	*rows;
	struct stat_row_style	probe_style;
	char			sep;
	struct csv_line		*lines;
	size_t			nr, max;
	/* The first made-up row, into which the pieces point; and the row that is printed. */
	char			*fixed, *text;
};

static char *put(char *to, struct piece piece)
{
	for (size_t i = 0; i < piece.len; i += BLOCK)
		memcpy(to + i, piece.text + i, BLOCK);
	return to + piece.len;
}

#define put_literal(to, text) ((char *)mempcpy(to, text, sizeof(text) - 1))

#define EIGHT_DIGITS 100000000

/*
 * The digits of @value, one in each byte, with the first in the lowest. Each step halves all the
 * groups of digits at once, and multiplies in place of dividing by 100 and by 10.
 */
static u64 eight_digits(u32 value)
{
	u64 fours = value / 10000 | (u64)(value % 10000) << 32;
	u64 high = (fours * 10486 >> 20) & 0x7f0000007fULL;
	u64 twos = high | (fours - 100 * high) << 16;

	high = (twos * 103 >> 10) & 0x000f000f000f000fULL;
	return high | (twos - 10 * high) << 8;
}

/* Writes the last @nr of them. */
static char *put_digits(char *to, u64 digits, int nr)
{
	u64 text = htole64((digits | 0x3030303030303030ULL) >> 8 * (8 - nr));

	memcpy(to, &text, sizeof(text));
	return to + nr;
}

static __always_inline char *put_whole(char *to, u64 value)
{
	u64 digits;

	if (value >= EIGHT_DIGITS)
		return stpcpy(to, units__decimal(value, 0).s);
	digits = eight_digits(value);
	return put_digits(to, digits, 8 - __builtin_ctzll(digits | 1ULL << 56) / 8);
}

/* These return NULL if a number is too large. @decimals is 3 or 6. */
static __always_inline char *put_real(char *to, double value, int decimals)
{
	u32 one = decimals == 3 ? 1000 : 1000000;
	double units = stat_csv__units(value, decimals);

	if (!(units < STAT_CSV_MAX))
		return NULL;
	to = put_whole(to, (u64)units / one);
	*to++ = '.';
	return put_digits(to, eight_digits((u64)units % one), decimals);
}

/* Computes as util/stat-shadow.c does, so that the last digit is the same. */
static char *put_metric(char *to, const struct csv_line *line, double count, char sep)
{
	bool is_clock = line->clock == line->counted;
	double time = (double)(is_clock ? line->clock->duration : line->clock->counts.val);
	char prefix = ' ';

	if (!time) {
		*to++ = sep;
		return to;
	}
	to = put_real(to, is_clock ? count / (time * line->scale) :
			  convert_unit_double(1e9 * count / time, &prefix), 3);
	if (!to)
		return NULL;
	*to++ = sep;
	if (is_clock)
		return put_literal(to, "CPUs utilized");
	*to = prefix;
	return put_literal(to + (prefix != ' '), "/sec");
}

static bool is_counted(const struct csv_line *line)
{
	return line->counted->counts.run && line->counted->counts.ena;
}

static char *put_count(char *to, const struct csv_line *line)
{
	u64 val = line->counted->counts.val;

	if (!is_counted(line))
		return stpcpy(to, line->evsel->supported ? "<not counted>" : "<not supported>");
	if (line->scale < 1)
		return put_real(to, (double)val * line->scale, 6);
	return val < (u64)STAT_CSV_MAX ? put_whole(to, val) : NULL;
}

/* From the run time to the metric's unit. */
static char *put_end(char *to, const struct csv_line *line, char sep)
{
	const struct stat_cell *counts = &line->counted->counts;

	to = put_whole(to, counts->run);
	*to++ = sep;
	if (counts->run == counts->ena)
		to = put_literal(to, "100.00");
	else if (counts->run < counts->ena)
		to = put_literal(put_whole(to, 100 * counts->run / counts->ena), ".00");
	else
		return NULL;
	*to++ = sep;
	if (line->clock && is_counted(line))
		return put_metric(to, line, (double)counts->val * line->scale, sep);
	*to++ = sep;
	return to;
}

const char *csv_lines__format(struct csv_lines *csv, u64 time, size_t *len)
{
	char stamp[2 * BLOCK], *to = stpcpy(stamp, units__seconds(time).s);
	const struct piece start = { stamp, to + 1 - stamp };

	*to = csv->sep;
	to = csv->text;
	for (const struct csv_line *line = csv->lines; line < csv->lines + csv->nr; line++) {
		const unsigned int *marks = line->counted->marks;

		to = put_count(put(put(to, start), line->cpus), line);
		to = to ? put_end(put(to, line->name), line, csv->sep) : NULL;
		if (!to)
			return NULL;
		if (tick_marks__any(marks))
			to = tick_marks__put(to, marks);
		*to++ = '\n';
	}
	*len = to - csv->text;
	return csv->text;
}

static void note_line(struct perf_stat_config *config, struct evsel *evsel, int aggr_idx)
{
	struct csv_lines *csv = container_of(config->row_style, struct csv_lines, probe_style);

	if (csv->nr < csv->max)
		csv->lines[csv->nr++] = (struct csv_line){
			.evsel = evsel, .scale = evsel->scale,
			.counted = (struct leader_line *)evsel->priv + aggr_idx,
		};
}

/* Each clock gets a count of its own, so that a rate tells which of them it is over. */
static void make_up(struct evsel *evsel, enum probe probe, u64 *nr_clocks)
{
	u64 val = probe == PROBE__ZERO || probe == PROBE__NOT_COUNTED ? 0 :
		  (evsel__is_clock(evsel) ? ++*nr_clocks : 7) * NSEC_PER_MSEC;
	u64 ena = 3 * NSEC_PER_MSEC;
	u64 run = probe == PROBE__NOT_COUNTED ? 0 : probe == PROBE__MULTIPLEXED ? ena / 3 * 2 : ena;

	for (int i = 0; i < evsel->stats->nr_aggr; i++) {
		struct leader_line *line = (struct leader_line *)evsel->priv + i;

		line->duration = ena;
		if (line->nr_cpus && evsel->supported)
			line->counts = (struct stat_cell){ val, ena, run };
		evsel->stats->aggr[i].counts = stat_cell__counts(line->counts);
	}
}

/* Returns what perf's code prints for a made-up row, or NULL. Free it. */
static char *print_probe(struct csv_lines *csv, enum probe probe)
{
	struct stat_rows *rows = csv->rows;
	struct evsel *evsel;
	u64 nr_clocks = 0;
	char *text;

	evlist__for_each_entry(rows->evlist, evsel)
		make_up(evsel, probe, &nr_clocks);
	rows->config.walltime_nsecs_stats->mean = 3 * NSEC_PER_MSEC;
	csv->probe_style.begin_count = probe == PROBE__COUNTED ? note_line : NULL;
	rows->config.row_style = &csv->probe_style;
	text = stat_rows__print_aside(rows, BLOCK);
	rows->config.row_style = &rows->style;
	return text;
}

/* Whether @text is right for the line with the present clock. If so, it gives the pieces. */
static bool match(struct csv_line *line, struct piece text, char sep)
{
	char mine[LINE_ROOM], *end = put_end(mine, line, sep);
	size_t len = end ? (size_t)(end - mine) : SIZE_MAX;
	const char *stop = text.text + text.len, *count;

	if (len > text.len || memcmp(stop - len, mine, len))
		return false;
	stop -= len;
	mine[0] = sep;
	end = put_count(mine + 1, line);
	if (!end)
		return false;
	*end++ = sep;
	/* The time's separator is before @text. */
	count = memmem(text.text - 1, stop - text.text + 1, mine, end - mine);
	if (!count)
		return false;
	line->cpus = (struct piece){ text.text, count + 1 - text.text };
	count += end - mine - 1;
	line->name = (struct piece){ count, stop - count };
	return true;
}

static bool learn_line(struct csv_line *line, struct piece text, char sep)
{
	size_t aggr_idx = line->counted - (const struct leader_line *)line->evsel->priv;
	struct evsel *clock;

	if (match(line, text, sep))
		return true;
	if (evsel__is_clock(line->evsel)) {
		line->clock = line->counted;
		return match(line, text, sep);
	}
	evlist__for_each_entry(line->evsel->evlist, clock) {
		line->clock = (const struct leader_line *)clock->priv + aggr_idx;
		if (evsel__is_clock(clock) && match(line, text, sep))
			return true;
	}
	return false;
}

static bool learn(struct csv_lines *csv)
{
	const size_t time_len = strlen("0.000000000,");
	const char *text = print_probe(csv, PROBE__COUNTED), *end;

	csv->fixed = (char *)text;
	if (!text)
		return false;
	csv->text = malloc(strlen(text) + (csv->nr + 1) * LINE_ROOM);
	for (size_t i = 0; i < csv->nr; i++, text = end + 1) {
		end = strchr(text, '\n');
		if (!end || end < text + time_len ||
		    !learn_line(&csv->lines[i],
				(struct piece){ text + time_len, end - text - time_len }, csv->sep))
			return false;
	}
	return csv->text;
}

static bool prints_as_perf(struct csv_lines *csv, const char *theirs)
{
	size_t len;
	const char *mine = csv_lines__format(csv, 0, &len);

	return mine && theirs && strlen(theirs) == len && !memcmp(mine, theirs, len);
}

/* Excludes what made-up rows cannot show. */
static bool may_be_learnt(const struct stat_rows *rows)
{
	const struct perf_stat_config *config = &rows->config;
	struct evsel *evsel;

	if (!config->csv_output || config->json_output || strlen(config->csv_sep) != 1 ||
	    config->metric_only || config->interval_clear || rows->has_aliases)
		return false;
	evlist__for_each_entry(rows->evlist, evsel) {
		if (evsel__is_non_perf_event_open_pmu(evsel) || evsel->percore ||
		    (evsel->scale != 1 && !evsel__is_clock(evsel)) || evsel->scale > 1)
			return false;
	}
	return true;
}

struct csv_lines *csv_lines__new(struct stat_rows *rows)
{
	struct csv_lines *csv = may_be_learnt(rows) ? zalloc(sizeof(*csv)) : NULL;
	bool is_right;

	if (!csv)
		return NULL;
	csv->rows = rows;
	csv->probe_style = rows->style;
	csv->probe_style.end_line = NULL;
	csv->sep = *rows->config.csv_sep;
	csv->max = (size_t)evlist__nr_entries(rows->evlist) * rows->config.aggr_map->nr;
	csv->lines = calloc(csv->max + 1, sizeof(*csv->lines));
	is_right = csv->lines && learn(csv) && prints_as_perf(csv, csv->fixed);
	for (int probe = PROBE__COUNTED + 1; is_right && probe < NR_PROBES; probe++) {
		char *theirs = print_probe(csv, probe);

		is_right = prints_as_perf(csv, theirs);
		free(theirs);
	}
	if (is_right)
		return csv;
	csv_lines__delete(csv);
	return NULL;
}

void csv_lines__delete(struct csv_lines *csv)
{
	if (!csv)
		return;
	free(csv->lines);
	free(csv->fixed);
	free(csv->text);
	free(csv);
}
