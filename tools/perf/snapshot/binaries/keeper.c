// SPDX-License-Identifier: GPL-2.0
/*
 * Decides, on the recorder's thread, which mappings need a look at their file. A worker
 * then opens it, takes its build id and symbols, and closes it at once. Nothing is held
 * open or leased, so nobody who writes, deletes or unmounts can notice.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "common/clock.h"
#include "snapshot/binaries/elf.h"
#include "snapshot/binaries/image.h"
#include "snapshot/binaries/keeper.h"
#include "snapshot/binaries/locate.h"
#include "snapshot/budget.h"
#include "snapshot/mappings.h"
#include "snapshot/tasks.h"

/* The symbols' part of the memory cap. */
#define SYMBOLS_SHARE	8
/* How long it is trusted that no other file has a file's id. */
#define UNIQUE_FOR	(10ULL * NSEC_PER_SEC)

/* A job that hangs outlives the keeper, so it brings what it needs. */
struct look {
	struct binary	binary;
	clockid_t	clock;
	bool		keep_symbols;
	char		path[];
};

static size_t look__size(const char *name)
{
	return sizeof(struct look) + strlen(name) + 1;
}

static int read_contents(int fd, bool keep_symbols, struct binary_facts *facts)
{
	Elf *elf = elf__open(fd);

	if (elf) {
		elf__build_id(elf, &facts->build_id);
		facts->image = keep_symbols ? image__get(elf, fd, facts) : NULL;
		elf_end(elf);
	}
	/* Only now is it known that the time stamps were of these contents. */
	if (!file_version__matches(fd, &facts->version))
		return -ESTALE;
	return elf ? 0 : -ENOEXEC;
}

static int look_once(struct look *look)
{
	struct binary_facts *facts = &look->binary.facts;
	int err, fd;

	image__put(facts->image);
	memset(facts, 0, sizeof(*facts));
	fd = locate__mapped(&look->binary.place, look->clock, facts);
	if (fd < 0)
		return fd;
	err = read_contents(fd, look->keep_symbols, facts);
	close(fd);
	return err;
}

static void look__run(struct fs_job *job)
{
	struct look *look = container_of(job, struct look, binary.job);
	int err = look_once(look);

	/* It changed as it was read, perhaps only by losing its name. */
	if (err == -ESTALE && look->binary.facts.version.ino)
		err = look_once(look);
	look->binary.facts.err = err;
}

static void look__destroy(struct fs_job *job)
{
	struct look *look = container_of(job, struct look, binary.job);

	image__put(look->binary.facts.image);
	free(look);
}

static struct binary *binary__new(struct keeper *keeper, struct mapped_file *file)
{
	struct look *look = budget__zalloc(keeper->holder.budget, look__size(file->name));
	size_t len = strlen(file->name), suffix = strlen(DELETED_SUFFIX);

	if (!look)
		return NULL;
	if (len > suffix && !strcmp(file->name + len - suffix, DELETED_SUFFIX))
		len -= suffix;
	look->clock = keeper->clock;
	look->keep_symbols = keeper->keep_symbols;
	look->binary = (struct binary){
		.file = file,
		.place = { .path = memcpy(look->path, file->name, len), .id = file->id },
		.job = { .run = look__run, .destroy = look__destroy },
	};
	list_add_tail(&look->binary.node, &keeper->new_binaries);
	file->latest = &look->binary;
	return &look->binary;
}

static bool has_failed(const struct binary *binary)
{
	return fs_job__is_done(&binary->job) && binary->facts.err && binary->facts.err != -ENOEXEC;
}

static void learn_from(const struct binary *binary)
{
	if (binary && fs_job__is_done(&binary->job) && binary->facts.unique)
		binary->file->unique_until = binary->submitted_at + UNIQUE_FOR;
}

static void release(struct file_holder *holder, struct binary *binary)
{
	struct keeper *keeper = container_of(holder, struct keeper, holder);

	if (binary->file->latest == binary) {
		learn_from(binary);
		binary->file->latest = NULL;
	}
	budget__release(holder->budget, look__size(binary->file->name));
	if (binary->submitted_at) {
		list_add_tail(&binary->node, &keeper->releases);
	} else {
		list_del(&binary->node);
		look__destroy(&binary->job);
	}
}

/* Only file systems without a block device of their own give one id to several files. */
static bool is_unique(const struct mapped_file *file, u64 time)
{
	learn_from(file->latest);
	return file->id.maj || time < file->unique_until;
}

/* A look serves all mappings that were made before it. */
static bool serves(const struct binary *binary, const struct mapping *map)
{
	return binary && (!binary->submitted_at ||
			  (map->time <= binary->submitted_at && !has_failed(binary)));
}

/* The latest process to need it is the likeliest to be there still. */
static void aim(struct binary_place *place, const struct mapping *map,
		const struct process *process, u64 time)
{
	place->pid = process->pid;
	place->elder = process->elder;
	place->mapping_id = map->id;
	place->start = map->start;
	place->end = map->end;
	place->mapped = map->time;
	place->needed = time;
}

static void bind_mapping(struct file_holder *holder, struct mapping *map,
			 const struct process *process, u64 time)
{
	struct keeper *keeper = container_of(holder, struct keeper, holder);
	struct binary *old = map->binary, *binary = map->file->latest;
	bool unique;

	if (old && !has_failed(old))
		return;
	unique = is_unique(map->file, time);
	if (!unique || !serves(binary, map))
		binary = binary__new(keeper, map->file);
	if (!binary)
		return;
	if (!binary->submitted_at) {
		binary->place.unique = unique;
		aim(&binary->place, map, process, time);
	}
	binary->refs++;
	map->binary = binary;
	if (old && !--old->refs)
		release(holder, old);
}

/* Only root may. Anyone else must get to a library before it loses its name. */
static bool can_open_mappings(void)
{
	DIR *dir = opendir("/proc/self/map_files");
	const struct dirent *entry = NULL;
	bool can;

	while (dir && (entry = readdir(dir)) && entry->d_name[0] == '.')
		;
	can = entry && !faccessat(dirfd(dir), entry->d_name, F_OK, AT_EACCESS);
	if (dir)
		closedir(dir);
	return can;
}

void keeper__init(struct keeper *keeper, clockid_t clock, bool keep_symbols)
{
	*keeper = (struct keeper){
		.holder = {
			.bind = bind_mapping, .release = release,
			.eager = keep_symbols && !can_open_mappings(),
		},
		.clock = clock,
		.keep_symbols = keep_symbols,
	};
	INIT_LIST_HEAD(&keeper->new_binaries);
	INIT_LIST_HEAD(&keeper->releases);
}

int keeper__start(struct keeper *keeper, unsigned long max_open, bool unwind)
{
	int err;

	images__init(max_open, unwind);
	err = fs_workers__start();
	keeper->running = !err;
	return err;
}

/* What does not fit at once is charged when history has made room. */
static void charge_symbols(struct keeper *keeper)
{
	struct budget *budget = keeper->holder.budget;
	u64 room, used;

	budget->tables -= keeper->charged;
	room = budget->cap - min(budget->cap, budget__used(budget));
	used = images__allow(min(room, budget->cap / SYMBOLS_SHARE));
	keeper->charged = min(room, used);
	budget->tables += keeper->charged;
}

/* Hands over, in one go, what the records since the last call brought. Not for a take. */
void keeper__submit(struct keeper *keeper)
{
	struct binary *binary, *next;

	charge_symbols(keeper);
	list_for_each_entry_safe(binary, next, &keeper->new_binaries, node) {
		list_del(&binary->node);
		binary->submitted_at = clock__ns(keeper->clock);
		fs_workers__add(&binary->job, binary_place__dev(&binary->place));
	}
	list_for_each_entry_safe(binary, next, &keeper->releases, node) {
		list_del(&binary->node);
		fs_workers__drop(&binary->job);
	}
}

/* Every binary must have been released. */
void keeper__exit(struct keeper *keeper)
{
	if (!keeper->running)
		return;
	keeper__submit(keeper);
	fs_workers__stop();
}
