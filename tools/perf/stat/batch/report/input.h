/* SPDX-License-Identifier: GPL-2.0 */
/* A batch file that the user named, and what to say about it. */
#ifndef __PERF_STAT_BATCH_REPORT_INPUT_H
#define __PERF_STAT_BATCH_REPORT_INPUT_H

#include "stat/batch/file/reader.h"

struct batch_input {
	const char		*path;
	FILE			*file;
	struct batch_reader	reader;
};

#define batch__complain(fmt, ...) fprintf(stderr, "perf batch: " fmt "\n", ##__VA_ARGS__)

/* "-" is stdin. Close it whatever this returns. */
bool batch_input__open(struct batch_input *input, const char *path);
/* After reading: shows the losses. False, with the cause, if the file was not read whole. */
bool batch_input__conclude(const struct batch_input *input);
void batch_input__close(struct batch_input *input);

/* Whether @column is in @list, by commas. "cycles" is also "cycles:u" and "cycles@CPU0". */
bool batch_column__is_listed(const struct batch_column *column, const char *list);
/* False, with the choices, if some name in @list is of no column. */
bool batch_input__has_columns(const struct batch_input *input, const char *list);

#endif /* __PERF_STAT_BATCH_REPORT_INPUT_H */
