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
/* Removes it too. It does nothing if @file->fd is negative. */
void side_file__close(struct side_file *file);
/* Describes a file that will change no more. It reads all of it. */
struct stored_side_file side_file__seal(const struct side_file *file);

/* For a dead recorder's file. Both return a descriptor, or -1. The second checks the contents. */
int side_file__open(int dir_fd, u64 number);
int side_file__open_sealed(int dir_fd, const struct stored_side_file *stored);

#endif /* __PERF_SNAPSHOT_STORE_SIDE_FILES_H */
