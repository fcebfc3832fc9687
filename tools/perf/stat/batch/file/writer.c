// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <internal/lib.h>
#include <string.h>
#include <zlib.h>
#include "stat/batch/file/writer.h"
#include "util/hashmap.h"

#define BLOCK_SIZE (64UL * 1024)

static int add_text(struct strbuf *block, const char *text)
{
	return varint__append(block, strlen(text)) ?: strbuf_addstr(block, text);
}

static int write_block(struct batch_writer *writer, enum block_type type)
{
	u8 *block = (u8 *)writer->block.buf;
	size_t size = writer->block.len - BLOCK_HEADER_SIZE;
	u32 header[] = { htole32(size), htole32(crc32(type, block + BLOCK_HEADER_SIZE, size)) };

	if (size > BLOCK_MAX)
		return -E2BIG;
	*block = type;
	memcpy(block + 1, header, sizeof(header));
	if (writen(writer->fd, block, writer->block.len) < 0)
		return -errno;
	return strbuf_setlen(&writer->block, BLOCK_HEADER_SIZE);
}

int batch_writer__init(struct batch_writer *writer, int fd, const char *command,
		       const struct batch_column *columns, size_t nr_columns,
		       const struct batch_origin *origin)
{
	struct strbuf *block = &writer->block;
	char start[sizeof(BATCH_MAGIC)] = BATCH_MAGIC;
	int err;

	*writer = (struct batch_writer){ .fd = fd, .nr_columns = nr_columns };
	start[sizeof(start) - 1] = BATCH_VERSION;
	if (writen(fd, start, sizeof(start)) < 0)
		return -errno;

	err = strbuf_init(block, BLOCK_SIZE) ?: strbuf_setlen(block, BLOCK_HEADER_SIZE);
	err = err ?: add_text(block, command) ?: varint__append(block, nr_columns);
	for (size_t i = 0; i < nr_columns && !err; i++) {
		u64 scale;

		memcpy(&scale, &columns[i].scale, sizeof(scale));
		err = add_text(block, columns[i].name) ?: add_text(block, columns[i].unit) ?:
		      varint__append(block, scale);
	}
	err = err ?: varint__append(block, origin->monotonic) ?:
	      varint__append(block, origin->time_of_day) ?: varint__append(block, origin->has_wall);
	return err ?: write_block(writer, BLOCK__COLUMNS);
}

void batch_writer__exit(struct batch_writer *writer)
{
	strbuf_release(&writer->block);
}

/* The slots are a cache and not a table, so that memory is bounded even if every label is new. */
static u8 *put_label(struct row_context *context, u8 *at, u8 *flags, const char *label)
{
	size_t len;

	if (!strcmp(context->labels[context->slot], label))
		return at;
	context->slot = hash_bits(str_hash(label), 8);
	*flags |= ROW__LABEL_SLOT;
	at = varint__put(at, context->slot);
	if (!strcmp(context->labels[context->slot], label))
		return at;

	len = strlen(label);
	memcpy(context->labels[context->slot], label, len + 1);
	*flags |= ROW__LABEL_TEXT;
	return mempcpy(varint__put(at, len), label, len);
}

int batch_writer__add(struct batch_writer *writer, const struct batch *batch,
		      const struct batch_value *values)
{
	struct row_context *context = &writer->context;
	struct strbuf *block = &writer->block;
	u64 step = batch->start - context->start;
	u8 *flags, *at;

	if (strbuf_grow(block, LABEL_MAX + (9 + 2 * writer->nr_columns) * VARINT_MAX))
		return -ENOMEM;
	flags = (u8 *)block->buf + block->len;
	*flags = batch->kind;
	at = put_label(context, flags + 1, flags, batch->label);
	if (batch->tid != context->tid) {
		*flags |= ROW__TID;
		at = varint__put(at, batch->tid);
	}
	if (batch->probe_ns != context->probe_ns) {
		*flags |= ROW__PROBE_NS;
		at = varint__put(at, batch->probe_ns);
	}
	context->tid = batch->tid;
	context->probe_ns = batch->probe_ns;
	context->start = batch->start;

	at = varint__put(at, step << 1 ^ -(step >> 63));
	at = varint__put(at, batch->duration);
	at = varint__put(at, batch->items);
	if (batch->kind == BATCH__REGION)
		at = varint__put(at, batch->depth);
	for (size_t i = 0; i < writer->nr_columns; i++) {
		at = varint__put(at, values[i].count);
		if (values[i].share != FULL_SHARE)
			*flags |= ROW__SHARES;
	}
	for (size_t i = 0; i < writer->nr_columns && (*flags & ROW__SHARES); i++)
		at = varint__put(at, FULL_SHARE - values[i].share);

	block->len = at - (u8 *)block->buf;
	return block->len >= BLOCK_SIZE ? write_block(writer, BLOCK__ROWS) : 0;
}

int batch_writer__flush(struct batch_writer *writer, const struct batch_losses *losses)
{
	struct strbuf *block = &writer->block;
	int err = block->len > BLOCK_HEADER_SIZE ? write_block(writer, BLOCK__ROWS) : 0;

	/* Losses are written as they happen, so that the file has them if perf is killed. */
	if (err || !memcmp(writer->losses.nr, losses->nr, sizeof(losses->nr)))
		return err;
	writer->losses = *losses;
	for (int i = 0; i < NR_FIRST_LOSSES; i++)
		err = err ?: varint__append(block, losses->nr[i]);
	err = err ?: add_text(block, losses->reason);
	for (int i = NR_FIRST_LOSSES; i < NR_BATCH_LOSSES; i++)
		err = err ?: varint__append(block, losses->nr[i]);
	return err ?: write_block(writer, BLOCK__LOSSES);
}

int batch_writer__step_clock(struct batch_writer *writer, u64 start, u64 time_of_day)
{
	struct strbuf *block = &writer->block;

	return varint__append(block, start) ?: varint__append(block, time_of_day) ?:
	       write_block(writer, BLOCK__CLOCK);
}

int batch_writer__finish(struct batch_writer *writer)
{
	return write_block(writer, BLOCK__END);
}
