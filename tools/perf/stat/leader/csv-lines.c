// SPDX-License-Identifier: GPL-2.0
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
	struct evsel			*evsel;
	int				aggr_idx;
	const struct perf_counts_values	*counts;
	/* The denominator of its rate, @counts for the CPUs utilized, or NULL for no metric. */
	const struct perf_counts_values	*clock;
	const struct leader_line	*extras;
	/* What is between the time and the count, and between the count and the run time. */
	struct piece			cpus, name;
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

static __always_inline char *put_number(char *to, u64 units, int decimals)
{
	char digits[2 * BLOCK], *first = units__put_digits(digits + BLOCK, units, decimals);

	memcpy(to, first, BLOCK);
	return to + (digits + BLOCK - first);
}

/* These return NULL if a number is too large. */
static __always_inline char *put_real(char *to, double value, int decimals)
{
	double units = stat_csv__units(value, decimals);

	return units < STAT_CSV_MAX ? put_number(to, (u64)units, decimals) : NULL;
}

/* Computes as util/stat-shadow.c does, so that the last digit is the same. */
static char *put_metric(char *to, const struct csv_line *line, double count, char sep)
{
	bool is_clock = line->clock == line->counts;
	double time = (double)(is_clock ? line->extras->duration : line->clock->val);
	char prefix = ' ';

	if (!time) {
		*to++ = sep;
		return to;
	}
	to = put_real(to, is_clock ? count / (time * line->evsel->scale) :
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
	return line->counts->run && line->counts->ena;
}

static char *put_count(char *to, const struct csv_line *line)
{
	if (!is_counted(line))
		return stpcpy(to, line->evsel->supported ? "<not counted>" : "<not supported>");
	if (line->evsel->scale < 1)
		return put_real(to, (double)line->counts->val * line->evsel->scale, 6);
	return line->counts->val < (u64)STAT_CSV_MAX ? put_number(to, line->counts->val, 0) : NULL;
}

/* From the run time to the metric's unit. */
static char *put_end(char *to, const struct csv_line *line, char sep)
{
	const struct perf_counts_values *counts = line->counts;

	to = put_number(to, counts->run, 0);
	*to++ = sep;
	if (counts->run == counts->ena)
		to = put_literal(to, "100.00");
	else if (counts->run < counts->ena)
		to = put_number(to, 100 * counts->run / counts->ena * 100, 2);
	else
		return NULL;
	*to++ = sep;
	if (line->clock && is_counted(line))
		return put_metric(to, line, (double)counts->val * line->evsel->scale, sep);
	*to++ = sep;
	return to;
}

const char *csv_lines__format(struct csv_lines *csv, u64 time, size_t *len)
{
	char stamp[2 * BLOCK], *to = put_number(stamp, time, 9);
	const struct piece start = { stamp, to + 1 - stamp };

	*to = csv->sep;
	to = csv->text;
	for (const struct csv_line *line = csv->lines; line < csv->lines + csv->nr; line++) {
		const unsigned int *marks = line->extras->marks;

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
			.evsel = evsel, .aggr_idx = aggr_idx,
			.counts = &evsel->stats->aggr[aggr_idx].counts,
			.extras = (struct leader_line *)evsel->priv + aggr_idx,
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
		struct perf_stat_aggr *aggr = &evsel->stats->aggr[i];

		((struct leader_line *)evsel->priv)[i] = (struct leader_line){ .duration = ena };
		if (aggr->nr && evsel->supported)
			aggr->counts = stat_cell__counts((struct stat_cell){ val, ena, run });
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
	struct evsel *clock;

	if (match(line, text, sep))
		return true;
	if (evsel__is_clock(line->evsel)) {
		line->clock = line->counts;
		return match(line, text, sep);
	}
	evlist__for_each_entry(line->evsel->evlist, clock) {
		line->clock = &clock->stats->aggr[line->aggr_idx].counts;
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
		if (evsel__is_non_perf_event_open_pmu(evsel) || evsel->per_pkg ||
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
