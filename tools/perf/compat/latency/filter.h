/* SPDX-License-Identifier: GPL-2.0 */
/* perf report --parallelism for 6.12. */
#ifndef __PERF_COMPAT_LATENCY_FILTER_H
#define __PERF_COMPAT_LATENCY_FILTER_H

#include <subcmd/parse-options.h>

struct evsel;
struct perf_sample;

int parallelism_filter__parse(const struct option *option, const char *text, int unset);
/* Whether the option leaves this sample out. Call after the other reasons to skip a sample. */
bool parallelism_filter__skip(struct evsel *evsel, const struct perf_sample *sample);

#endif /* __PERF_COMPAT_LATENCY_FILTER_H */
