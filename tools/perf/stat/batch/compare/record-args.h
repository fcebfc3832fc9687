/* SPDX-License-Identifier: GPL-2.0 */
/* Builds the command lines with which perf batch compare starts perf batch record. */
#ifndef __PERF_STAT_BATCH_COMPARE_RECORD_ARGS_H
#define __PERF_STAT_BATCH_COMPARE_RECORD_ARGS_H

#include <stdbool.h>
#include <stddef.h>

/* It starts as all zeroes, and NULL follows the last word. The words are copies. */
struct record_args {
	char	**words;
	size_t	nr, size;
	/* Memory was short, so a word is missing. */
	bool	failed;
	/* What the lists of events have named. */
	bool	has_duration;
	size_t	nr_events;
};

void record_args__add(struct record_args *args, const char *word);
/* Adds -e and the list, but for 'duration', which every batch has. */
void record_args__add_events(struct record_args *args, const char *list);
/* Whether it is more than a program and plain words. */
bool command__needs_shell(const char *command);
void record_args__add_command(struct record_args *args, const char *command, bool in_shell);
void record_args__exit(struct record_args *args);

#endif /* __PERF_STAT_BATCH_COMPARE_RECORD_ARGS_H */
