// SPDX-License-Identifier: GPL-2.0
/* The sink of perf batch record: creates the batch file, and writes each batch to it. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/clock.h"
#include "stat/batch/file/writer.h"
#include "stat/batch/record/columns.h"
#include "stat/batch/record/sink.h"

/* A smaller change of the time of day against CLOCK_MONOTONIC is not noted. */
#define LEAST_STEP	((u64)NSEC_PER_MSEC)

struct store {
	struct batch_sink	sink;
	struct batch_columns	columns;
	struct batch_writer	writer;
	int			fd;
	const char		*path;
	/* Where the previous file went, if there was one. */
	char			*old_path;
	bool			has_batches, has_moved_wall;
	/* CLOCK_MONOTONIC at the start, and by how much the time of day is ahead of it. */
	u64			origin, clock_offset;
};

static int add(struct batch_sink *sink, const struct batch *batch, const struct stat_cell *cells)
{
	struct store *store = container_of(sink, struct store, sink);

	store->has_batches |= batch->kind != BATCH__EMPTY;
	batch_columns__load(&store->columns, batch, cells);
	return batch_writer__add(&store->writer, batch, store->columns.values);
}

/* The time of day steps when it is set, and when the machine has been suspended. */
static int follow_clock(struct store *store)
{
	u64 before = clock__ns(CLOCK_MONOTONIC), time_of_day = clock__ns(CLOCK_REALTIME);
	u64 offset = time_of_day - before;

	/* If the thread was held up between the readings, the next flush will do. */
	if ((u64)llabs((s64)(offset - store->clock_offset)) < LEAST_STEP ||
	    clock__ns(CLOCK_MONOTONIC) - before > LEAST_STEP / 10)
		return 0;
	store->clock_offset = offset;
	return batch_writer__step_clock(&store->writer, before - store->origin, time_of_day);
}

static int flush(struct batch_sink *sink, const struct batch_losses *losses)
{
	struct store *store = container_of(sink, struct store, sink);

	return batch_writer__flush(&store->writer, losses) ?: follow_clock(store);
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

/* A batch file's file of --wall goes where it goes. Returns whether there was one. */
static bool move_wall_file(const char *from, const char *to)
{
	char old[PATH_MAX + sizeof(BATCH_WALL_SUFFIX)], new[sizeof(old)];

	snprintf(old, sizeof(old), "%s" BATCH_WALL_SUFFIX, from);
	snprintf(new, sizeof(new), "%s" BATCH_WALL_SUFFIX, to);
	return !rename(old, new);
}

static void delete(struct batch_sink *sink)
{
	struct store *store = container_of(sink, struct store, sink);

	/* With no batches, restore the previous file: a mistyped command must not cost it. */
	if (store->fd >= 0 && store->old_path && !store->has_batches) {
		rename(store->old_path, store->path);
		if (store->has_moved_wall)
			move_wall_file(store->old_path, store->path);
	}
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
		store->has_moved_wall = move_wall_file(path, old);
	}
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	/* An empty file that was there has its own mode, and the header has the command line. */
	if (fd >= 0 && !fstat(fd, &file) && S_ISREG(file.st_mode))
		fchmod(fd, 0600);
	return fd < 0 ? -errno : fd;
}

int batch_store__new(struct batch_sink **sink, struct stat_rows *rows, const char *path,
		     const char *command, const struct batch_origin *origin)
{
	struct store *store = calloc(1, sizeof(*store));
	int err;

	if (!store)
		return -ENOMEM;
	*store = (struct store){ .sink = { add, flush, finish, delete }, .fd = -1, .path = path };
	store->origin = origin->monotonic;
	store->clock_offset = origin->time_of_day - origin->monotonic;
	*sink = &store->sink;
	err = batch_columns__init(&store->columns, rows);
	if (err)
		return err;

	store->fd = create(store, path);
	if (store->fd < 0)
		return store->fd;
	return batch_writer__init(&store->writer, store->fd, command, store->columns.all,
				  store->columns.nr, origin);
}
