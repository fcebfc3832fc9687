// SPDX-License-Identifier: GPL-2.0
/* Takes the place of pprof.c in a perf that is built without nanopb or zlib. */
#include <errno.h>
#include <linux/compiler.h>
#include "export/pprof.h"

const bool pprof_is_built;

int pprof__write(int fd __maybe_unused, struct profile *profile __maybe_unused)
{
	return -ENOTSUP;
}
