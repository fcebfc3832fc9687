/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a recording into a timeline. */
#ifndef __PERF_WALL_INPUT_H
#define __PERF_WALL_INPUT_H

#include "wall/gaps.h"
#include "wall/cpu-history.h"
#include "wall/names.h"
#include "wall/timeline.h"

/* What the user picked. --pid, --tid and --comms are in symbol_conf. */
struct wall_selection {
	const char	*path, *times;
	bool		force;
};

/* It gets only what is selected, clipped to --time. */
struct wall_sink {
	void	(*span)(void *ctx, const struct wall_span *span);
	/* NULL if stacks are of no use. */
	void	(*sample)(void *ctx, struct wall_thread *thread, const struct wall_stack *stack);
	void	*ctx;
	bool	needs_stacks, needs_cpu_history;
};

struct wall_input {
	const struct wall_selection	*selection;
	struct wall_names		names;
	struct wall_timeline		timeline;
	struct wall_gaps		gaps;
	/* Of struct wall_cpu_history, by CPU. */
	struct hashmap			holders;
	/* What the file has. */
	bool				has_switch_samples, has_wait_stacks, has_cpu_samples;
	u64				nr_lost;
	/* Set by a reading that found losses which it did not know of from the start. */
	bool				must_read_again;
};

void wall_input__init(struct wall_input *input, const struct wall_selection *selection);
void wall_input__exit(struct wall_input *input);
/* Says what goes wrong. It frees the threads of an earlier reading. */
int wall_input__read(struct wall_input *input, const struct wall_sink *sink);
/* On stderr: the losses, and which answers this file cannot give. */
void wall_input__warn(const struct wall_input *input);

#endif /* __PERF_WALL_INPUT_H */
