// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/staged-file.h"
#include "snapshot/dump/rotation.h"
#include "util/debug.h"

#define for_each_string(string, sb) \
	for ((string) = (sb)->buf; (string) < (sb)->buf + (sb)->len; (string) += strlen(string) + 1)

/* The list while it is locked, and the file that will take its place. */
struct update {
	int			fd;
	struct strbuf		old;
	struct staged_file	next;
};

/* FNV-1a. The result names a holder on disk, so it must not change between releases. */
static u64 add_to_hash(u64 hash, const char *text)
{
	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * 0x100000001b3ULL;
	return hash;
}

void rotation__init(struct rotation *rotation, const char *dir, const char *base, int max_files,
		    bool by_group)
{
	u64 hash = add_to_hash(0xcbf29ce484222325ULL, dir);

	*rotation = (struct rotation){
		.dir = dir, .base = base, .max_files = max_files, .refs.entries = STRBUF_INIT,
	};
	scnprintf(rotation->list, sizeof(rotation->list), ".%s.kept%s", base,
		  by_group ? "-for-group" : "");
	if (max_files)
		scnprintf(rotation->refs.holder, sizeof(rotation->refs.holder), "%016" PRIx64,
			  add_to_hash(hash, rotation->list));
}

void rotation__exit(struct rotation *rotation)
{
	strbuf_release(&rotation->refs.entries);
}

static int update__begin(struct update *update, const struct rotation *rotation)
{
	struct stat list = {}, ours;
	int err;

	*update = (struct update){ .fd = -1, .old = STRBUF_INIT };
	err = staged_file__open(&update->next, rotation->dir);
	if (err)
		return err;

	/* Another recorder with the same output may replace it while we wait. */
	while (!list.st_nlink) {
		if (update->fd >= 0)
			close(update->fd);
		update->fd = openat(update->next.dir_fd, rotation->list,
				    O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
		if (update->fd < 0 || fstat(update->fd, &list) || fstat(update->next.fd, &ours))
			return -errno;
		/* In a shared folder, nobody else gets to say what we remove. */
		if (!S_ISREG(list.st_mode) || list.st_uid != ours.st_uid)
			return -EPERM;
		if (flock(update->fd, LOCK_EX) || fstat(update->fd, &list))
			return -errno;
	}
	return strbuf_read(&update->old, update->fd, 0) < 0 ? -EIO : 0;
}

static int update__commit(struct update *update, const struct rotation *rotation)
{
	int dir_fd = update->next.dir_fd, err;
	char name[NAME_MAX + 8];

	scnprintf(name, sizeof(name), "%s.new", rotation->list);
	unlinkat(dir_fd, name, 0);
	err = staged_file__commit(&update->next, name);
	return err ?: renameat(dir_fd, name, dir_fd, rotation->list) ? -errno : 0;
}

static void update__end(struct update *update)
{
	if (update->fd >= 0)
		close(update->fd);
	strbuf_release(&update->old);
	staged_file__close(&update->next);
}

static int update__put(struct update *update, const char *string)
{
	return staged_file__write(&update->next, string, strlen(string) + 1);
}

int rotation__check(const char *dir, const char *base, int max_files, bool by_group)
{
	struct rotation rotation;
	struct update update;
	int err;

	if (!max_files)
		return 0;
	rotation__init(&rotation, dir, base, max_files, by_group);
	err = update__begin(&update, &rotation);
	if (err)
		pr_err("--switch-max-files cannot use %s%s, which must be a file of this user's: %s\n",
		       dir, rotation.list, strerror(-err));
	update__end(&update);
	rotation__exit(&rotation);
	return err;
}

static bool is_referenced(const struct rotation *rotation, const char *entry)
{
	const char *used;

	for_each_string(used, &rotation->refs.entries) {
		if (!strcmp(used, entry))
			return true;
	}
	return false;
}

int rotation__add(const struct rotation *rotation, const char *name)
{
	const char *string, *entry;
	struct update update;
	int err;

	if (!rotation->max_files)
		return 0;
	err = update__begin(&update, rotation);
	for_each_string(string, &update.old) {
		if (!err && strcmp(string, name) != 0 && !is_referenced(rotation, string))
			err = update__put(&update, string);
	}
	err = err ?: update__put(&update, name);
	for_each_string(entry, &rotation->refs.entries)
		err = err ?: update__put(&update, entry);
	err = err ?: update__commit(&update, rotation);
	update__end(&update);
	return err;
}

static bool is_file(const struct rotation *rotation, const char *string)
{
	return strstarts(string, rotation->base) && !strchr(string, '/');
}

/* If the list cannot be replaced, the next dump goes over the same names again. */
unsigned int rotation__trim(const struct rotation *rotation)
{
	int excess = -rotation->max_files, err;
	unsigned int nr_removed = 0;
	struct update update;
	const char *string;
	bool keep = false;

	if (!excess)
		return 0;
	err = update__begin(&update, rotation);
	for_each_string(string, &update.old)
		excess += is_file(rotation, string);

	if (!err && excess > 0) {
		for_each_string(string, &update.old) {
			keep |= is_file(rotation, string) && excess-- <= 0;
			if (keep)
				err = err ?: update__put(&update, string);
			else if (is_file(rotation, string))
				nr_removed += !unlinkat(update.next.dir_fd, string, 0);
			else if (*string == '/')
				cache_refs__release(&rotation->refs, string);
		}
		if (!err)
			update__commit(&update, rotation);
	}
	update__end(&update);
	return nr_removed;
}
