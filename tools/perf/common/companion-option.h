/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf record's hidden option --companion-of=PID:ID, for a recorder that another perf has started.
 * It ends when that one does. The header's command line keeps the id, to match the two files by.
 */
#ifndef __PERF_COMMON_COMPANION_OPTION_H
#define __PERF_COMMON_COMPANION_OPTION_H

#define COMPANION_OPTION "companion-of"

#endif /* __PERF_COMMON_COMPANION_OPTION_H */
