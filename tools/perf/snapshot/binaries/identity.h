/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells whether an open file is the one in an MMAP2 record, on the file systems where stat()
 * cannot: overlayfs and btrfs. For a worker's thread.
 */
#ifndef __PERF_SNAPSHOT_IDENTITY_H
#define __PERF_SNAPSHOT_IDENTITY_H

struct file_id;
struct stat;

/* The id that perf's records give the file that is open at @fd. Returns 0 or a negative errno. */
int file_id__ask_perf(int fd, struct file_id *id);

/*
 * A twin is a file in another subvolume that has the same id in perf's records, and may have
 * other contents. Returns 1 if there may be one, 0 if not, or a negative errno.
 */
int btrfs__has_twin(int fd, const struct stat *st);

#endif /* __PERF_SNAPSHOT_IDENTITY_H */
