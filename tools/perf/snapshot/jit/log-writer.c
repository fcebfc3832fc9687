// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <internal/lib.h>
#include "common/clock.h"
#include "common/spawn.h"
#include "snapshot/jit/log-writer.h"
#include "snapshot/jit/names.h"
#include "snapshot/jit/parser.h"

#define BUFFER_SIZE	(16UL * 1024)
#define MAX_RECORD	(sizeof(struct jit_record) + JIT_NAME_SIZE)

/* Atomic; and static, as a worker that hangs outlives the recorder. */
static struct {
	u64	allowed, used, nr_dropped;
	long	opens_left;
} logs;

void jit_logs__init(unsigned long max_open)
{
	logs.opens_left = (long)max_open;
}

u64 jit_logs__allow(u64 memory)
{
	__atomic_store_n(&logs.allowed, memory, __ATOMIC_RELAXED);
	return __atomic_load_n(&logs.used, __ATOMIC_RELAXED);
}

u64 jit_logs__nr_dropped(void)
{
	return __atomic_load_n(&logs.nr_dropped, __ATOMIC_RELAXED);
}

static void count_dropped(u64 nr)
{
	__atomic_add_fetch(&logs.nr_dropped, nr, __ATOMIC_RELAXED);
}

static void charge(struct jit_log_writer *writer, u64 size)
{
	size = PERF_ALIGN(size, (u64)page_size);
	__atomic_add_fetch(&logs.used, size - writer->charged, __ATOMIC_RELAXED);
	writer->charged = size;
}

/* The other half is for the other logs, and for the copy that shedding makes. */
static u64 size_limit(const struct jit_log_writer *writer)
{
	u64 others = __atomic_load_n(&logs.used, __ATOMIC_RELAXED) - writer->charged;
	u64 allowed = __atomic_load_n(&logs.allowed, __ATOMIC_RELAXED);

	return max_t(u64, (allowed - min(allowed, others)) / 2, page_size);
}

void jit_log_writer__init(struct jit_log_writer *writer, u32 pid, u32 flags, u64 since)
{
	*writer = (struct jit_log_writer){
		.header = { .pid = pid, .flags = flags, .since = since }, .file.fd = -1,
	};
	mutex__init_inheriting(&writer->lock);
}

void jit_log_writer__exit(struct jit_log_writer *writer)
{
	__atomic_add_fetch(&logs.opens_left, writer->file.fd >= 0, __ATOMIC_RELAXED);
	side_file__close(&writer->file);
	charge(writer, 0);
	zfree(&writer->buffer);
}

static void write_at(struct jit_log_writer *writer, const void *data, size_t size, u64 offset)
{
	if (!writer->has_failed &&
	    pwrite(writer->file.fd, data, size, (off_t)offset) != (ssize_t)size)
		writer->has_failed = true;
}

static void write_header(struct jit_log_writer *writer)
{
	jit_log_header__seal(&writer->header);
	write_at(writer, &writer->header, sizeof(writer->header), 0);
}

bool jit_log_writer__open(struct jit_log_writer *writer)
{
	if (writer->file.fd >= 0)
		return true;
	pthread_mutex_lock(&writer->lock);
	if (__atomic_sub_fetch(&logs.opens_left, 1, __ATOMIC_RELAXED) >= 0)
		side_file__create(&writer->file, page_size);
	if (writer->file.fd >= 0) {
		writer->header.size = sizeof(writer->header);
		write_header(writer);
		side_file__make_log(&writer->file, &(struct side_file){});
		charge(writer, writer->header.size);
	} else {
		__atomic_add_fetch(&logs.opens_left, 1, __ATOMIC_RELAXED);
	}
	pthread_mutex_unlock(&writer->lock);
	return writer->file.fd >= 0;
}

static void flush(struct jit_log_writer *writer)
{
	if (!writer->buffered)
		return;
	write_at(writer, writer->buffer, writer->buffered, writer->header.size);
	if (!writer->has_failed)
		writer->header.size += writer->buffered;
	writer->buffered = 0;
	charge(writer, writer->header.size);
}

/* Returns true if it has written the buffer to the file. */
static bool append(struct jit_log_writer *writer, const struct jit_record *record,
		   const void *data, size_t size)
{
	struct jit_record *copy;

	writer->buffer = writer->buffer ?: malloc(BUFFER_SIZE);
	writer->has_failed |= !writer->buffer;
	if (writer->has_failed) {
		count_dropped(1);
		return false;
	}
	copy = memcpy(writer->buffer + writer->buffered, record, sizeof(*record));
	jit_record__seal(copy, data, size);
	writer->buffered += copy->size;
	if (record->type == JIT_RECORD__MOVE)
		writer->header.flags |= JIT_LOG__MOVES;
	if (writer->buffered + MAX_RECORD <= BUFFER_SIZE)
		return false;
	flush(writer);
	return true;
}

static size_t function__size(const struct jit_function *function)
{
	return sizeof(struct jit_record) + PERF_ALIGN(strlen(function->name) + 1, sizeof(u64));
}

/* Whether the next record, of @size bytes, has to go, while @excess bytes are too many. */
static bool is_dropped(struct jit_log_writer *to, s64 *excess, size_t size)
{
	if (*excess <= 0)
		return false;
	*excess -= (s64)size;
	to->header.flags |= JIT_LOG__LOSSY;
	count_dropped(1);
	return true;
}

/* Copies the functions that were left at the floor and the @recent records, or their newest. */
static void copy_newest(struct jit_log_writer *to, const struct jit_functions *old,
			const struct jit_log *recent, u64 room)
{
	s64 excess = recent->end - recent->records - (s64)room;
	const struct jit_function *function, *end = old->all + old->nr;
	const struct jit_record *record;

	for (function = old->all; function < end; function++)
		excess += function->gone == NEVER ? (s64)function__size(function) : 0;

	for (function = old->all; function < end; function++) {
		struct jit_record plain = *function->record;

		if (plain.type == JIT_RECORD__MOVE)
			plain.type = JIT_RECORD__NAME;
		if (function->gone == NEVER && !is_dropped(to, &excess, function__size(function)))
			append(to, &plain, function->name, strlen(function->name) + 1);
	}
	jit_log__for_each(recent, record) {
		if (!is_dropped(to, &excess, record->size))
			append(to, record, record->data, record->size - sizeof(*record));
	}
	flush(to);
}

static bool copy_needed(struct jit_log_writer *to, struct jit_log *log, u64 floor, u64 room)
{
	struct jit_log recent = *log;
	const struct jit_record *record;
	struct jit_functions old;

	log->nr_records = 0;
	jit_log__for_each(log, record) {
		if (record->by >= floor)
			break;
		log->nr_records++;
	}
	log->end = (const char *)record;
	recent.records = log->end;
	if (jit_functions__read(&old, log, NULL))
		return false;
	copy_newest(to, &old, &recent, room);
	free(old.all);
	write_header(to);
	return !to->has_failed;
}

static void replace_file(struct jit_log_writer *writer, struct jit_log_writer *copy)
{
	struct side_file old = writer->file;

	side_file__make_log(&copy->file, &old);
	pthread_mutex_lock(&writer->lock);
	writer->header = copy->header;
	writer->file = copy->file;
	pthread_mutex_unlock(&writer->lock);
	copy->file = old;
}

/* A dump may have the file mapped, so what stays goes into a new one. */
static void shed(struct jit_log_writer *writer, u64 room, bool in_store)
{
	size_t size = writer->header.size;
	void *file = mmap(NULL, size, PROT_READ, MAP_SHARED, writer->file.fd, 0);
	struct jit_log_writer copy = { .header = writer->header };
	int err = in_store ? side_file__create(&copy.file, min_t(u64, size, room)) :
			     side_file__create_outside(&copy.file);
	struct jit_log log = {
		.header = writer->header, .records = file + sizeof(log.header), .end = file + size,
	};

	copy.header.size = sizeof(copy.header);
	copy.header.flags &= ~JIT_LOG__MOVES;
	if (file != MAP_FAILED && !err && copy_needed(&copy, &log, writer->floor, room))
		replace_file(writer, &copy);
	else
		writer->has_failed = true;

	if (file != MAP_FAILED)
		munmap(file, size);
	side_file__close(&copy.file);
	free(copy.buffer);
	charge(&copy, 0);
	charge(writer, writer->header.size);
}

static void keep_limit(struct jit_log_writer *writer)
{
	u64 limit = size_limit(writer);

	if (writer->header.size > limit && !writer->has_failed)
		shed(writer, limit / 4 * 3, true);
	if (!writer->has_failed && !side_file__resize(&writer->file, writer->charged))
		shed(writer, limit, false);
}

void jit_log_writer__add(struct jit_log_writer *writer, const struct jit_record *record,
			 const void *data, size_t size)
{
	if (append(writer, record, data, size))
		keep_limit(writer);
}

void jit_log_writer__commit(struct jit_log_writer *writer)
{
	if (writer->file.fd < 0)
		return;
	flush(writer);
	zfree(&writer->buffer);
	keep_limit(writer);
	pthread_mutex_lock(&writer->lock);
	write_header(writer);
	pthread_mutex_unlock(&writer->lock);
}

void jit_log_writer__lend(struct jit_log_writer *writer, void (*take)(void *ctx, int fd),
			  void *ctx)
{
	pthread_mutex_lock(&writer->lock);
	if (writer->file.fd >= 0)
		take(ctx, writer->file.fd);
	pthread_mutex_unlock(&writer->lock);
}
