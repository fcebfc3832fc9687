/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The unwinding tables of one binary. They are read into memory, so the file may be overwritten
 * afterwards, and no descriptor stays open.
 */
#ifndef __PERF_UNWIND_CODE_FILE_H
#define __PERF_UNWIND_CODE_FILE_H

#include <linux/types.h>

struct code_file;
struct dso;
struct rule;

/*
 * The dso's symbols must be loaded, because that finds its separate debug file. Returns 0,
 * -ESTALE if only another build of the binary is there, or another negative errno.
 */
int code_file__open(struct dso *dso, struct code_file **file);
/* The same for whatever is at @path, with no separate debug file. Any thread may call it. */
int code_file__open_path(const char *path, struct code_file **file);
void code_file__close(struct code_file *file);

/*
 * Returns false if there is no code at the file offset @offset. Otherwise the caller owns
 * @rule, which is NULL if the tables have none.
 */
bool code_file__find_rule(struct code_file *file, u64 offset, struct rule **rule);

#endif /* __PERF_UNWIND_CODE_FILE_H */
