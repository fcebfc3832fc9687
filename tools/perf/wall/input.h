/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opens a recording and reads it into a sink. A gap is reported only at its end, when the spans
 * within it have been passed on. A file that has one is therefore read again, with the gaps known.
 */
#ifndef __PERF_WALL_INPUT_H
#define __PERF_WALL_INPUT_H

#include "wall/reader.h"

/*
 * @reader is all zeroes, or is left from an earlier reading, whose threads and stacks this frees.
 * Returns 0, or non-zero after a message. Call wall_reader__exit() after the last reading.
 */
int wall_input__read(struct wall_reader *reader, struct wall_selection *selection,
		     const struct wall_sink *sink);
/* Says on stderr how many records were lost, and which answers this file cannot give. */
void wall_input__warn(const struct wall_reader *reader);

#endif /* __PERF_WALL_INPUT_H */
