/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The layout of a store, which Documentation/snapshot-store.md describes. A later release must
 * still read it, so any change here needs a new STORE_VERSION.
 */
#ifndef __PERF_SNAPSHOT_STORE_FORMAT_H
#define __PERF_SNAPSHOT_STORE_FORMAT_H

#include "snapshot/store/checksum.h"

/* The folder's name goes on with "PID.RANDOM". */
#define STORE_PREFIX	"perf-snapshot."
#define STORE_FILE	"history"
#define STORE_OUTPUT	"output"

#define STORE_MAGIC	"PERFSNAP"
#define STORE_VERSION	1

/* A number beside its complement, which one store can change, and damage cannot. */
#define GUARDED(n)	((u64)(u32)(n) | (u64)~(u32)(n) << 32)

/* It takes the place of cell 0. The numbers are GUARDED(). */
struct store_header {
	char	magic[8];
	u64	version, pointer_size, nr_cells;
};

/* None is 0, so that a cell that was wiped does not pass for a free one. */
#define CELL_FREE	0x45455246
#define CELL_HEAD	0x44414548
#define CELL_TAIL	0x4c494154

/* An entry is a chain of cells. It exists from the moment that its first is tagged CELL_HEAD. */
struct cell {
	u32	tag, next;
	char	data[120];
};

enum entry_type {
	ENTRY__SETUP = 1,
	ENTRY__FILE_HEADER,
	ENTRY__PREAMBLE,
	ENTRY__WINDOW,
	ENTRY__SNAPSHOT,
	ENTRY__CHUNK,
	ENTRY__KERNEL_NAMES,
	ENTRY__FILE,
	ENTRY__BINARY,
};

struct entry_header {
	/* Of all that follows it. */
	struct checksum	sum;
	/* @size is that of the contents. Of two with one type and key, the higher @serial holds. */
	u32		type, size;
	u64		key, serial;
};

struct stored_build_id {
	u8	data[20];
	u32	size;
};

#define SETUP__CACHE_BINARIES	1
#define SETUP__USER_STACKS	2
#define SETUP__ROTATES		4

/* Followed by the strings: the output's folder and name, the build-id cache, the boot id. */
struct stored_setup {
	u64			sample_type;
	u32			flags, comp_level, clock, pid;
	struct stored_build_id	kernel_id, vdso_id;
};

/* The chunks' numbers are 0 if it has no records. */
struct stored_view {
	u64	first, last, last_used;
	u64	start, end, lost_at_end;
};

struct stored_window {
	struct stored_view	view;
	/* The last snapshot's id, the time of day at the view's end, and crash_store's count. */
	u64			last_id, wall_time, nr_misses;
};

/* Its key is the id. Followed by the strings: trigger, cause, label, gap. */
struct stored_snapshot {
	struct stored_view	view;
	u64			time, wall_time, by_group;
};

/* Its key is the chunk's number. */
struct stored_chunk {
	u64		offset, used;
	/* The key of an ENTRY__KERNEL_NAMES, or 0. */
	u64		names;
	/* Of its records, with each map note's last hit taken to be its first. */
	struct checksum	sum;
};

/* Followed by the name. Its key, like a binary's, is the pointer that map notes have. */
struct stored_file {
	u32	maj, min;
	u64	ino, ino_generation, is_binary;
};

/* A file beside STORE_FILE, or none if @number is 0. */
struct stored_side_file {
	u64		number;
	struct checksum	sum;
};

#define BINARY__UNIQUE		1
#define BINARY__COPIES_ON_WRITE	2
#define BINARY__REMOTE		4

/* Followed by the ids of the mappings for which it is proven, as u64. */
struct stored_binary {
	u32			error, flags;
	struct stored_build_id	build_id;
	u64			dev, ino, size, mtime, ctime;
	u64			changed, margin;
	/* Where it was mapped. */
	u32			pid, ancestor;
	u64			start, end;
	struct stored_side_file	symbols;
};

#endif /* __PERF_SNAPSHOT_STORE_FORMAT_H */
