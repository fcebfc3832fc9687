// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include "common/log.h"
#include "common/text.h"
#include "snapshot/dump/stored-config.h"
#include "snapshot/recover/leftovers.h"
#include "snapshot/recover/recover.h"
#include "snapshot/survival.h"
#include "util/util.h"

#define CHECK_INTERVAL	(5ULL * NSEC_PER_SEC)
/* A recovery that has failed, as on a full disk, is tried again after a growing time. */
#define MIN_BACKOFF	(10ULL * NSEC_PER_SEC)
#define MAX_BACKOFF	(3600ULL * NSEC_PER_SEC)

#define AT_RISK		"a crash of the recorder would lose"

static int make_store(struct survival *survival, char *place)
{
	struct recording *recording = survival->recording;
	struct store_folder *folder = &recording->folder;
	const struct recorder_setup setup = {
		.clock = recording->clock, .pid = getpid(), .cache = buildid_dir,
		.boot_id = this_boot(),
	};
	u64 cap = recording->store.budget.cap;
	int err = store_place__choose(survival->place, cap, place);

	err = err ?: store_folder__create(folder, place, cap, survival->output);
	if (err)
		return err;
	dump_config__store(survival->config, &setup, &folder->store);
	return store_folder__publish(folder);
}

/* Adds up the stores that had our -o. Each counts for a byte at least. */
static u64 inherited(const struct survival *survival, const struct leftovers *found)
{
	u64 size = 0;

	for (size_t i = 0; i < found->nr; i++) {
		if (!strcmp(found->all[i].output, survival->output))
			size += found->all[i].size ?: 1;
	}
	return size;
}

u64 survival__init(struct survival *survival)
{
	struct leftovers found;
	u64 size;

	scnprintf(survival->output, sizeof(survival->output), "%s%s", survival->config->dir,
		  survival->config->base);
	if (store_place__is_off(survival->place)) {
		survival->next_search = NEVER;
		return 0;
	}
	size = leftovers__find(&found, survival->place) ? 0 : inherited(survival, &found);
	leftovers__exit(&found);
	return size;
}

int survival__start(struct survival *survival)
{
	char place[PATH_MAX];
	int err;

	if (store_place__is_off(survival->place))
		return -1;
	err = make_store(survival, place);
	if (!err)
		return survival->recording->folder.dir_fd;
	text__tame(place);
	log__error("no store in %s: %s; " AT_RISK " its snapshots. See --snapshot-store", place,
		   err == -EMEDIUMTYPE ? "it is no tmpfs" : strerror(-err));
	return -1;
}

static void on_recovered(struct survival *survival, char *line)
{
	const char *fields[RECOVERED__MAX];

	for (int i = 0; i < RECOVERED__MAX; i++)
		fields[i] = strsep(&line, "\t") ?: "";
	survival->nr_recovered++;
	log__info("Recovered %s", fields[RECOVERED__PATH]);
	snapshot_exec__run(survival->exec, &(struct written_file){
		.path = fields[RECOVERED__PATH], .id = strtoull(fields[RECOVERED__ID], NULL, 10),
		.wall_time = strtoull(fields[RECOVERED__TIME], NULL, 10),
		.trigger = fields[RECOVERED__TRIGGER], .cause = fields[RECOVERED__CAUSE],
		.label = fields[RECOVERED__LABEL],
	});
}

static void on_line(void *survival, int fd, char *text)
{
	if (fd == STDOUT_FILENO) {
		on_recovered(survival, text);
		return;
	}
	text__tame(text);
	log__error("recovery: %s", text);
}

static void try_again_later(struct survival *survival)
{
	survival->backoff = clamp(4 * survival->backoff, (u64)MIN_BACKOFF, (u64)MAX_BACKOFF);
	survival->next_search = clock__ns(CLOCK_MONOTONIC) + survival->backoff;
}

static void cannot_recover(const char *why)
{
	log__error("cannot write what a dead recorder has left: %s; try 'perf snapshot recover'",
		   why);
}

static void on_end(void *ctx, const struct child_end *end)
{
	struct survival *survival = ctx;

	survival->is_recovering = false;
	if (end->err || WIFSIGNALED(end->status))
		cannot_recover(end->err ? strerror(-end->err) : strsignal(WTERMSIG(end->status)));
	if (end->status)
		try_again_later(survival);
}

static void start_recovery(struct survival *survival)
{
	char files[16], bytes[24];
	const char *const argv[] = {
		"/proc/self/exe", "snapshot", "recover", "--background", "-o", survival->output,
		"--switch-max-files", files, "--snapshot-disk", bytes,
		survival->place ? "--store" : NULL, survival->place, NULL,
	};
	int err;

	snprintf(files, sizeof(files), "%d",
		 survival->config->trims_later ? INT_MAX : survival->config->max_files);
	snprintf(bytes, sizeof(bytes), "%" PRIu64 "K", survival->config->max_bytes >> 10);
	err = children__start(survival->children, &(struct child_spec){
		.argv = argv, .ctx = survival, .line = on_line, .ended = on_end,
	});
	survival->is_recovering = !err;
	if (err) {
		cannot_recover(strerror(-err));
		try_again_later(survival);
	}
}

static void search(struct survival *survival)
{
	struct leftovers found;

	survival->next_search = NEVER;
	if (!leftovers__find(&found, survival->place)) {
		leftovers__prune(&found);
		if (inherited(survival, &found))
			start_recovery(survival);
	}
	leftovers__exit(&found);
}

void survival__tick(struct survival *survival)
{
	const struct store_folder *folder = &survival->recording->folder;
	u64 now = clock__ns(CLOCK_MONOTONIC);

	if (now >= survival->next_search)
		search(survival);
	if (folder->store.nr_misses && !survival->misses_shown)
		log__error("the store %s is out of room; " AT_RISK " some of its history",
			   folder->path);
	survival->misses_shown = folder->store.nr_misses;

	if (now < survival->next_check || survival->is_gone)
		return;
	survival->next_check = now + CHECK_INTERVAL;
	survival->is_gone = store_folder__is_gone(folder);
	if (survival->is_gone)
		log__error("the store %s was deleted; " AT_RISK " its snapshots", folder->path);
}

bool survival__finish(struct survival *survival)
{
	/* It may end before its first tick. */
	if (!survival->next_search)
		search(survival);
	children__hurry(survival->children, survival);
	return survival->is_recovering;
}

const char *survival__path(const struct survival *survival)
{
	const struct store_folder *folder = &survival->recording->folder;

	return store_folder__is_gone(folder) ? "" : folder->path;
}
