/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COMMON_LABEL_H
#define __PERF_COMMON_LABEL_H

#define LABEL_MAX 64

/* @label has room for LABEL_MAX bytes and the NUL. Returns NULL, or what is wrong. */
const char *label__parse(const char *text, char *label);
void label__mend(const char *text, char *label);
void label__to_file_name(const char *label, char *name);

#endif /* __PERF_COMMON_LABEL_H */
