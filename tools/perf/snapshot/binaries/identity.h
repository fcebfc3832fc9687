/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_IDENTITY_H
#define __PERF_SNAPSHOT_IDENTITY_H

struct file_id;
struct stat;

/* The id that perf's records give the file that is open at @fd. Returns 0 or a negative errno. */
int file_id__ask_perf(int fd, struct file_id *id);

/* 1 if another subvolume may have other contents under the file's id, 0, or a negative errno. */
int btrfs__has_twin(int fd, const struct stat *st);

#endif /* __PERF_SNAPSHOT_IDENTITY_H */
