// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <internal/lib.h>
#include "common/json.h"
#include "common/log.h"
#include "common/units.h"
#include "snapshot/recover/contents.h"
#include "snapshot/recover/leftovers.h"
#include "snapshot/store/folder.h"
#include "snapshot/store/receipts.h"

struct summary {
	/* The snapshots that are still to be written, not counting the window. */
	unsigned int	nr_snapshots;
	/* The time of day of the recorder's last drain. */
	u64		died;
};

static struct summary summarize(const struct leftover *leftover, const struct open_leftover *store)
{
	struct summary summary = { .died = leftover->started };
	const struct stored_window *window;
	const struct store_entry *entry;
	struct store_entries entries;
	char path[PATH_MAX];

	store_entries__read(&entries, store->file, store->size);
	store_entries__for_each(&entries, entry, ENTRY__SNAPSHOT)
		summary.nr_snapshots += !receipt__find(store->dir_fd, entry->header.key, path);
	window = store_entries__window(&entries);
	if (window)
		summary.died = window->wall_time;
	store_entries__exit(&entries);
	return summary;
}

static void print_json(const struct leftover *leftover, const struct summary *summary)
{
	struct json json = {};

	json__begin_object(&json, NULL);
	json__int(&json, "pid", leftover->pid);
	json__literal(&json, "time", units__decimal(summary->died / NSEC_PER_USEC, 6).s);
	json__u64(&json, "snapshots", summary->nr_snapshots);
	json__u64(&json, "size", leftover->size);
	json__string(&json, "output", leftover->output);
	json__string(&json, "store", leftover->path);
	json__print_line(&json);
	json__exit(&json);
}

void leftover__list(const struct leftover *leftover, bool is_first, bool json)
{
	struct open_leftover store;
	struct summary summary;
	char date[32] = "";
	time_t seconds;
	struct tm tm;
	int err = leftover__open(leftover, &store, true);

	summary = summarize(leftover, &store);
	leftover__close(&store);
	if (is_first && !json)
		printf("%7s  %-19s  %9s %7s  %s\n", "PID", "DIED", "SNAPSHOTS", "SIZE", "OUTPUT");
	if (err == -ENOENT)
		return;
	if (json) {
		print_json(leftover, &summary);
		return;
	}
	seconds = (time_t)(summary.died / NSEC_PER_SEC);
	if (localtime_r(&seconds, &tm))
		strftime(date, sizeof(date), "%Y-%m-%d %H:%M:%S", &tm);
	printf("%7d  %-19s  %9u %7s  %s\n", leftover->pid, date, summary.nr_snapshots,
	       units__size(leftover->size).s, leftover->output);
}

bool leftover__discard(const struct leftover *leftover)
{
	struct open_leftover store;
	int err = leftover__open(leftover, &store, true);

	/* Also one whose file cannot be read, but never one that is in use. */
	if (store.dir_fd >= 0 && err != -EAGAIN)
		store_folder__remove(store.dir_fd, leftover->path);
	leftover__close(&store);
	if (access(leftover->path, F_OK)) {
		puts(leftover->path);
		return true;
	}
	pr_err("Cannot remove the store %s: %s\n", leftover->path, strerror(-err ?: ENOTEMPTY));
	return false;
}

static bool give_up(const struct leftover *leftover, bool with_snapshots)
{
	struct open_leftover store;
	int err = leftover__open(leftover, &store, false);
	unsigned int nr = summarize(leftover, &store).nr_snapshots;
	bool goes = !err && (with_snapshots || !nr);

	if (goes) {
		store_folder__remove(store.dir_fd, leftover->path);
		log__error("discarded the window and %u snapshots of pid %d, for %s: %s",
			   nr, leftover->pid, leftover->output,
			   "dead recorders have left too much");
	}
	leftover__close(&store);
	return goes;
}

void leftovers__prune(const struct leftovers *found)
{
	u64 allowed = (u64)sysconf(_SC_PHYS_PAGES) * page_size / LEFTOVERS_RAM_SHARE, size = 0;
	size_t nr = found->nr;

	for (size_t i = 0; i < found->nr; i++)
		size += found->all[i].size;
	for (int with_snapshots = 0; with_snapshots <= 1; with_snapshots++) {
		for (size_t i = 0; i + 1 < found->nr; i++) {
			if (nr <= MAX_LEFTOVERS && size <= allowed)
				return;
			if (!give_up(&found->all[i], with_snapshots))
				continue;
			nr--;
			size -= found->all[i].size;
		}
	}
}
