/* SPDX-License-Identifier: GPL-2.0 */
/* Prints and sorts the Latency columns. Only ui/hist.c includes it, for its static helpers. */
#ifndef __PERF_COMPAT_LATENCY_FORMATS_H
#define __PERF_COMPAT_LATENCY_FORMATS_H

#include "compat/latency/columns.h"
#include "ui/ui.h"

#define LATENCY_FORMAT " %*.2f%%"

static int __hpp__sort(struct hist_entry *a, struct hist_entry *b, hpp_field_fn get_field);
static int __hpp__sort_acc(struct hist_entry *a, struct hist_entry *b, hpp_field_fn get_field);
static int hpp_entry_scnprintf(struct perf_hpp *hpp, const char *fmt, ...);

static hpp_snprint_fn latency_in_color(void)
{
#ifdef HAVE_SLANG_SUPPORT
	if (use_browser == 1)
		return __hpp__slsmg_color_printf;
#endif
	return hpp_color_scnprintf;
}

static u64 get_latency(struct hist_entry *he)
{
	return he->stat.latency;
}

static u64 get_period(struct hist_entry *he)
{
	return he->stat.period;
}

/* With no call graphs, an entry has no children to add. */
static u64 get_latency_acc(struct hist_entry *he)
{
	return (he->stat_acc ?: &he->stat)->latency;
}

static int hpp__color_latency(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hist_entry *he)
{
	return hpp__fmt(fmt, hpp, he, fmt->idx == PERF_HPP__LATENCY ? get_latency : get_latency_acc,
			LATENCY_FORMAT, latency_in_color(), PERF_HPP_FMT_TYPE__LATENCY);
}

static int hpp__entry_latency(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hist_entry *he)
{
	return hpp__fmt(fmt, hpp, he, fmt->idx == PERF_HPP__LATENCY ? get_latency : get_latency_acc,
			LATENCY_FORMAT, hpp_entry_scnprintf, PERF_HPP_FMT_TYPE__LATENCY);
}

static int64_t hpp__sort_latency(struct perf_hpp_fmt *fmt, struct hist_entry *a,
				 struct hist_entry *b)
{
	if (fmt->idx == PERF_HPP__LATENCY_ACC)
		return __hpp__sort_acc(a, b, get_latency_acc);
	/* The idle task's rows have no latency, so their periods order them. */
	return __hpp__sort(a, b, get_latency) ?: __hpp__sort(a, b, get_period);
}

#endif /* __PERF_COMPAT_LATENCY_FORMATS_H */
