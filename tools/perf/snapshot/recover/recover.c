// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include "common/compat.h"
#include "common/text.h"
#include "snapshot/binaries/symbol-image.h"
#include "snapshot/dump/dump.h"
#include "snapshot/dump/stored-config.h"
#include "snapshot/recover/binaries.h"
#include "snapshot/recover/contents.h"
#include "snapshot/recover/jit-logs.h"
#include "snapshot/recover/recover.h"
#include "snapshot/store/folder.h"
#include "snapshot/store/receipts.h"
#include "util/debug.h"
#include "util/rlimit.h"
#include "util/symbol.h"
#include "util/util.h"

/* The two clocks are read a moment apart. More than this is a suspend, or a clock that was set. */
#define MAX_CLOCK_SHIFT (100LL * NSEC_PER_MSEC)

struct recovery {
	const struct leftover	*leftover;
	const struct recover_opts *opts;
	struct open_leftover	store;
	struct store_entries	entries;
	struct recorder_setup	setup;
	struct dump_config	config;
	struct dump_pause	pause;
	struct found_binaries	binaries;
	struct found_jit_logs	jit;
	struct store_contents	contents;
	/* A snapshot lacks chunks; one could not be written. */
	bool			is_short, is_unwritten;
};

int recover__start(void)
{
	enum rlimit_action limit = NO_CHANGE;

	/* Each binary's symbols take a descriptor. */
	rlimit__increase_nofile(&limit);
	if (symbol__init(NULL))
		return -ENOMEM;
	symbol_images__init(ULONG_MAX, false);
	symbol_images__allow(LLONG_MAX);
	return fs_workers__start();
}

void recover__stop(void)
{
	fs_workers__stop();
	symbol__exit();
}

static void choose_output(struct recovery *recovery)
{
	const struct recover_opts *opts = recovery->opts;
	struct dump_config *config = &recovery->config;
	char *dir;

	config->max_files = opts->max_files;
	config->max_bytes = opts->max_bytes;
	if (opts->to && asprintf(&dir, "%s/", opts->to[1] ? opts->to : "") > 0) {
		free(config->dir);
		config->dir = dir;
		return;
	}
	/* The files join the rotation, and the next dump with a limit applies that. */
	if (recovery->setup.rotates && !opts->max_files && !opts->max_bytes)
		config->max_files = INT_MAX;
}

static void use_cache(const struct recovery *recovery)
{
	char beside[PATH_MAX + 8];

	/* The disk of the recorder's cache may be what is full. Readers look beside the file. */
	snprintf(beside, sizeof(beside), "%s.debug", recovery->config.dir);
	set_buildid_dir(recovery->opts->to ? beside : recovery->setup.cache);
}

static void compare_machines(struct recovery *recovery)
{
	struct dump_config *config = &recovery->config;
	const struct build_id *theirs = &config->template.kernel_id;
	struct build_id ours = {};

	config->is_later_boot = strcmp(recovery->setup.boot_id, this_boot());
	sysfs__read_build_id("/sys/kernel/notes", &ours);
	config->is_other_kernel = config->is_later_boot &&
				  memcmp(ours.data, theirs->data, theirs->size);
}

/* Whether the time of day still converts to the samples' clock as it did. */
static bool clocks_agree(const struct recovery *recovery)
{
	const struct stored_window *window = store_entries__window(&recovery->entries);
	u64 offset = clock__ns(CLOCK_REALTIME) - clock__ns(recovery->setup.clock);

	return window && !recovery->config.is_later_boot &&
	       llabs((s64)(offset - (window->wall_time - window->view.end))) < MAX_CLOCK_SHIFT;
}

static void announce(const struct recovery *recovery, const struct snapshot *snap, char *path)
{
	const struct take *take = &snap->take;

	text__tame(path);
	if (recovery->opts->for_recorder)
		printf("%s\t%" PRIu64 "\t%" PRIu64 "\t%s\t%s\t%s\n", path, snap->id,
		       snap->wall_time, take->trigger, take->cause, take->label);
	else
		puts(path);
	fflush(stdout);
}

static void write_snapshot(struct recovery *recovery, const struct found_snapshot *found)
{
	const struct snapshot *snap = &found->snap;
	struct dump_result result = {};
	int pid = recovery->setup.pid, err;

	/* Whoever wrote it was killed before telling anyone. */
	if (receipt__find(recovery->store.dir_fd, snap->id, result.path)) {
		if (!access(result.path, F_OK))
			announce(recovery, snap, result.path);
		return;
	}
	recovery->is_short |= found->nr_missing;
	if (found->nr_missing)
		pr_err("Snapshot %" PRIu64 " of recorder %d has lost %s of its records\n", snap->id,
		       pid, snap->view.first ? "some" : "all");
	if (found->nr_missing && !snap->view.first)
		return;

	err = snapshot__dump(snap, &recovery->config, &result);
	if (err) {
		pr_err("Cannot write snapshot %" PRIu64 " of recorder %d to %s: %s%s\n", snap->id,
		       pid, recovery->config.dir, strerror(-err), dump__error_hint(err));
		recovery->is_unwritten = true;
		return;
	}
	announce(recovery, snap, result.path);
	text__tame(result.unsaved.example);
	if (result.unsaved.nr)
		pr_warning(UNSAVED_FORMAT "\n", snap->id, result.unsaved.nr,
			   result.unsaved.example);
}

static int write_all(struct recovery *recovery)
{
	struct found_binaries *binaries = &recovery->binaries;
	int err;

	*binaries = (struct found_binaries){
		.loader = {
			.entries = &recovery->entries, .layout = &recovery->setup.layout,
			.file = recovery->store.file, .size = recovery->store.size,
		},
		.dir_fd = recovery->store.dir_fd, .clock = recovery->setup.clock,
	};
	found_binaries__init(binaries);
	err = chunk_loader__load(&binaries->loader) ?:
	      store_contents__find(&recovery->contents, &binaries->loader, recovery->setup.pid);
	found_binaries__inspect(binaries, !err && clocks_agree(recovery));
	for (size_t i = 0; !err && i < recovery->contents.nr; i++)
		write_snapshot(recovery, &recovery->contents.all[i]);

	free(recovery->contents.all);
	found_binaries__exit(binaries);
	chunk_loader__exit(&binaries->loader);
	return err;
}

/* Returns 0, -EBADMSG if nothing can be made of it, or another negative errno. */
static int recover(struct recovery *recovery)
{
	struct dump_config *config = &recovery->config;
	int err = -EBADMSG;

	if (dump_config__restore(config, &recovery->setup, &recovery->entries)) {
		config->is_recovery = true;
		config->store_fd = recovery->store.dir_fd;
		config->pause = &recovery->pause;
		config->jit_logs = &recovery->jit.logs;
		if (!found_jit_logs__init(&recovery->jit, config->store_fd))
			recovery->entries.damaged = true;
		choose_output(recovery);
		use_cache(recovery);
		compare_machines(recovery);
		err = write_all(recovery);
	}
	dump_config__exit(config);
	return err;
}

static void tell_why_it_stays(const struct leftover *leftover, int err)
{
	if (err == -EPROTO)
		pr_err("The store %s is of a later perf, or of one with another word size; recover it with that\n",
		       leftover->path);
	else if (err == -EBADMSG)
		pr_err("The store %s is too damaged to give anything; --discard removes it\n",
		       leftover->path);
	else if (err)
		pr_err("Cannot read the store %s: %s\n", leftover->path, strerror(-err));
	else
		pr_err("The store %s stays; mend that and recover again, or use --to\n",
		       leftover->path);
}

static bool finish(const struct recovery *recovery, int err)
{
	const struct leftover *leftover = recovery->leftover;
	bool is_whole = !recovery->entries.damaged && !recovery->is_short;

	if (!err && !is_whole)
		pr_err("The store %s %s; all that is whole in it was used\n", leftover->path,
		       recovery->contents.nr_misses ? "had run out of room" : "is damaged");
	if (err || recovery->is_unwritten) {
		tell_why_it_stays(leftover, err);
		return false;
	}
	store_folder__remove(recovery->store.dir_fd, leftover->path);
	return is_whole;
}

bool leftover__recover(const struct leftover *leftover, const struct recover_opts *opts)
{
	struct recovery recovery = { .leftover = leftover, .opts = opts };
	struct open_leftover *store = &recovery.store;
	int err = leftover__open(leftover, store, true);
	/* Another recovery has dealt with it. */
	bool ok = err == -ENOENT;

	if (!ok) {
		err = err ?: store_entries__read(&recovery.entries, store->file, store->size);
		ok = finish(&recovery, err ?: recover(&recovery));
	}
	store_entries__exit(&recovery.entries);
	leftover__close(store);
	return ok;
}
