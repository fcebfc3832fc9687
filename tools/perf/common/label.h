/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The labels that users give to batches and snapshots. A label is checked once, as it comes in,
 * and is then safe in JSON and on terminals.
 */
#ifndef __PERF_COMMON_LABEL_H
#define __PERF_COMMON_LABEL_H

#define LABEL_MAX 64

/* @label has room for LABEL_MAX bytes and the NUL. Returns NULL, or what is wrong. */
const char *label__parse(const char *text, char *label);
/* For a sender that gets no reply: bad bytes become '?', and too long a label becomes empty. */
void label__mend(const char *text, char *label);
/* Puts '_' for each character that is special to a shell, in a path or on a FAT file system. */
void label__to_file_name(const char *label, char *name);

#endif /* __PERF_COMMON_LABEL_H */
