/* SPDX-License-Identifier: GPL-2.0 */
/*
 * pprof's format: one protocol buffer message, compressed with gzip. nanopb encodes it. A perf
 * that is built without nanopb or zlib has no-pprof.c in the place of pprof.c.
 */
#ifndef __PERF_EXPORT_PPROF_H
#define __PERF_EXPORT_PPROF_H

#include "export/profile.h"

extern const bool pprof_is_built;

/* Adds its own texts to @profile. Returns 0 or a negative errno. */
int pprof__write(int fd, struct profile *profile);

#endif /* __PERF_EXPORT_PPROF_H */
