// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <string.h>
#include <zlib.h>
#include "snapshot/jit/log.h"

/* The checksum of an object that starts with its checksum. */
static u32 crc_of(const void *object, size_t size)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
	/* Or no changed input would get past this check. */
	return *(const u32 *)object;
#else
	return crc32(0, object + sizeof(u32), size - sizeof(u32));
#endif
}

void jit_log_header__seal(struct jit_log_header *header)
{
	header->version = JIT_LOG_VERSION;
	header->crc = crc_of(header, sizeof(*header));
}

void jit_record__seal(struct jit_record *record, const void *data, size_t size)
{
	size_t padded = PERF_ALIGN(size, sizeof(u64));

	memcpy(record->data, data, size);
	memset(record->data + size, 0, padded - size);
	record->size = sizeof(*record) + padded;
	record->crc = crc_of(record, record->size);
}

static bool is_whole(const struct jit_record *record, size_t room)
{
	if (room < sizeof(*record) || record->size > room || record->size <= sizeof(*record) ||
	    record->size % sizeof(u64) || record->crc != crc_of(record, record->size))
		return false;
	if (record->type == JIT_RECORD__NAME || record->type == JIT_RECORD__LISTED)
		return record->start < record->end && !((const char *)record)[record->size - 1];
	if (record->type == JIT_RECORD__MOVE)
		return record->start < record->end;
	return record->type == JIT_RECORD__CLEAR;
}

bool jit_log__read(struct jit_log *log, const void *file, size_t size)
{
	struct jit_log_header *header = &log->header;
	size_t at = sizeof(*header);
	u64 last_after = 0;

	if (size < sizeof(*header))
		return false;
	*log = (struct jit_log){ .header = *(const struct jit_log_header *)file };
	if (header->crc != crc_of(header, sizeof(*header)) || header->version != JIT_LOG_VERSION ||
	    header->size < sizeof(*header))
		return false;

	size = min_t(u64, size, header->size);
	while (is_whole(file + at, size - at)) {
		const struct jit_record *record = file + at;

		last_after = record->after;
		at += record->size;
		log->nr_records++;
	}
	log->records = file + sizeof(*header);
	log->end = file + at;
	log->damaged = at < header->size;
	/* The records that are lost may have replaced any name since then. */
	if (log->damaged)
		header->checked = min(header->checked, last_after);
	return true;
}
