/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows one perf map or jitdump file, and copies what is new in it to a log. A perf map has no
 * times, so a line counts as written between the last look that lacked it and the file's time
 * stamp. The file is open only during a look. For a worker.
 */
#ifndef __PERF_SNAPSHOT_JIT_TAIL_H
#define __PERF_SNAPSHOT_JIT_TAIL_H

#include "snapshot/jit/log-writer.h"
#include "snapshot/jit/parser.h"
#include "snapshot/jit/runtime.h"

/* A few bytes that have been read. If they change, the file has been rewritten. */
struct fingerprint {
	u32	size, crc;
};

struct jit_tail {
	struct jit_log_writer	log;

	/* The rest is private. */
	struct runtime		*runtime;
	struct jit_parser	parser;
	struct runtime_file	file;
	/* The file as it was at the last look, if @exists. */
	u64			size, mtime;
	bool			exists;
	/* It had been read to its end, and a write must then have moved its time stamp. */
	bool			is_settled;
	/* It has been counted as refused. */
	bool			was_refused;

	/* How far it is parsed; its first bytes, and the last ones before @offset. */
	u64			offset;
	struct fingerprint	first, last;
	/* When the code that is being parsed came. @after is 0 until some code has a name. */
	u64			after, by;
	bool			has_names;
	/* When this list of Java's was written, and the one before; or 0. */
	u64			listed, listed_before;
	/* The offset of the half-written line that has been logged, plus one. */
	u64			half_line;
	/* The latest time in a jitdump file, and what turns its times into the samples'. */
	u64			latest, clock_offset;
};

struct jit_losses {
	/* Files that were refused or could not be read, and lines or records that made no sense. */
	u64	files, lines;
};

void jit_tail__init(struct jit_tail *tail, struct runtime *runtime, bool is_jitdump);
void jit_tail__exit(struct jit_tail *tail);
/* During a visit to the runtime that began at @now. Adds to @losses. */
void jit_tail__look(struct jit_tail *tail, const char *path, u64 now, struct jit_losses *losses);

#endif /* __PERF_SNAPSHOT_JIT_TAIL_H */
