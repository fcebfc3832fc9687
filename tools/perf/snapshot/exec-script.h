/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the command of --snapshot-exec into a script for sh -c. It makes no system calls. */
#ifndef __PERF_SNAPSHOT_EXEC_SCRIPT_H
#define __PERF_SNAPSHOT_EXEC_SCRIPT_H

#include <stddef.h>

/*
 * The script gets the file's path as $1, and passes it as a last argument unless @command uses it
 * already. The caller frees the result, which is NULL for want of memory.
 */
char *exec_script__new(const char *command);
/* The length of the program's name at the start of @script, or 0 if only a shell could tell. */
size_t exec_script__program_length(const char *script);

#endif /* __PERF_SNAPSHOT_EXEC_SCRIPT_H */
