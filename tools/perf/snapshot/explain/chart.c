// SPDX-License-Identifier: GPL-2.0
#include <linux/time64.h>
#include <stdio.h>
#include <string.h>
#include "sched/busy-cpus.h"
#include "snapshot/explain/chart.h"
#include "snapshot/explain/slots.h"

#define COLUMNS		64
#define ROWS		5
#define LABEL_SIZE	24

static bool is_unknown(const struct slots *slots, u64 time)
{
	return time - slots->start < slots->nr_steps * slots->step &&
	       slots__find(slots, time) == NO_SLOT;
}

/* One column by itself may be too high, as samples are coarse. */
static double peak_of(const struct busy_cpus *series)
{
	double peak = 0;

	for (size_t i = 1; i < COLUMNS; i++)
		peak = fmax(peak, (busy_cpus__at(series, i - 1) + busy_cpus__at(series, i)) / 2);
	return peak;
}

/* A round number of CPUs. Sampling may overshoot a little, which is no reason for the next one. */
static double top_for(double peak)
{
	return peak > 0.5 ? ceil(peak - fmin(peak / 16, 0.5)) : peak > 0.1 ? 0.5 : 0.1;
}

/* A cell is filled if the column reaches its middle. The lowest row shows a small part too. */
static void print_bars(const struct usage *usage, const struct busy_cpus *all,
		       const struct busy_cpus *part)
{
	double top = top_for(peak_of(all)), most_of_part = 0.7 * peak_of(part);
	struct slots slots;

	slots__init(&slots, usage);
	for (int row = ROWS; row; row--) {
		double middle = top * (row - 0.5) / ROWS;
		double for_part = row == 1 ? fmin(middle, most_of_part ?: middle) : middle;
		char cells[COLUMNS];
		int len = 0;

		for (int i = 0; i < COLUMNS; i++) {
			u64 time = all->start + i * all->step + all->step / 2;
			double busy = busy_cpus__at(all, i);

			cells[i] = is_unknown(&slots, time) ? '?' :
				   busy_cpus__at(part, i) >= for_part ? '#' :
				   busy >= middle ? ':' :
				   row == 1 && busy > middle / 5 ? '.' : ' ';
			len = cells[i] == ' ' ? len : i + 1;
		}
		printf(row == ROWS ? "%6g" : "      ", top);
		printf(" |%.*s\n", len, cells);
	}
}

/* 1, 2 or 5 times a power of ten, in seconds, for which the labels have room. */
static double tick_for(double length)
{
	double least = length / 7, power = pow(10, floor(log10(least)));

	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void print_axis(const struct usage *usage, u64 zero)
{
	double length = (double)(usage->end - usage->start) / NSEC_PER_SEC, tick = tick_for(length);
	double start = (double)(s64)(usage->start - zero) / NSEC_PER_SEC;
	char axis[COLUMNS + 1] = {}, labels[COLUMNS + LABEL_SIZE] = {};
	double first = ceil(start / tick);
	int len = 0;

	memset(axis, '-', COLUMNS);
	/* The last sample may be just before the trigger. */
	for (int i = 0; i < 8 && (first + i) * tick < start + length * 1.02; i++) {
		double time = (first + i) * tick;
		double place = fmax(0, fmin((time - start) / length * COLUMNS, COLUMNS - 1));
		int column = (int)place;

		axis[column] = time == 0 && usage->trigger ? '^' : '+';
		if (column > len || !len)
			len += scnprintf(labels + len, sizeof(labels) - len,
					 time == 0 ? "%*s0" : "%*s%+gs", column - len, "", time);
	}
	printf("     0 +%s\n        %.70s\n", axis, labels);
}

bool chart__print(const struct usage *usage, u32 subject, u64 zero)
{
	u64 step = (usage->end - usage->start) / COLUMNS + 1;
	struct busy_cpus all = {}, part = {};
	bool has_memory = busy_cpus__init(&all, usage->start, step, COLUMNS) &&
			  busy_cpus__init(&part, usage->start, step, COLUMNS);

	for (size_t i = 0; has_memory && i < usage->nr_samples; i++) {
		const struct usage_sample *sample = &usage->samples[i];

		if (sample->time > usage->end)
			continue;
		busy_cpus__add(&all, sample->time, sample->span);
		if (subject != NO_SUBJECT && sample->of[usage->subjects[subject].kind] == subject)
			busy_cpus__add(&part, sample->time, sample->span);
	}
	if (has_memory) {
		print_bars(usage, &all, &part);
		print_axis(usage, zero);
	}
	busy_cpus__exit(&all);
	busy_cpus__exit(&part);
	return has_memory;
}
