// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>
#include "export/folded.h"
#include "export/output.h"
#include "export/pprof.h"
#include "fixes/truncated-file.h"
#include "util/debug.h"

#define NO_PPROF  "pprof needs a perf that is built with nanopb and zlib. Use --format=folded"
#define TRUNCATED "the recording is truncated. Without -o, what can be read of it goes to stdout"

static int refuse(const struct export_output *output, const char *reason)
{
	pr_err("Cannot write %s: %s.\n", output->path ?: "the output", reason);
	return -1;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static int adopt(struct export_output *output, int fd)
{
	static char buffer[64 * 1024];

	output->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (output->file) {
		setvbuf(output->file, buffer, _IOFBF, sizeof(buffer));
		return 0;
	}
	refuse(output, strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

static int open_staged(struct export_output *output)
{
	char *path = strdup(output->path);
	int err;

	if (!path)
		return refuse(output, strerror(ENOMEM));
	err = staged_file__open(&output->staged, dirname(path));
	free(path);
	err = err ? refuse(output, strerror(-err)) : adopt(output, dup(output->staged.fd));
	if (err)
		staged_file__close(&output->staged);
	output->is_staged = !err;
	return err;
}

static int open_path(struct export_output *output, const char *input)
{
	struct stat file, other;

	if (stat(output->path, &file))
		return errno == ENOENT && *output->path ? open_staged(output) :
							  refuse(output, strerror(errno));
	if (!(strcmp(input, "-") ? stat(input, &other) : fstat(STDIN_FILENO, &other)) &&
	    S_ISREG(file.st_mode) && is_same_file(&file, &other))
		return refuse(output, "it is the recording. Give -o another name");
	/* Such as /dev/stdout. */
	if (!fstat(STDOUT_FILENO, &other) && is_same_file(&file, &other))
		return adopt(output, dup(STDOUT_FILENO));
	if (S_ISFIFO(file.st_mode) && file.st_uid && file.st_uid != geteuid())
		return refuse(output, "it is a pipe of another user. Give -o another name");
	if (!S_ISREG(file.st_mode))
		return adopt(output, open(output->path, O_WRONLY | O_NOCTTY | O_CLOEXEC));
	/* To follow it could overwrite any file, and to replace it could break /dev/stderr. */
	if (!lstat(output->path, &other) && S_ISLNK(other.st_mode))
		return refuse(output, "it is a symbolic link. Give -o the file's own name");
	return open_staged(output);
}

int export_output__open(struct export_output *output, const char *input)
{
	bool is_pprof = output->format == EXPORT__PPROF;

	if (output->path && !strcmp(output->path, "-"))
		output->path = NULL;
	if (is_pprof && !pprof_is_built)
		return refuse(output, NO_PPROF);
	if (output->path ? open_path(output, input) : adopt(output, dup(STDOUT_FILENO)))
		return -1;
	if (is_pprof && isatty(fileno(output->file)))
		return export_output__close(output, refuse(output, "pprof is not text. Use -o"));
	return 0;
}

int export_output__write(struct export_output *output, struct profile *profile)
{
	int err = profile__finish(profile);

	if (!err && output->format == EXPORT__PPROF)
		err = pprof__write(fileno(output->file), profile);
	else if (!err)
		err = folded__write(output->file, profile);
	return err ? refuse(output, strerror(-err)) : 0;
}

static int commit(struct export_output *output)
{
	const char *slash = strrchr(output->path, '/');
	int err;

	if (perf_input_is_cut_short)
		return refuse(output, TRUNCATED);
	err = staged_file__replace(&output->staged, slash ? slash + 1 : output->path);
	return err ? refuse(output, strerror(-err)) : 0;
}

int export_output__close(struct export_output *output, int err)
{
	bool has_failed = ferror(output->file);

	errno = EIO;
	if ((fclose(output->file) || has_failed) && !err)
		err = refuse(output, strerror(errno));
	if (output->is_staged) {
		err = err ?: commit(output);
		staged_file__close(&output->staged);
	}
	return err;
}
