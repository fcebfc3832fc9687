/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets a dump's thread copy a binary without touching its file system. A worker opens the file,
 * reads a block and closes it again. So a dump that is slow or paused keeps nobody from
 * unmounting, and a file system that hangs does not stop the dump.
 */
#ifndef __PERF_SNAPSHOT_READER_H
#define __PERF_SNAPSHOT_READER_H

#include <stdbool.h>

struct binary;
struct binary_reader;
struct staged_file;

/*
 * Finds the file of a binary that has been inspected. Returns 0, -ESTALE if it is gone, or
 * -ETIMEDOUT. Close the reader whatever this returns.
 */
int binary_reader__open(struct binary_reader **reader, const struct binary *binary,
			bool *at_its_path);
int binary_reader__copy(struct binary_reader *reader, struct staged_file *to);
void binary_reader__close(struct binary_reader *reader);

#endif /* __PERF_SNAPSHOT_READER_H */
