// SPDX-License-Identifier: GPL-2.0
#include <link.h>
#include <linux/compiler.h>
#include <string.h>
#include <sys/stat.h>
#include "common/clock.h"
#include "snapshot/binaries/own-libraries.h"

#define MAX_LIBRARIES 128

struct library {
	u64	dev, ino, size, mtime;
};

/* Static, as a worker that hangs outlives the recorder. */
static struct library libraries[MAX_LIBRARIES];
static int nr_libraries;

static struct library library__of(const struct stat *st)
{
	return (struct library){ st->st_dev, st->st_ino, st->st_size, timespec__ns(&st->st_mtim) };
}

static int note_one(struct dl_phdr_info *info, size_t size __maybe_unused, void *ctx __maybe_unused)
{
	struct stat st;

	if (info->dlpi_name[0] == '/' && !stat(info->dlpi_name, &st))
		libraries[nr_libraries++] = library__of(&st);
	return nr_libraries == MAX_LIBRARIES;
}

void own_libraries__note(void)
{
	dl_iterate_phdr(note_one, NULL);
}

bool own_libraries__have(const struct stat *st)
{
	const struct library file = library__of(st);

	for (int i = 0; i < nr_libraries; i++) {
		if (!memcmp(&libraries[i], &file, sizeof(file)))
			return true;
	}
	return false;
}
