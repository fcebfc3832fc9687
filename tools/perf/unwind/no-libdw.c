// SPDX-License-Identifier: GPL-2.0
/* Takes the place of binary.c in a perf without libdw, and leaves all to perf's own code. */
#include <linux/compiler.h>
#include "unwind/binary.h"
#include "unwind/mode.h"

bool unwind_follows_jit;
__thread bool unwind_was_cut;

bool binary__visit_frames(struct dso *dso __maybe_unused, const char *path __maybe_unused,
			  u64 address __maybe_unused, inline_frame_fn fn __maybe_unused,
			  void *arg __maybe_unused)
{
	return false;
}

void binary__forget(struct dso *dso __maybe_unused)
{
}
