// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <subcmd/parse-options.h>
#include <sys/prctl.h>
#include <unistd.h>
#include "common/units.h"
#include "snapshot/dump/priority.h"
#include "snapshot/recover/command.h"
#include "snapshot/recover/leftovers.h"
#include "snapshot/recover/recover.h"
#include "util/debug.h"

struct command {
	struct recover_opts	opts;
	const char		*output, *place;
	bool			list, discard, json;
};

static const char * const recover_usage[] = {
	"perf snapshot recover [-o <output>] [<options>]",
	NULL
};

/* Makes @path absolute as a recorder does with its -o, even if its folders have gone since. */
static char *resolve(const char *path)
{
	char dir[PATH_MAX], real[PATH_MAX], *whole;
	const char *slash = path + strlen(path);

	for (;;) {
		slash = memrchr(path, '/', slash - path);
		snprintf(dir, sizeof(dir), "%.*s.", slash ? (int)(slash - path) + 1 : 0, path);
		if (realpath(dir, real))
			break;
		if (!slash)
			return NULL;
	}
	if (asprintf(&whole, "%s/%s", real[1] ? real : "", slash ? slash + 1 : path) < 0)
		return NULL;
	return whole;
}

static bool treat(const struct command *command, const struct leftover *leftover, bool is_first)
{
	if (command->discard)
		return leftover__discard(leftover);
	if (!command->list)
		return leftover__recover(leftover, &command->opts);
	leftover__list(leftover, is_first, command->json);
	return true;
}

static bool treat_all(const struct command *command, const char *output)
{
	struct leftovers found;
	int err = leftovers__find(&found, command->place);
	bool ok = !err;
	size_t nr = 0;

	for (size_t i = 0; !err && i < found.nr; i++) {
		if (!output || !strcmp(found.all[i].output, output))
			ok &= treat(command, &found.all[i], !nr++);
	}
	if (err)
		pr_err("Cannot look for stores in '%s': %s\n",
		       command->place ?: getenv(STORE_ENV_PLACE) ?: "", strerror(-err));
	else if (!nr && found.nr && !command->opts.for_recorder)
		pr_info("No dead recorder had the output %s; --list shows the others\n", output);
	else if (!nr && !command->opts.for_recorder)
		pr_info("No dead recorder of this user has left anything\n");
	leftovers__exit(&found);
	return ok;
}

static bool run(const struct command *command)
{
	char *output = command->output ? resolve(command->output) : NULL;
	int err = command->output && !output ? -errno : recover__start();
	bool ok;

	if (err) {
		pr_err("Cannot start a recovery: %s\n", strerror(-err));
		free(output);
		return false;
	}
	/* As for a recorder, a limit on file size is an error of one dump. */
	signal(SIGXFSZ, SIG_IGN);
	/* The workers keep their priority, so that no binary stays open for long. */
	if (command->opts.for_recorder) {
		prctl(PR_SET_NAME, "perf-recover");
		priority__lower(getpid());
	}
	ok = treat_all(command, output);
	recover__stop();
	free(output);
	return ok;
}

int snapshot_recover(int argc, const char **argv)
{
	const char *to = NULL, *disk = NULL;
	struct command command = {};
	char folder[PATH_MAX];
	const struct option options[] = {
		OPT_STRING('o', "output", &command.output, "file",
			   "only what recorders with this -o have left (default: all)"),
		OPT_STRING(0, "store", &command.place, "dir", "the recorders' --snapshot-store"),
		OPT_BOOLEAN(0, "list", &command.list, "show what is left, and write nothing"),
		OPT_BOOLEAN('j', "json", &command.json, "print --list as JSON Lines"),
		OPT_BOOLEAN(0, "discard", &command.discard, "remove it, and write nothing"),
		OPT_STRING(0, "to", &to, "dir", "write the files and their binaries there"),
		OPT_INTEGER(0, "switch-max-files", &command.opts.max_files,
			    "keep that many files, as perf record does"),
		OPT_STRING(0, "snapshot-disk", &disk, "size",
			   "keep that many bytes, as perf record does"),
		OPT_BOOLEAN(0, "background", &command.opts.for_recorder,
			    "write at low priority, and print more fields, for a recorder"),
		OPT_END()
	};

	if (parse_options(argc, argv, options, recover_usage, 0))
		usage_with_options_msg(recover_usage, options,
				       "recover takes no arguments; name an output with -o");
	if (command.list + command.discard + !!to > 1)
		usage_with_options_msg(recover_usage, options,
				       "give only one of --list, --discard and --to");
	if (command.json && !command.list)
		usage_with_options_msg(recover_usage, options, "-j goes with --list");
	if (command.opts.max_files < 0 ||
	    (disk && units__parse_size(disk, &command.opts.max_bytes)))
		usage_with_options_msg(recover_usage, options,
				       "--switch-max-files takes a number, and --snapshot-disk a size with the unit K, M or G");
	if (to && (!realpath(to, folder) || access(folder, W_OK))) {
		pr_err("Cannot write to '%s': %s\n", to, strerror(errno));
		return 1;
	}
	command.opts.to = to ? folder : NULL;
	return !run(&command);
}
