// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <perf/event.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/clock.h"
#include "common/spawn.h"
#include "unwind/code-file.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/map.h"
#include "wall/alloc.h"
#include "wall/record/binaries.h"

#define PATIENCE (200ULL * NSEC_PER_MSEC)

struct table_read {
	pthread_t		thread;
	struct dso		*dso;
	u64			device, inode;
	char			mapping[64], in_root[PATH_MAX + 32];
	/* Where the path starts in @in_root. */
	const char		*path;
	struct code_file	*file;
};

static void read_if_same(struct table_read *read, const char *path)
{
	struct stat file;

	if (!read->file && !stat(path, &file) && (!read->inode || file.st_ino == read->inode))
		code_file__open_path(path, &read->file);
}

/* The first way needs privilege, and the first two a process that is still there. */
static void *read_tables(void *arg)
{
	struct table_read *read = arg;

	code_file__open_path(read->mapping, &read->file);
	read_if_same(read, read->in_root);
	read_if_same(read, read->path);
	return NULL;
}

static u64 device_of(struct dso *dso)
{
	return (u64)dso__id(dso)->maj << 32 | dso__id(dso)->min;
}

static struct table_read *start_read(int tid, struct map *map)
{
	struct table_read *read = wall__or_exit(zalloc(sizeof(*read)));
	struct dso *dso = map__dso(map);
	int length = snprintf(read->in_root, sizeof(read->in_root), "/proc/%d/root", tid);

	snprintf(read->in_root + length, sizeof(read->in_root) - length, "%s", dso__long_name(dso));
	snprintf(read->mapping, sizeof(read->mapping), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
		 tid, map__start(map), map__end(map));
	read->path = read->in_root + length;
	read->device = device_of(dso);
	read->inode = dso__id(dso)->ino;
	if (spawn_thread(&read->thread, read_tables, read)) {
		free(read);
		return NULL;
	}
	read->dso = dso__get(dso);
	return read;
}

/* The thread must have ended. */
static struct code_file *finish_read(struct table_read *read)
{
	struct code_file *file = read->file;

	dso__put(read->dso);
	free(read);
	return file;
}

static struct code_file *open_code(struct code_source *source, struct map *map)
{
	struct binaries *binaries = container_of(source, struct binaries, source);
	struct timespec deadline = timespec__from_ns(clock__ns(CLOCK_REALTIME) + PATIENCE);
	struct table_read *read, **place = NULL;
	struct dso *dso = map__dso(map);
	struct code_file *file;

	for (int i = 0; i < MAX_SLOW_READS; i++) {
		read = binaries->slow[i];
		if (!read)
			place = &binaries->slow[i];
		else if (read->dso == dso || (read->device && read->device == device_of(dso)))
			return NULL;
	}
	if (!place || idmap__find(&binaries->failed, (long)dso) == (void *)(long)binaries->tid)
		return NULL;
	read = start_read(binaries->tid, map);
	if (read && pthread_timedjoin_np(read->thread, NULL, &deadline)) {
		*place = read;
		return NULL;
	}
	file = read ? finish_read(read) : NULL;
	if (!file)
		wall__add(&binaries->failed, dso, (void *)(long)binaries->tid);
	return file;
}

void binaries__init(struct binaries *binaries)
{
	*binaries = (struct binaries){ .source.open = open_code };
	idmap__init(&binaries->failed);
	idmap__init(&binaries->mapped);
}

/* A slow read has left the tables in the page cache, so the next will be quick. */
void binaries__tick(struct binaries *binaries)
{
	for (int i = 0; i < MAX_SLOW_READS; i++) {
		if (binaries->slow[i] && !pthread_tryjoin_np(binaries->slow[i]->thread, NULL)) {
			code_file__close(finish_read(binaries->slow[i]));
			binaries->slow[i] = NULL;
		}
	}
	hashmap__clear(&binaries->failed);
	hashmap__clear(&binaries->mapped);
}

/* A thread that still hangs keeps its memory. */
void binaries__exit(struct binaries *binaries)
{
	binaries__tick(binaries);
	if (binaries->vdso_fd > 0)
		close(binaries->vdso_fd);
}

void binaries__rename_vdso(struct binaries *binaries, struct perf_record_mmap2 *mapping)
{
	/* A 32-bit process has another. It gets no tables, as generated code has none. */
	bool is_ours = mapping->start >> 32;
	unsigned long ours = getauxval(AT_SYSINFO_EHDR);

	if (is_ours && !binaries->vdso_fd) {
		binaries->vdso_fd = memfd_create("vdso", MFD_CLOEXEC);
		if (write(binaries->vdso_fd, (void *)ours, mapping->len) < 0)
			pr_debug("cannot copy the vDSO: %m\n");
	}
	snprintf(mapping->filename, sizeof(mapping->filename),
		 is_ours ? "/proc/self/fd/%d" : "//anon", binaries->vdso_fd);
	mapping->pgoff = 0;
}

/* Once in a tick, or libc's tables would be read again for every new process. */
void binaries__note_mapping(struct binaries *binaries, struct dso *dso)
{
	if (idmap__find(&binaries->mapped, (long)dso))
		return;
	wall__add(&binaries->mapped, dso, dso);
	binary__forget(dso);
}
