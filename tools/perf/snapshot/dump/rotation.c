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
#include "common/clock.h"
#include "common/staged-file.h"
#include "snapshot/dump/disk-use.h"
#include "snapshot/dump/rotation.h"
#include "util/debug.h"

/* The files of --snapshot-group get this fraction of --snapshot-disk. */
#define GROUP_DIVISOR	4
/* Among the last names, one without a file may be that of another recorder's dump under way. */
#define RECENT_NAMES	64
/* Marks, in memory, a name that is to leave the list. No name or path starts with it. */
#define STALE		'\n'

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

static void name_list(struct rotation *rotation, bool by_group)
{
	scnprintf(rotation->list, sizeof(rotation->list), ".%s.kept%s", rotation->base,
		  by_group ? "-for-group" : "");
}

static bool has_list(const struct rotation *rotation)
{
	char path[PATH_MAX + NAME_MAX];

	scnprintf(path, sizeof(path), "%s%s", rotation->dir, rotation->list);
	return !access(path, F_OK);
}

/* The group's list exists from the start of its first recorder, and outlives that as files do. */
static u64 share_of(struct rotation *rotation, u64 max_bytes, bool by_group)
{
	if (!max_bytes || by_group)
		return max_bytes / GROUP_DIVISOR;
	name_list(rotation, true);
	return has_list(rotation) ? max_bytes - max_bytes / GROUP_DIVISOR : max_bytes;
}

static void make_room_for_binary(struct cache_refs *refs, u64 size);

void rotation__init(struct rotation *rotation, const struct dump_config *config, bool by_group)
{
	u64 hash = add_to_hash(0xcbf29ce484222325ULL, config->dir);

	*rotation = (struct rotation){
		.dir = config->dir, .base = config->base, .max_files = config->max_files,
		.trims_later = config->trims_later,
		.refs = {
			.entries = STRBUF_INIT, .holds_kernel = config->max_bytes,
			.make_room = make_room_for_binary,
		},
	};
	rotation->max_bytes = share_of(rotation, config->max_bytes, by_group);
	name_list(rotation, by_group);
	if (config->max_files || config->max_bytes)
		scnprintf(rotation->refs.holder, sizeof(rotation->refs.holder), "%016" PRIx64,
			  add_to_hash(hash, rotation->list));
}

static bool is_on(const struct rotation *rotation)
{
	return *rotation->refs.holder;
}

void rotation__exit(struct rotation *rotation)
{
	cache_refs__exit(&rotation->refs);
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

int rotation__check(const struct dump_config *config, bool by_group)
{
	struct rotation rotation;
	struct update update;
	int err;

	rotation__init(&rotation, config, by_group);
	if (!is_on(&rotation))
		return 0;
	err = update__begin(&update, &rotation);
	if (err)
		pr_err("%s cannot use %s%s, which must be a file of this user's: %s\n",
		       config->max_files ? "--switch-max-files" : "--snapshot-disk", config->dir,
		       rotation.list, strerror(-err));
	update__end(&update);
	rotation__exit(&rotation);
	return err;
}

static bool has_string(const struct strbuf *list, const char *wanted)
{
	const char *string;

	for_each_string(string, list) {
		if (!strcmp(string, wanted))
			return true;
	}
	return false;
}

static bool is_referenced(const struct rotation *rotation, const char *entry)
{
	return has_string(&rotation->refs.entries, entry);
}

static bool is_file(const struct rotation *rotation, const char *string)
{
	return strstarts(string, rotation->base) && !strchr(string, '/');
}

/* The string before @string in the list, or NULL. */
static char *previous(const struct strbuf *list, const char *string)
{
	char *nul;

	if (string <= list->buf)
		return NULL;
	nul = memrchr(list->buf, '\0', string - 1 - list->buf);
	return nul ? nul + 1 : list->buf;
}

/* Where the files begin that are newer than this dump's. Without any, it is the list's end. */
static const char *find_newer(const struct rotation *rotation, const struct strbuf *list)
{
	struct name_time now = name_time__of(clock__ns(CLOCK_REALTIME));
	const char *newer = list->buf + list->len, *string = newer;
	size_t len = strlen(rotation->taken.s);

	while (len && (string = previous(list, string))) {
		const char *time;

		if (!is_file(rotation, string))
			continue;
		time = string + strlen(rotation->base);
		/* A time in the future is from before the clock was set back. */
		if (*time++ != '.' || strncmp(time, rotation->taken.s, len) <= 0 ||
		    strncmp(time, now.s, len) > 0)
			break;
		newer = string;
	}
	return newer;
}

int rotation__add(const struct rotation *rotation, const char *name)
{
	const char *string, *entry;
	struct strbuf older, newer;
	struct update update;
	int err;

	if (!is_on(rotation) || (!name && !rotation->refs.entries.len))
		return 0;
	err = update__begin(&update, rotation);
	older = update.old;
	older.len = find_newer(rotation, &update.old) - older.buf;
	newer = (struct strbuf){ .buf = older.buf + older.len, .len = update.old.len - older.len };

	for_each_string(string, &older) {
		if (!err && strcmp(string, name ?: "") != 0 && !is_referenced(rotation, string))
			err = update__put(&update, string);
	}
	if (name)
		err = err ?: update__put(&update, name);
	for_each_string(entry, &rotation->refs.entries) {
		if (!err && !has_string(&newer, entry))
			err = update__put(&update, entry);
	}
	for_each_string(string, &newer)
		err = err ?: update__put(&update, string);
	err = err ?: update__commit(&update, rotation);
	update__end(&update);
	return err;
}

/* One pass over the list, from the newest file back, that decides what stays. */
struct trim {
	/* The file that is never removed, or NULL for the newest that exists. */
	const char	*newest;
	/* Optional: if the list has any of these names, the first takes the place of @newest. */
	const struct strbuf *spared;
	int		max_files;
	/* Bytes that are about to be added. */
	u64		pending;

	/* The oldest string that stays. */
	const char	*cut;
	bool		has_stale_names;
};

static void find_cut(struct rotation *rotation, struct update *update, struct trim *trim,
		     struct disk_use *use)
{
	const char *newer = find_newer(rotation, &update->old);
	bool must_stay = true, has_entries = false;
	int nr_files = 0;

	trim->cut = update->old.buf + update->old.len;
	for (char *string = previous(&update->old, trim->cut); string;
	     string = previous(&update->old, string)) {
		bool may_go = !must_stay && string < newer, exists;

		if (*string == '/' && rotation->max_bytes)
			disk_use__add_entry(use, string);
		has_entries |= *string == '/';
		if (!is_file(rotation, string))
			continue;

		exists = !rotation->max_bytes ||
			 disk_use__add_file(use, update->next.dir_fd, string);
		if (may_go && ((trim->max_files && nr_files >= trim->max_files) ||
			       use->bytes + trim->pending > (rotation->max_bytes ?: ~0ULL)))
			return;
		rotation->has_spare = may_go;
		must_stay &= trim->newest ? strcmp(string, trim->newest) != 0 : !exists;
		rotation->used = use->bytes;
		trim->cut = string;
		/* If a command removes each file, no limit would ever take their names away. */
		if (++nr_files > RECENT_NAMES && !exists && !has_entries && !rotation->max_files) {
			*string = STALE;
			trim->has_stale_names = true;
		}
		has_entries = false;
	}
}

/* If the list cannot be replaced, the next dump goes over the same names again. */
static void apply_cut(struct rotation *rotation, struct update *update, const struct trim *trim)
{
	const char *string;
	int err = 0;

	for_each_string(string, &update->old) {
		if (*string == STALE)
			continue;
		if (string >= trim->cut || is_referenced(rotation, string) ||
		    (*string == '/' && !cache_refs__release(&rotation->refs, string)))
			err = err ?: update__put(update, string);
		else if (is_file(rotation, string))
			rotation->nr_removed += !unlinkat(update->next.dir_fd, string, 0);
	}
	if (!err)
		update__commit(update, rotation);
}

static const char *first_of(const struct strbuf *list, const struct strbuf *names)
{
	const char *string;

	for_each_string(string, list) {
		if (has_string(names, string))
			return string;
	}
	return NULL;
}

static void trim_list(struct rotation *rotation, struct trim *trim)
{
	struct update update;
	struct disk_use use;
	const char *entry;

	rotation->is_measured = true;
	rotation->has_spare = false;
	disk_use__init(&use);
	if (!update__begin(&update, rotation)) {
		if (rotation->max_bytes) {
			disk_use__add_file(&use, update.next.dir_fd, rotation->list);
			for_each_string(entry, &rotation->refs.entries)
				disk_use__add_entry(&use, entry);
		}
		rotation->used = use.bytes;
		if (trim->spared)
			trim->newest = first_of(&update.old, trim->spared);
		find_cut(rotation, &update, trim, &use);
		if (trim->cut != update.old.buf || trim->has_stale_names)
			apply_cut(rotation, &update, trim);
	}
	update__end(&update);
	disk_use__exit(&use);
}

/* It is called often, so it goes to the disk only when the last measurement leaves no room. */
static void make_room(struct rotation *rotation, u64 pending)
{
	if (rotation->max_bytes &&
	    (!rotation->is_measured ||
	     (rotation->has_spare && rotation->used + pending > rotation->max_bytes)))
		trim_list(rotation, &(struct trim){ .pending = pending });
}

static void make_room_for_binary(struct cache_refs *refs, u64 size)
{
	struct rotation *rotation = container_of(refs, struct rotation, refs);

	make_room(rotation, size);
	rotation->used += size;
}

void rotation__make_room(struct rotation *rotation, u64 file_size)
{
	/* Not all that the cache has got since the last measurement was announced. */
	rotation->is_measured &= rotation->is_writing;
	rotation->is_writing = true;
	make_room(rotation, file_size);
}

void rotation__trim(struct rotation *rotation, const char *name)
{
	if (is_on(rotation))
		trim_list(rotation, &(struct trim){
			.newest = name,
			.max_files = rotation->trims_later ? 0 : rotation->max_files,
		});
}

unsigned int rotation__trim_sparing(const struct dump_config *config, const struct strbuf *spared)
{
	unsigned int nr_removed = 0;
	struct rotation rotation;

	for (int by_group = 0; by_group <= 1; by_group++) {
		rotation__init(&rotation, config, by_group);
		/* The dumps have seen to the bytes. */
		rotation.max_bytes = 0;
		if (has_list(&rotation))
			trim_list(&rotation, &(struct trim){
				.spared = spared, .max_files = rotation.max_files,
			});
		nr_removed += rotation.nr_removed;
		rotation__exit(&rotation);
	}
	return nr_removed;
}
