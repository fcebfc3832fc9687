// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <limits.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/compat.h"
#include "common/snapshot-header.h"
#include "snapshot/binaries/cache-hint.h"
#include "util/build-id.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/path.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/util.h"

/* The caches of all files read so far. perf diff reads several. */
static struct {
	char	*dirs[32];
	size_t	nr;
	bool	any_snapshot;
} hints;

/* Another user who can write beside the file must not get to supply its binaries. */
static void add_hint(const char *dir, uid_t file_owner)
{
	struct stat st;

	if (hints.nr == ARRAY_SIZE(hints.dirs) || stat(dir, &st) ||
	    (st.st_uid != file_owner && st.st_uid != geteuid() && st.st_uid))
		return;
	hints.dirs[hints.nr] = realpath(dir, NULL);
	hints.nr += !!hints.dirs[hints.nr];
}

void cache_hint__read(const struct perf_session *session)
{
	const char *named = perf_env__header_line(&session->header.env, SNAPSHOT_CACHE_LINE);
	char file[PATH_MAX], beside[PATH_MAX + 8];
	struct stat st;

	/* With --symfs, all files come from there. */
	if (!perf_env__header_line(&session->header.env, SNAPSHOT_LINE) || *symbol_conf.symfs ||
	    !realpath(session->data->path, file) || stat(file, &st))
		return;
	hints.any_snapshot = true;
	if (named)
		add_hint(named, st.st_uid);
	snprintf(beside, sizeof(beside), "%s/.debug", dirname(file));
	add_hint(beside, st.st_uid);
}

static bool has_entry(const char *dir, const char *build_id, char *link, size_t size)
{
	snprintf(link, size, "%s/.build-id/%.2s/%s", dir, build_id, build_id + 2);
	return !access(link, F_OK);
}

char *cache_hint__link(char *link, const char *build_id)
{
	char other[PATH_MAX];

	if (!hints.nr || !link || !access(link, F_OK))
		return link;
	for (size_t i = 0; i < hints.nr; i++) {
		if (has_entry(hints.dirs[i], build_id, other, sizeof(other))) {
			free(link);
			return strdup(other);
		}
	}
	return link;
}

char *cache_hint__kallsyms(const char *build_id, char *path, size_t size)
{
	for (size_t i = 0; i < hints.nr; i++) {
		snprintf(path, size, "%s/" DSO__NAME_KALLSYMS "/%s/kallsyms", hints.dirs[i],
			 build_id);
		if (!access(path, F_OK))
			return path;
	}
	return NULL;
}

struct cache_count {
	const char	*dir;
	unsigned int	nr_listed, nr_cached;
};

static int count_dso(struct dso *dso, void *ctx)
{
	char build_id[SBUILD_ID_SIZE], link[PATH_MAX];
	struct cache_count *count = ctx;

	if (!dso__header_build_id(dso))
		return 0;
	build_id__snprintf(dso__bid(dso), build_id, sizeof(build_id));
	count->nr_listed++;
	count->nr_cached += has_entry(count->dir, build_id, link, sizeof(link));
	return 0;
}

/*
 * perf archive packs one cache: choose the one with most of the file's binaries. Returns false
 * if no cache has any of them.
 */
static bool choose_cache(struct perf_session *session)
{
	struct cache_count best = { .dir = buildid_dir };

	dsos__for_each_dso(&session->machines.host.dsos, count_dso, &best);
	for (size_t i = 0; i < hints.nr; i++) {
		struct cache_count other = { .dir = hints.dirs[i] };

		dsos__for_each_dso(&session->machines.host.dsos, count_dso, &other);
		if (other.nr_cached > best.nr_cached)
			best = other;
	}
	if (best.dir != buildid_dir)
		set_buildid_dir(best.dir);
	return best.nr_cached || !best.nr_listed;
}

void cache_hint__before_command(const char **argv)
{
	struct perf_data data = { .path = "perf.data", .mode = PERF_DATA_MODE_READ, .force = true };
	struct perf_session *session;
	int verbosity = verbose;
	bool found;

	if (strcmp(*argv, "archive") != 0)
		return;
	while (*++argv) {
		if (!strcmp(*argv, "--unpack"))
			return;
		data.path = strcmp(*argv, "--all") ? *argv : data.path;
	}

	/* Be quiet: perf archive itself says what is wrong with a file. */
	verbose = -1;
	session = is_regular_file(data.path) ? perf_session__new(&data, NULL) : NULL;
	verbose = verbosity;
	if (IS_ERR_OR_NULL(session))
		return;
	found = !hints.any_snapshot || choose_cache(session);
	perf_session__delete(session);
	if (found)
		return;
	pr_err("perf archive: no cache has the binaries of %s; name one with 'perf --buildid-dir DIR archive'\n",
	       data.path);
	exit(1);
}
