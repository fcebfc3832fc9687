// SPDX-License-Identifier: GPL-2.0
/* Stands for binary.c and walk.c in a perf without libdw, and leaves all to perf's own code. */
#include <linux/compiler.h>
#include "unwind/binary.h"
#include "unwind/walk.h"

bool unwind_follows_jit;
__thread bool unwind_was_cut;

bool binary__visit_frames(struct dso *dso __maybe_unused, const char *path __maybe_unused,
			  u64 address __maybe_unused, inline_frame_fn fn __maybe_unused,
			  void *arg __maybe_unused)
{
	return false;
}

const struct site *unwind__site(struct map *map __maybe_unused, u64 ip __maybe_unused)
{
	return NULL;
}

int unwind__recall(struct site_memo *memo __maybe_unused, struct thread *thread __maybe_unused,
		   struct perf_sample *sample __maybe_unused,
		   u64 ips[UNWIND_MAX_ADDRESSES] __maybe_unused)
{
	return -1;
}

void binary__forget(struct dso *dso __maybe_unused)
{
}
