/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where an export goes, and in which format. A file is private to its owner, and takes the place
 * of an older one only once it is whole.
 */
#ifndef __PERF_EXPORT_OUTPUT_H
#define __PERF_EXPORT_OUTPUT_H

#include <stdio.h>
#include "common/staged-file.h"
#include "export/profile.h"

enum export_format {
	EXPORT__FOLDED,
	EXPORT__PPROF,
	EXPORT__TRACE_JSON,
};

struct export_output {
	/* The options set these two. NULL and "-" are stdout. */
	const char		*path;
	enum export_format	format;

	FILE			*file;
	bool			is_staged;
	struct staged_file	staged;
};

/* All of these return 0; or non-zero, after a message. */

/* Call before reading the recording at @input, so that a bad path shows at once. */
int export_output__open(struct export_output *output, const char *input);
/* Finishes @profile, and writes it as folded stacks or as pprof. */
int export_output__write(struct export_output *output, struct profile *profile);
/* Call if it was opened. The file is kept only if @err is 0. */
int export_output__close(struct export_output *output, int err);

#endif /* __PERF_EXPORT_OUTPUT_H */
