/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Batches from uprobes. The main thread calls these functions. The thread "perf-probes" passes on
 * the rows of util/bpf_skel/batch.bpf.c.
 */
#ifndef __PERF_STAT_BATCH_PROBE_PROBES_H
#define __PERF_STAT_BATCH_PROBE_PROBES_H

#include <linux/compiler.h>
#include <stdio.h>
#include "stat/batch/batch.h"
#include "stat/batch/probe/options.h"
#include "stat/cell.h"

struct batch_probes;
struct evlist;

struct probe_output {
	/* The batch's start is CLOCK_MONOTONIC. */
	void	(*add)(void *ctx, const struct batch *batch, const struct stat_cell *cells);
	/* Follows each round of batches, with all losses so far. */
	void	(*flush)(void *ctx, const struct batch_losses *losses);
	void	*ctx;
	/* The size of the ring in which batches wait. */
	u64	buffer;
	bool	wants_empty_batches;
};

#ifdef HAVE_BPF_SKEL
/* Finds what to probe, before perf has other threads. Returns NULL after printing why not. */
struct batch_probes *batch_probes__new(const struct probe_opts *opts, const char *command);
/* The events are open, and the workload still waits. Returns 0, or prints why not and -1. */
int batch_probes__start(struct batch_probes *probes, struct evlist *evlist,
			const struct probe_output *output);
/* Removes the probes, passes on the last batches and losses, and frees *@probes. */
void batch_probes__finish(struct batch_probes **probes);
#else
static inline struct batch_probes *batch_probes__new(const struct probe_opts *opts __maybe_unused,
						     const char *command __maybe_unused)
{
	fputs("perf: probes need a perf that is built with BPF\n", stderr);
	return NULL;
}

static inline int batch_probes__start(struct batch_probes *probes __maybe_unused,
				      struct evlist *evlist __maybe_unused,
				      const struct probe_output *output __maybe_unused)
{
	return -1;
}

static inline void batch_probes__finish(struct batch_probes **probes __maybe_unused)
{
}
#endif

#endif /* __PERF_STAT_BATCH_PROBE_PROBES_H */
