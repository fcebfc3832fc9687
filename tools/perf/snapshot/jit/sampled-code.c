// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/array.h"
#include "snapshot/history/files.h"
#include "snapshot/history/mappings.h"
#include "snapshot/jit/sampled-code.h"

#define MIN_CAPACITY 4096UL

bool mapping__is_generated(const struct mapping *map)
{
	const struct mapped_file *file = map->file;

	if (!(map->prot & PROT_EXEC) || file->is_binary || mapped_file__is_jit_dump(file))
		return false;
	return file->name[0] == '/' || strstarts(file->name, "[anon") ||
	       strstarts(file->name, "[heap") || strstarts(file->name, "[stack");
}

/* The mapping is private, so that the header can be frozen. The records never change. */
static int map_log(struct mapped_log *log, int fd)
{
	struct stat st;

	if (pread(fd, &log->header, sizeof(log->header), 0) != sizeof(log->header) ||
	    fstat(fd, &st) || !jit_log__read(&log->log, &log->header, sizeof(log->header)))
		return -EBADMSG;
	log->size = min_t(u64, st.st_size, log->header.size);
	log->file = mmap(NULL, log->size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (log->file == MAP_FAILED || mprotect(log->file, 1, PROT_READ | PROT_WRITE))
		return -ENOMEM;
	memcpy(log->file, &log->header, sizeof(log->header));
	return 0;
}

struct mapped_log *mapped_log__new(int fd)
{
	struct mapped_log *log = calloc(1, sizeof(*log));
	int err = log ? map_log(log, fd) : 0;

	if (!err)
		return log;
	mapped_log__delete(log);
	errno = -err;
	return NULL;
}

bool mapped_log__is_whole(struct mapped_log *log)
{
	return jit_log__read(&log->log, log->file, log->size) && !log->log.damaged;
}

void mapped_log__delete(struct mapped_log *log)
{
	jit_names__exit(&log->names);
	if (log->file && log->file != MAP_FAILED)
		munmap(log->file, log->size);
	free(log);
}

static bool comes_before(const struct jit_log_header *a, const struct jit_log_header *b)
{
	return a->since != b->since ? a->since > b->since : a->flags & JIT_LOG__JITDUMP;
}

void sampled_code__add_log(struct sampled_code *code, struct mapped_log *log)
{
	struct mapped_log **place = &code->logs;

	while (*place && comes_before(&(*place)->header, &log->header))
		place = &(*place)->next;
	log->next = *place;
	*place = log;
}

int sampled_code__add_range(struct sampled_code *code, u64 start, u64 end)
{
	struct jit_addresses *bounds = &code->bounds;
	size_t low = jit_addresses__from(bounds, start);
	size_t high = jit_addresses__from(bounds, end + 1);
	/* An odd number of bounds lie below an address that is in a range. */
	size_t nr_new = !(low % 2) + !(high % 2);

	if (start >= end || low > high)
		return 0;
	if (!array__make_room(&bounds->all, &code->bounds_capacity, bounds->nr + 1))
		return -ENOMEM;
	memmove(&bounds->all[low + nr_new], &bounds->all[high], (bounds->nr - high) * sizeof(u64));
	bounds->nr += low + nr_new - high;
	if (!(low % 2))
		bounds->all[low++] = start;
	if (!(high % 2))
		bounds->all[low] = end;
	return 0;
}

/* Finds the next word that lies in generated code. In a 32-bit process, each half may. */
static bool next_address(const struct sampled_code *code, struct sample_words *words, u64 *address)
{
	const struct jit_addresses *bounds = &code->bounds;
	u64 lowest = bounds->nr ? bounds->all[0] : 0;
	u64 end = bounds->nr ? bounds->all[bounds->nr - 1] : 0;
	size_t step = end >> 32 ? sizeof(u64) : sizeof(u32);

	while (words->at + step <= words->end) {
		*address = end >> 32 ? *(const u64 *)words->at : *(const u32 *)words->at;
		words->at += step;
		if (words->at == words->origin)
			words->at += sizeof(struct record_origin);
		if (*address - lowest < end - lowest &&
		    jit_addresses__from(bounds, *address + 1) % 2)
			return true;
	}
	return false;
}

static int compare_addresses(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

static void put_in_order(struct jit_addresses *addresses)
{
	size_t nr = 0;

	if (addresses->nr)
		qsort(addresses->all, addresses->nr, sizeof(u64), compare_addresses);
	for (size_t i = 0; i < addresses->nr; i++) {
		if (!nr || addresses->all[i] != addresses->all[nr - 1])
			addresses->all[nr++] = addresses->all[i];
	}
	addresses->nr = nr;
}

int sampled_code__add_sample(struct sampled_code *code, const union perf_event *sample,
			     const struct record_origin *from)
{
	struct sample_words words = SAMPLE_WORDS(sample, from);
	struct jit_addresses *addresses = &code->addresses;
	u64 address;

	while (next_address(code, &words, &address)) {
		if (addresses->nr == code->capacity) {
			put_in_order(addresses);
			if (!array__make_room(&addresses->all, &code->capacity,
					      max_t(size_t, 2 * addresses->nr, MIN_CAPACITY)))
				return -ENOMEM;
		}
		addresses->all[addresses->nr++] = address;
	}
	return 0;
}

int sampled_code__read_logs(struct sampled_code *code, u64 since)
{
	int result = 0;

	put_in_order(&code->addresses);
	for (struct mapped_log *log = code->logs; log && code->addresses.nr; log = log->next) {
		int err = jit_log__read(&log->log, log->file, log->size) ?
			  jit_names__init(&log->names, &log->log, &code->addresses, since) :
			  -EBADMSG;

		if (err)
			jit_names__exit(&log->names);
		result = result ?: err ?: log->log.damaged ? -EBADMSG : 0;
	}
	return result;
}

const struct jit_function *sampled_code__find(struct sampled_code *code, size_t index, u64 time,
					      bool *doubt)
{
	const struct jit_function *function = NULL;
	struct mapped_log *log = code->logs;
	bool in_doubt = false;

	while (log && log->header.since > time)
		log = log->next;
	for (const struct mapped_log *first = log;
	     log && log->header.since == first->header.since && !function; log = log->next) {
		if (log->names.log)
			function = jit_names__find(&log->names, index, time, &in_doubt);
	}
	*doubt |= in_doubt && !function;
	return function;
}

bool sampled_code__next(const struct sampled_code *code, struct sample_words *words, size_t *index)
{
	u64 address;

	while (next_address(code, words, &address)) {
		*index = jit_addresses__from(&code->addresses, address);
		if (*index < code->addresses.nr && code->addresses.all[*index] == address)
			return true;
	}
	return false;
}

void sampled_code__exit(struct sampled_code *code)
{
	while (code->logs) {
		struct mapped_log *log = code->logs;

		code->logs = log->next;
		mapped_log__delete(log);
	}
	free(code->bounds.all);
	free(code->addresses.all);
}
