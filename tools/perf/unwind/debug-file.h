/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the inlined calls at an address in the debug information of one binary. It indexes the
 * compilation units when it opens the file, and a unit's functions when it first needs one.
 */
#ifndef __PERF_UNWIND_DEBUG_FILE_H
#define __PERF_UNWIND_DEBUG_FILE_H

#include <stdbool.h>
#include <linux/types.h>

struct debug_file;
struct dso;

/*
 * Gets one frame. @function is NULL for the outermost, which was not inlined. @source is NULL
 * if the line is not known.
 */
typedef void (*inline_frame_fn)(void *arg, const char *function, const char *source,
				unsigned int line);

/* Returns 0, -ENOTSUP for a file that needs relocating, or another negative errno. */
int debug_file__open(struct dso *dso, const char *path, struct debug_file **file);
void debug_file__close(struct debug_file *file);

/* The file is mapped, so it must not be used once it has been overwritten. */
bool debug_file__was_overwritten(const struct debug_file *file);
/* Gives the frames at @address from the innermost on, or none if the file does not cover it. */
void debug_file__visit_frames(struct debug_file *file, u64 address, inline_frame_fn fn,
			      void *arg);

#endif /* __PERF_UNWIND_DEBUG_FILE_H */
