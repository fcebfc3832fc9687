// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include "common/staged-file.h"
#include "common/text.h"
#include "snapshot/dump/config.h"
#include "util/debug.h"
#include "util/util.h"

struct name_time name_time__of(u64 wall_time)
{
	time_t seconds = (time_t)(wall_time / NSEC_PER_SEC);
	struct name_time text;
	struct tm tm = {};
	size_t len;

	localtime_r(&seconds, &tm);
	len = strftime(text.s, sizeof(text.s), "%Y%m%d%H%M%S", &tm);
	scnprintf(text.s + len, sizeof(text.s) - len, "%02u",
		  (unsigned int)(wall_time / NSEC_PER_CENTISEC % 100));
	return text;
}

static int try_writing(const char *dir)
{
	struct staged_file file;
	int err = staged_file__open(&file, dir);

	staged_file__close(&file);
	return err;
}

/* Also tries to write there: a bad -o must show now, and not at the first incident. */
static int set_output(struct dump_config *config, const char *output)
{
	const char *slash = strrchr(output, '/'), *base = slash ? slash + 1 : output;
	char dir[PATH_MAX], real[PATH_MAX], whole[2 * PATH_MAX], tamed[2 * PATH_MAX];
	int err;

	scnprintf(dir, sizeof(dir), "%.*s.", (int)(base - output), output);
	err = realpath(dir, real) ? try_writing(real) : -errno;
	if (err) {
		pr_err("Cannot write snapshots beside '%s': %s. Choose another place with -o.\n",
		       output, strerror(-err));
		return err;
	}

	scnprintf(whole, sizeof(whole), "%s/%s", real[1] ? real : "", base);
	memcpy(tamed, whole, sizeof(tamed));
	text__tame(tamed);
	if (!*base || strlen(base) > NAME_MAX - DUMP_SUFFIX_MAX ||
	    strlen(whole) >= PATH_MAX - DUMP_SUFFIX_MAX || strcmp(whole, tamed) != 0) {
		pr_err("-o must end in a file name of at most %d bytes, and have no control characters\n",
		       NAME_MAX - DUMP_SUFFIX_MAX);
		return -EINVAL;
	}

	config->dir = strndup(whole, strlen(whole) - strlen(base));
	config->base = strdup(base);
	return config->dir && config->base ? 0 : -ENOMEM;
}

/* Without HOME the cache's path is relative, and perf cannot make folders in such a one. */
static void anchor_build_id_cache(void)
{
	char cwd[PATH_MAX], path[2 * PATH_MAX];

	if (buildid_dir[0] == '/' || !getcwd(cwd, sizeof(cwd)))
		return;
	scnprintf(path, sizeof(path), "%s/%s", cwd, buildid_dir);
	set_buildid_dir(path);
}

int dump_config__init(struct dump_config *config, const char *output, int max_files, u64 max_bytes)
{
	int err;

	*config = (struct dump_config){
		.max_bytes = max_bytes,
		.max_files = max_files,
		.store_fd = -1,
		.template = { .image = STRBUF_INIT, .preamble = STRBUF_INIT },
	};
	err = set_output(config, output);
	anchor_build_id_cache();
	return err;
}

void dump_config__exit(struct dump_config *config)
{
	strbuf_release(&config->template.image);
	strbuf_release(&config->template.preamble);
	free(config->dir);
	free(config->base);
}
