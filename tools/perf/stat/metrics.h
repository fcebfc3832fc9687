/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fast path for the metrics of our rows. perf parses a metric's expression each time that it
 * prints it, which for the default events would be most of the cost of a row.
 */
#ifndef __PERF_STAT_METRICS_H
#define __PERF_STAT_METRICS_H

#include <stdbool.h>

struct compiled_metric;
struct expr_parse_ctx;

/*
 * Sets *@result as expr__parse() would, or returns false if it leaves that to it. *@list starts as
 * NULL, and knows each @text by its address.
 */
bool compiled_metrics__evaluate(struct compiled_metric **list, double *result,
				struct expr_parse_ctx *ctx, const char *text);
void compiled_metrics__delete(struct compiled_metric *list);

#endif /* __PERF_STAT_METRICS_H */
