// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <math.h>
#include <stdio.h>
#include "stat/batch/report/histogram.h"
#include "stat/batch/report/statistics.h"

#define NR_BINS		12
#define BAR_WIDTH	40

struct histogram {
	/* Bin i has the values above top[i - 1], up to top[i]. All are whole numbers. */
	double	top[NR_BINS + 1];
	size_t	count[NR_BINS + 1];
	int	nr_bins;
};

static void add_bin(struct histogram *histogram, double top)
{
	if (!histogram->nr_bins || top > histogram->top[histogram->nr_bins - 1])
		histogram->top[histogram->nr_bins++] = top;
}

/* The values above p99 get one bin, or a single outlier would flatten all the rest. */
static void choose_bins(struct histogram *histogram, double least, double p99, double most)
{
	double base = fmax(least, 1);
	bool is_wide = p99 > 20 * base;

	for (int i = 1; i < NR_BINS; i++) {
		double part = (double)i / NR_BINS;

		add_bin(histogram, floor(is_wide ? base * pow(p99 / base, part) :
						   least + (p99 - least) * part));
	}
	add_bin(histogram, p99);
	add_bin(histogram, most);
}

void batch__print_histogram(const struct batch_column *column, double *values, size_t nr)
{
	static const char bar[BAR_WIDTH + 1] = { [0 ... BAR_WIDTH - 1] = '#' };
	double least = INFINITY, most = 0;
	struct histogram histogram = {};
	size_t highest = 1;

	for (size_t i = 0; i < nr; i++) {
		least = min(least, values[i]);
		most = max(most, values[i]);
	}
	choose_bins(&histogram, least, values__statistic(values, nr, 99), most);
	for (size_t i = 0; i < nr; i++) {
		int bin = 0;

		while (bin < histogram.nr_bins - 1 && values[i] > histogram.top[bin])
			bin++;
		histogram.count[bin]++;
		highest = max(highest, histogram.count[bin]);
	}

	printf("\n  Histogram of %s:\n", column->name);
	for (int i = 0; i < histogram.nr_bins; i++) {
		size_t count = histogram.count[i];

		printf("  %10s .. %10s %10zu %5.1f%%%s%.*s\n",
		       batch_column__rounded(column, i ? histogram.top[i - 1] + 1 : least).s,
		       batch_column__rounded(column, histogram.top[i]).s, count,
		       100.0 * (double)count / (double)nr, count ? " " : "",
		       (int)DIV_ROUND_UP((u64)count * BAR_WIDTH, highest), bar);
	}
}
