/* SPDX-License-Identifier: GPL-2.0 */
/* What perf.c calls for perf export; see patches/export.cocci. */
#ifndef __PERF_EXPORT_SAMPLES_HOOKS_H
#define __PERF_EXPORT_SAMPLES_HOOKS_H

int cmd_export(int argc, const char **argv);

#endif /* __PERF_EXPORT_SAMPLES_HOOKS_H */
