/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Files in memory that a dump needs beside history, such as a binary's symbols. They are in the
 * store's folder if it has room, so that they outlive the recorder too. Any thread may call
 * these, and the state is static, as a worker that hangs outlives the recorder.
 */
#ifndef __PERF_SNAPSHOT_STORE_SIDE_FILES_H
#define __PERF_SNAPSHOT_STORE_SIDE_FILES_H

#include "snapshot/store/format.h"

struct side_file {
	int	fd;
	/* Its name in the folder, or 0 if it is not there. */
	u64	number;
	/* The bytes that it counts for in the store. */
	u64	room;
};

/* Names the folder, or with -1 leaves its files as they are from now on. */
void side_files__use_folder(int dir_fd);
/*
 * Counts @size more bytes in the store, unless it would then take more than half of the room
 * that its file system has for it. Other programs need that room too.
 */
bool side_files__take_room(u64 size);
void side_files__give_room(u64 size);

/* Makes a file for about @size bytes. Returns 0 or a negative errno. */
int side_file__create(struct side_file *file, u64 size);
/* The same, but never in the store. */
int side_file__create_outside(struct side_file *file);
/* How many files have had to stay out of the store. */
u64 side_files__nr_outside(void);
/* Counts a file as @size bytes, unless the store has no room for them. */
bool side_file__resize(struct side_file *file, u64 size);
/*
 * Gives a file a name by which side_files__each_log() finds it, with no entry. If @old is such a
 * file, it loses its name at the same moment.
 */
void side_file__make_log(struct side_file *file, struct side_file *old);
/* Removes it too. It does nothing if @file->fd is negative. */
void side_file__close(struct side_file *file);
/* Describes a file that will change no more. It reads all of it. */
struct stored_side_file side_file__seal(const struct side_file *file);

/* For a dead recorder's file. Both return a descriptor, or -1. The second checks the contents. */
int side_file__open(int dir_fd, u64 number);
int side_file__open_sealed(int dir_fd, const struct stored_side_file *stored);
/* Calls @take with each log, or with -1 for one that cannot be opened. */
void side_files__each_log(int dir_fd, void (*take)(void *ctx, int fd), void *ctx);

#endif /* __PERF_SNAPSHOT_STORE_SIDE_FILES_H */
