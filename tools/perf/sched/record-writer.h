/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes records that come from none of perf record's rings to its file. For builtin-record.c
 * alone, whose own helpers it uses.
 */
#ifndef __PERF_SCHED_RECORD_WRITER_H
#define __PERF_SCHED_RECORD_WRITER_H

/* It compresses into its own buffer, since a ring's is freed when the ring's task exits. */
static int record__write_own(void *ctx, void *records, size_t size)
{
	char packed[2 * RECORD_SOURCE_MAX_WRITE];
	struct record *rec = ctx;
	ssize_t length;

	/* With --threads, only the rings' own files are compressed. */
	if (!record__comp_enabled(rec) || record__threads_enabled(rec))
		return record__write(rec, NULL, records, size);
	length = zstd_compress(rec->session, NULL, packed, sizeof(packed), records, size);
	return length < 0 ? length : record__write(rec, NULL, packed, length);
}

static struct record_writer record__own_writer(struct record *rec)
{
	return (struct record_writer){ thread == rec->thread_data ? record__write_own : NULL, rec };
}

/* perf record reads its forward rings, and then those of overwrite events. Once is enough. */
static int record__write_source(struct record *rec, bool overwrite, bool last)
{
	return overwrite ? 0 : record_source__write(rec->source, last, record__own_writer(rec));
}

#endif /* __PERF_SCHED_RECORD_WRITER_H */
