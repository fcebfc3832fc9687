/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opens a recording and reads it into a sink. A gap is reported only at its end, when the spans
 * within it have been passed on. A file that has one is therefore read again, with the gaps known.
 */
#ifndef __PERF_WALL_INPUT_H
#define __PERF_WALL_INPUT_H

#include "wall/reader.h"

struct wall_input {
	struct wall_selection	*selection;
	struct wall_names	names;
	/* The latest reading, and the gaps that the one before it found. */
	struct wall_reader	reader;
	struct gaps		known_gaps;
};

void wall_input__init(struct wall_input *input, struct wall_selection *selection);
void wall_input__exit(struct wall_input *input);
/* Frees the threads of an earlier reading. Returns 0, or non-zero after a message. */
int wall_input__read(struct wall_input *input, const struct wall_sink *sink);
/* Says on stderr how many records were lost, and which answers this file cannot give. */
void wall_input__warn(const struct wall_input *input);

/* Whether the latest reading found gaps that it did not know of from the start. */
static inline bool wall_input__must_read_again(const struct wall_input *input)
{
	return input->reader.lost.gaps.nr && !input->known_gaps.nr;
}

#endif /* __PERF_WALL_INPUT_H */
