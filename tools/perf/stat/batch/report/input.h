/* SPDX-License-Identifier: GPL-2.0 */
/* A batch file that the user named, and the part of it that the user asked to see. */
#ifndef __PERF_STAT_BATCH_REPORT_INPUT_H
#define __PERF_STAT_BATCH_REPORT_INPUT_H

#include "common/index.h"
#include "stat/batch/report/dataset.h"

/* The options that perf batch report and perf batch diff share. */
struct batch_view {
	const char	*label, *events;
	/* Set for CSV. */
	const char	*separator;
	bool		json;
};

struct batch_input {
	const char		*path;
	const struct batch_view	*view;
	struct batch_reader	reader;
	/* Empty until the caller loads it. */
	struct batch_dataset	dataset;
	/* Of the reader's columns, after batch_input__load_labels(). */
	struct hash_index	by_name;
	/* The length of the longest title of a column. */
	int			title_width;
};

/* Takes the next name off *@list. As in perf's -e, a comma between slashes is part of it. */
const char *event_list__next(const char **list, size_t *len);

#define batch__complain(fmt, ...) fprintf(stderr, "perf batch: " fmt "\n", ##__VA_ARGS__)

/*
 * "-" is stdin. Prints the cause and returns false if the file cannot be read, or lacks
 * one of the view's events. Close it in either case.
 */
bool batch_input__open(struct batch_input *input, const char *path, const struct batch_view *view);
/* Fills the dataset. Prints the cause and returns false if its labels cannot all be kept apart. */
bool batch_input__load_labels(struct batch_input *input);
/* After reading: prints the losses. False, with the cause, if the file was not read whole. */
bool batch_input__conclude(const struct batch_input *input);
void batch_input__close(struct batch_input *input);

#endif /* __PERF_STAT_BATCH_REPORT_INPUT_H */
