// SPDX-License-Identifier: GPL-2.0
/* The sink of perf batch record: creates the batch file, and writes each batch to it. */
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include "stat/batch/file/writer.h"
#include "stat/batch/record/columns.h"
#include "stat/batch/record/sink.h"

struct store {
	struct batch_sink	sink;
	struct batch_columns	columns;
	struct batch_writer	writer;
	int			fd;
	const char		*path;
	/* Where the previous file went, if there was one. */
	char			*old_path;
	bool			has_batches;
};

static int add(struct batch_sink *sink, const struct batch *batch, const struct stat_cell *cells)
{
	struct store *store = container_of(sink, struct store, sink);

	store->has_batches |= batch->kind != BATCH__EMPTY;
	batch_columns__load(&store->columns, batch, cells);
	return batch_writer__add(&store->writer, batch, store->columns.values);
}

static int flush(struct batch_sink *sink, const struct batch_losses *losses)
{
	return batch_writer__flush(&container_of(sink, struct store, sink)->writer, losses);
}

static int finish(struct batch_sink *sink)
{
	struct store *store = container_of(sink, struct store, sink);
	int err = batch_writer__finish(&store->writer);

	/* Some file systems report only at close() that they are full. */
	if (close(store->fd) && !err)
		err = -errno;
	store->fd = -1;
	return err;
}

static void delete(struct batch_sink *sink)
{
	struct store *store = container_of(sink, struct store, sink);

	/* With no batches, restore the previous file: a mistyped command must not cost it. */
	if (store->fd >= 0 && store->old_path && !store->has_batches)
		rename(store->old_path, store->path);
	if (store->fd >= 0)
		close(store->fd);
	free(store->old_path);
	batch_writer__exit(&store->writer);
	batch_columns__exit(&store->columns);
	free(store);
}

/*
 * Keeps the previous file as PATH.old, like perf record. Returns a descriptor or a negative
 * errno.
 */
static int create(struct store *store, const char *path)
{
	struct stat file;
	char *old;
	int fd;

	if (!stat(path, &file) && S_ISREG(file.st_mode) && file.st_size) {
		if (asprintf(&old, "%s.old", path) < 0)
			return -ENOMEM;
		store->old_path = old;
		if (rename(path, old))
			return -errno;
	}
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	return fd < 0 ? -errno : fd;
}

int batch_store__new(struct batch_sink **sink, struct stat_rows *rows, const char *path,
		     const char *command)
{
	struct store *store = calloc(1, sizeof(*store));
	int err;

	if (!store)
		return -ENOMEM;
	*store = (struct store){ .sink = { add, flush, finish, delete }, .fd = -1, .path = path };
	*sink = &store->sink;
	err = batch_columns__init(&store->columns, rows);
	if (err)
		return err;

	store->fd = create(store, path);
	if (store->fd < 0)
		return store->fd;
	return batch_writer__init(&store->writer, store->fd, command, store->columns.all,
				  store->columns.nr);
}
