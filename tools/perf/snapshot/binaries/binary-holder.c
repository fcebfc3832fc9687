// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <unistd.h>
#include "common/clock.h"
#include "snapshot/binaries/binary-holder.h"
#include "snapshot/binaries/inspect.h"
#include "snapshot/binaries/locate.h"
#include "snapshot/binaries/stored-binary.h"
#include "snapshot/binaries/symbol-image.h"
#include "snapshot/history/budget.h"
#include "snapshot/history/mappings.h"
#include "snapshot/history/tasks.h"

/* Symbol images may take an eighth of the memory cap. */
#define SYMBOLS_SHARE	8
/* How long it is trusted that no other file has a file's id. */
#define UNIQUE_FOR	(10ULL * NSEC_PER_SEC)

static struct binary *add_binary(struct binary_holder *holder, struct mapped_file *file,
				 bool unique, const struct binary_user *user)
{
	struct binary *binary = binary__new(file, holder->clock, holder->keep_symbols);

	if (!binary)
		return NULL;
	if (!binary__add_user(binary, user) ||
	    !budget__charge(holder->binder.budget, binary__size(file))) {
		binary->job.destroy(&binary->job);
		return NULL;
	}
	binary->place.unique = unique;
	list_add_tail(&binary->node, &holder->new_binaries);
	file->latest = binary;
	return binary;
}

static bool has_failed(const struct binary *binary)
{
	return fs_job__is_done(&binary->job) && binary->facts.err && binary->facts.err != -ENOEXEC;
}

/* Remembers if an inspection has found that the file's id is unique. */
static void learn_from(const struct binary *binary)
{
	if (binary && fs_job__is_done(&binary->job) && binary->facts.unique)
		binary->file->unique_until = binary->submitted_at + UNIQUE_FOR;
}

static void get_binary(struct binary *binary)
{
	binary->refs++;
}

static void put_binary(struct binary_binder *binder, struct binary *binary)
{
	struct binary_holder *holder = container_of(binder, struct binary_holder, binder);

	if (--binary->refs)
		return;
	if (binary->file->latest == binary) {
		learn_from(binary);
		binary->file->latest = NULL;
	}
	budget__release(binder->budget, binary__size(binary->file));
	crash_store__remove(binder->crash, &binary->stored);
	if (binary->submitted_at) {
		list_move_tail(&binary->node, &holder->releases);
	} else {
		list_del(&binary->node);
		binary->job.destroy(&binary->job);
	}
}

/* Only file systems without a block device of their own give one id to several files. */
static bool is_unique(const struct mapped_file *file, u64 time)
{
	learn_from(file->latest);
	return file->id.maj || time < file->unique_until;
}

/*
 * Whether @user can share an inspection. One that has not started serves any mapping, and one
 * that is over serves those that were made before it.
 */
static bool joins(struct binary *binary, const struct binary_user *user)
{
	if (!binary->submitted_at)
		return binary__add_user(binary, user);
	return fs_job__is_done(&binary->job) && !has_failed(binary) &&
	       user->mapped <= binary->submitted_at &&
	       binary_facts__hold_for(&binary->facts, user->mapped, user->needed, user->needed);
}

static void bind_mapping(struct binary_binder *binder, struct mapping *map,
			 const struct process *process, u64 time)
{
	struct binary_holder *holder = container_of(binder, struct binary_holder, binder);
	struct binary *old = map->binary, *binary = map->file->latest;
	struct binary_user user = {
		.pid = process->pid, .ancestor = process->ancestor, .mapping_id = map->id,
		.start = map->start, .end = map->end, .mapped = map->time, .needed = time,
	};
	bool unique;

	if (old && !has_failed(old))
		return;
	unique = is_unique(map->file, time);
	if (!unique || !binary || !joins(binary, &user))
		binary = add_binary(holder, map->file, unique, &user);
	if (!binary)
		return;
	binary->refs++;
	map->binary = binary;
	if (old)
		put_binary(binder, old);
}

/* Only root may open /proc/PID/map_files. Anyone else must reach a library before it is renamed. */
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

void binary_holder__init(struct binary_holder *holder, clockid_t clock, bool keep_symbols)
{
	*holder = (struct binary_holder){
		.binder = {
			.bind = bind_mapping, .get = get_binary, .put = put_binary,
			.eager = keep_symbols && !can_open_mappings(),
		},
		.clock = clock,
		.keep_symbols = keep_symbols,
	};
	INIT_LIST_HEAD(&holder->new_binaries);
	INIT_LIST_HEAD(&holder->releases);
	INIT_LIST_HEAD(&holder->inspecting);
}

int binary_holder__start(struct binary_holder *holder, unsigned long max_open, bool unwind)
{
	int err;

	symbol_images__init(max_open, unwind);
	err = fs_workers__start();
	holder->running = !err;
	return err;
}

static void charge_symbols(struct binary_holder *holder)
{
	struct budget *budget = holder->binder.budget;
	u64 allowed = min(budget__room(budget) + holder->charged, budget->cap / SYMBOLS_SHARE);

	budget__recharge(budget, &holder->charged, symbol_images__allow(allowed));
}

void binary_holder__submit(struct binary_holder *holder)
{
	struct binary *binary, *next;

	charge_symbols(holder);
	list_for_each_entry_safe(binary, next, &holder->inspecting, node) {
		if (!fs_job__is_done(&binary->job))
			continue;
		list_del_init(&binary->node);
		binary__store(binary, holder->binder.crash);
	}
	list_for_each_entry_safe(binary, next, &holder->new_binaries, node) {
		list_move_tail(&binary->node, &holder->inspecting);
		binary->submitted_at = clock__ns(holder->clock);
		fs_workers__add(&binary->job, binary_place__dev(&binary->place));
	}
	list_for_each_entry_safe(binary, next, &holder->releases, node) {
		list_del(&binary->node);
		fs_workers__drop(&binary->job);
	}
}

void binary_holder__exit(struct binary_holder *holder)
{
	if (!holder->running)
		return;
	binary_holder__submit(holder);
	fs_workers__stop();
}
