// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/stringify.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/array.h"
#include "common/text.h"
#include "stat/batch/report/diff.h"
#include "stat/batch/report/runs.h"
#include "stat/batch/report/single.h"

/* A run that counted twice would seem to show that there is no noise. */
static bool is_listed(const struct diff_files *files, const char *path)
{
	struct stat file, other;

	if (stat(path, &file))
		return false;
	for (size_t i = 0; i < files->nr; i++) {
		if (!stat(files->paths[i], &other) && file.st_dev == other.st_dev &&
		    file.st_ino == other.st_ino)
			return true;
	}
	return false;
}

static const char *add_file(struct diff_files *files, const char *text, size_t len)
{
	char *path;

	if (files->nr == MAX_RUNS)
		return "a side has at most " __stringify(MAX_RUNS) " files";
	path = array__make_room(&files->paths, &files->size, files->nr) ? strndup(text, len) : NULL;
	if (!path)
		return strerror(ENOMEM);
	if (is_listed(files, path)) {
		batch__complain("'%s' is given twice, and counts as one run", path);
		free(path);
	} else {
		files->paths[files->nr++] = path;
	}
	return NULL;
}

const char *diff_files__add(struct diff_files *files, const char *list)
{
	const char *problem = NULL;

	if (!access(list, F_OK))
		return add_file(files, list, strlen(list));
	while (!problem && *(list += strspn(list, BLANKS ","))) {
		size_t whole = strcspn(list, ",\n"), len = whole;

		while (strchr(BLANKS, list[len - 1]))
			len--;
		problem = add_file(files, list, len);
		list += whole;
	}
	return problem;
}

void diff_files__exit(struct diff_files *files)
{
	for (size_t i = 0; i < files->nr; i++)
		free(files->paths[i]);
	free(files->paths);
}

static bool load(struct batch_input *input, const char *path, const struct diff_opts *opts)
{
	return batch_input__open(input, path, &opts->view) && batch_input__load_labels(input) &&
	       batch_input__conclude(input);
}

static enum diff_status diff_single(const struct diff_opts *opts, const char *old, const char *new)
{
	struct batch_input sides[NR_SIDES] = {};
	enum diff_status status = DIFF__FAILED;

	if (load(&sides[OLD], old, opts) && load(&sides[NEW], new, opts))
		status = single_runs__print(opts, sides);
	for (int side = OLD; side < NR_SIDES; side++)
		batch_input__close(&sides[side]);
	return status;
}

enum diff_status batch__diff(const struct diff_opts *opts, const struct diff_files files[NR_SIDES])
{
	enum diff_status status;
	struct batch_runs runs;
	bool ok = true;

	if (files[OLD].nr == 1 && files[NEW].nr == 1)
		return diff_single(opts, files[OLD].paths[0], files[NEW].paths[0]);

	batch_runs__init(&runs, opts, false);
	for (int side = OLD; side < NR_SIDES; side++) {
		for (size_t i = 0; ok && i < files[side].nr; i++) {
			struct batch_input input;

			ok = load(&input, files[side].paths[i], opts) &&
			     batch_runs__add(&runs, side, &input);
			batch_input__close(&input);
		}
	}
	status = ok ? batch_runs__print(&runs, TOTAL_RISK) : DIFF__FAILED;
	batch_runs__exit(&runs);
	return status;
}
