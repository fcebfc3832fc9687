// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include "common/clock.h"
#include "snapshot/jit/tail.h"

#define BLOCK_SIZE_MAX		(64UL * 1024)
#define FINGERPRINT_SIZE	1024UL
/* The most bytes that one look reads. Of a perf map with more, it reads the newest. */
#define MAX_LOOK		(256ULL << 20)
/* Java has finished a list if it has written nothing for this long. */
#define LIST_PAUSE		NSEC_PER_SEC
/* stdio writes a full buffer in multiples of this. */
#define STDIO_BLOCK		4096

/* A jitdump's time by the samples' clock, or 0 if it has none that can be right. */
static u64 time_of(const struct jit_tail *tail, const struct jit_code *code)
{
	u64 time = code->time + tail->clock_offset;

	if (!code->time || tail->runtime->has_own_clock)
		return 0;
	return time >= tail->runtime->started && time <= tail->by ? time : 0;
}

static void log_code(struct jit_parser *parser, const struct jit_code *code)
{
	struct jit_tail *tail = container_of(parser, struct jit_tail, parser);
	u64 time = time_of(tail, code);
	struct jit_record record = {
		.type = code->name ? JIT_RECORD__NAME : JIT_RECORD__MOVE,
		.start = code->start, .end = code->end,
		.after = time ?: tail->after, .by = time ?: tail->by,
	};

	if (code->is_listed) {
		record.type = JIT_RECORD__LISTED;
		record.after = tail->listed_before;
		tail->listed = tail->by;
	}
	tail->latest = max(tail->latest, time);
	tail->has_names = true;
	if (code->name)
		jit_log_writer__add(&tail->log, &record, code->name, strlen(code->name) + 1);
	else
		jit_log_writer__add(&tail->log, &record, &code->from, sizeof(code->from));
}

void jit_tail__init(struct jit_tail *tail, struct runtime *runtime, bool is_jitdump)
{
	*tail = (struct jit_tail){
		.runtime = runtime, .parser = { .found = log_code, .is_jitdump = is_jitdump },
	};
	jit_log_writer__init(&tail->log, runtime->pid, is_jitdump ? JIT_LOG__JITDUMP : 0,
			     runtime->sampled);
}

void jit_tail__exit(struct jit_tail *tail)
{
	jit_log_writer__exit(&tail->log);
}

/*
 * Ends the names so far. Lines may have been missed since the last look, so they hold only until
 * then. A list of Java's is complete, so it holds until the next one, which came by @time.
 */
static void clear_names(struct jit_tail *tail, u64 time)
{
	struct jit_record clear = { .type = JIT_RECORD__CLEAR };

	clear.after = tail->listed ?: tail->log.header.checked;
	clear.by = tail->listed ? time : clear.after;
	if (tail->offset || tail->half_line)
		jit_log_writer__add(&tail->log, &clear, "", 1);
	tail->listed_before = tail->listed ?: tail->listed_before;
	tail->listed = 0;
	tail->half_line = 0;
}

static void start_over(struct jit_tail *tail, u64 time)
{
	clear_names(tail, time);
	tail->parser = (struct jit_parser){
		.found = log_code, .is_jitdump = tail->parser.is_jitdump,
		.nr_bad = tail->parser.nr_bad,
	};
	tail->offset = 0;
	tail->first = (struct fingerprint){};
	tail->last = tail->first;
}

static struct fingerprint fingerprint__of(const char *data, size_t size)
{
	return (struct fingerprint){ size, crc32(0, (const void *)data, size) };
}

static struct fingerprint fingerprint__read(int fd, u64 offset, size_t size)
{
	char data[FINGERPRINT_SIZE];

	return fingerprint__of(data, max_t(ssize_t, pread(fd, data, size, (off_t)offset), 0));
}

static bool fingerprint__is_at(const struct fingerprint *print, int fd, u64 offset)
{
	struct fingerprint now = fingerprint__read(fd, offset, print->size);

	return now.size == print->size && now.crc == print->crc;
}

/* Goes on at @offset of a perf map, with the next whole line. */
static void skip_to(struct jit_tail *tail, int fd, u64 offset)
{
	size_t size = min_t(u64, offset, FINGERPRINT_SIZE);

	tail->first = fingerprint__read(fd, 0, size);
	tail->last = fingerprint__read(fd, offset - size, size - 1);
	tail->offset = offset - 1;
	tail->parser.in_line = true;
}

static bool is_the_same_file(const struct jit_tail *tail, const struct stat *st)
{
	return tail->exists && st->st_dev == tail->file.dev && st->st_ino == tail->file.ino;
}

static bool has_only_grown(const struct jit_tail *tail, int fd, const struct stat *st)
{
	u64 mtime = timespec__ns(&st->st_mtim), size = st->st_size;

	if (!is_the_same_file(tail, st) || size < tail->size ||
	    (size == tail->size && mtime != tail->mtime) ||
	    (tail->listed && mtime - tail->mtime > LIST_PAUSE))
		return false;
	return fingerprint__is_at(&tail->first, fd, 0) &&
	       fingerprint__is_at(&tail->last, fd, tail->offset - tail->last.size);
}

static void note_version(struct jit_tail *tail, const struct stat *st)
{
	tail->exists = true;
	tail->file.dev = st->st_dev;
	tail->file.ino = st->st_ino;
	tail->size = st->st_size;
	tail->mtime = timespec__ns(&st->st_mtim);
	/* Unlike mtime, ctime cannot be set back. */
	tail->by = max(tail->after, runtime__time_of(tail->runtime, &st->st_ctim));
}

/* The name is still to come, but whatever was at these addresses has gone. */
static void log_half_line(struct jit_tail *tail, const char *data, size_t size)
{
	struct jit_code code;

	if (tail->parser.is_jitdump || tail->half_line == tail->offset + 1 ||
	    !jit_parser__half_line(data, size, &code) || code.is_listed)
		return;
	tail->half_line = tail->offset + 1;
	code.name = "";
	log_code(&tail->parser, &code);
}

/*
 * Returns 1 at the file's end, 0 before it, and -1 if it has changed or cannot be read. The block
 * starts with the last bytes of the one before, so that two versions are never joined.
 */
static int read_block(struct jit_tail *tail, int fd, char *block)
{
	size_t known = tail->last.size, used, keep;
	ssize_t size = pread(fd, block, BLOCK_SIZE_MAX, (off_t)(tail->offset - known));
	struct stat st;

	if (size < (ssize_t)known || fingerprint__of(block, known).crc != tail->last.crc ||
	    fstat(fd, &st))
		return -1;
	note_version(tail, &st);
	used = known + jit_parser__feed(&tail->parser, block + known, size - known);
	keep = min_t(size_t, used, FINGERPRINT_SIZE);
	if (tail->offset == known)
		tail->first = fingerprint__of(block, keep);
	tail->last = fingerprint__of(block + used - keep, keep);
	tail->offset += used - known;

	if (tail->parser.is_broken || tail->log.has_failed)
		return -1;
	if ((size_t)size == BLOCK_SIZE_MAX)
		return 0;
	log_half_line(tail, block + used, size - used);
	return 1;
}

/* Returns true if it has come to the end. */
static bool read_on(struct jit_tail *tail, int fd)
{
	char *block = malloc(BLOCK_SIZE_MAX);
	u64 limit = tail->offset + MAX_LOOK + BLOCK_SIZE_MAX;
	int state = block ? 0 : -1;

	tail->clock_offset = tail->runtime->clock == CLOCK_MONOTONIC ? 0 :
			     clock__ns(tail->runtime->clock) - clock__ns(CLOCK_MONOTONIC);
	while (!state && tail->offset < limit)
		state = read_block(tail, fd, block);
	free(block);
	return state > 0;
}

/* Brings the log up to date with the file. Returns false if it could not. */
static bool catch_up(struct jit_tail *tail, int fd, const struct stat *st, u64 now,
		     struct jit_losses *losses)
{
	bool is_stale = runtime__time_of(tail->runtime, &st->st_mtim) < tail->runtime->started;
	bool is_new, is_whole;

	if (tail->is_settled && is_the_same_file(tail, st) && (u64)st->st_size == tail->size &&
	    timespec__ns(&st->st_mtim) == tail->mtime)
		return true;
	is_new = !has_only_grown(tail, fd, st);
	note_version(tail, st);
	if (is_new)
		start_over(tail, tail->by);

	if (is_stale && is_new && tail->size) {
		/* An earlier process with this pid left it. This one may append to a perf map. */
		skip_to(tail, fd, tail->size);
		tail->parser.is_broken = tail->parser.is_jitdump;
	} else if (!tail->parser.is_jitdump && tail->size > tail->offset + MAX_LOOK) {
		clear_names(tail, tail->by);
		skip_to(tail, fd, tail->size - MAX_LOOK);
		tail->log.header.flags |= JIT_LOG__LOSSY;
		losses->files++;
	}
	is_whole = read_on(tail, fd);
	tail->is_settled = is_whole && tail->by < now;
	return is_whole;
}

/* Notes that the log has all that was written before @now. */
static void advance(struct jit_tail *tail, u64 now)
{
	/* A runtime that writes whole buffers is holding back its latest records. */
	if (tail->parser.is_jitdump && tail->exists && !(tail->size % STDIO_BLOCK)) {
		tail->log.header.checked = max(tail->log.header.checked, tail->latest);
		return;
	}
	tail->log.header.checked = now;
	if (tail->has_names && tail->half_line != tail->offset + 1)
		tail->after = now;
}

/* Without its file, only a list of Java's is as good as it was. */
static void lose_file(struct jit_tail *tail, u64 now)
{
	tail->exists = false;
	if (!tail->listed)
		start_over(tail, now);
	advance(tail, now);
}

void jit_tail__look(struct jit_tail *tail, const char *path, u64 now, struct jit_losses *losses)
{
	struct stat st;
	int fd = runtime__open(tail->runtime, path, &tail->file, &st);
	bool is_absent = fd == -ENOENT || fd == -ESRCH;
	/* Even a file that is refused gets a log, which keeps a report from reading it. */
	bool has_log = is_absent ? tail->log.header.size : jit_log_writer__open(&tail->log);

	if (has_log && fd >= 0 && catch_up(tail, fd, &st, now, losses))
		advance(tail, now);
	else if (has_log && fd == -ENOENT && !tail->runtime->has_ended)
		lose_file(tail, now);
	if (fd >= 0)
		close(fd);

	if (!is_absent && (fd < 0 || !has_log) && !tail->was_refused) {
		tail->was_refused = true;
		losses->files++;
	}
	losses->lines += tail->parser.nr_bad;
	tail->parser.nr_bad = 0;
	jit_log_writer__commit(&tail->log);
}
