// SPDX-License-Identifier: GPL-2.0
/* Opens the very file that a process mapped, and never what took its place. */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include "snapshot/binaries/binary.h"
#include "common/clock.h"
#include "snapshot/staged.h"
#include "util/symbol.h"

enum route {
	ROUTE__PATH,
	/* Through the process: for containers, and then for files that lost their name. */
	ROUTE__ROOT,
	ROUTE__MAP_FILES,
	ROUTE__EXE,
	ROUTE__MAX,
};

/*
 * Anyone may have put a device or a FIFO at the path, so look before opening.
 * Device numbers, and on overlayfs an inode number's upper half, differ between
 * stat() and the kernel's records.
 */
static int open_inode(const char *path, u64 ino, struct stat *st)
{
	int fd, handle = open(path, O_PATH | O_CLOEXEC);

	if (handle < 0)
		return -errno;
	if (fstat(handle, st) || (u32)st->st_ino != (u32)ino) {
		fd = -ESTALE;
	} else if (!S_ISREG(st->st_mode)) {
		fd = -ENOEXEC;
	} else {
		fd = open(fd__path(handle).s, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		fd = fd < 0 ? -errno : fd;
	}
	close(handle);
	return fd;
}

static int open_route(const struct binary *binary, enum route route, struct stat *st)
{
	char path[PATH_MAX + 32];
	/* The ioctl is declared with a long and stores an int. */
	union { long space; u32 value; } generation;
	int fd;

	if (route == ROUTE__PATH)
		snprintf(path, sizeof(path), "%s", binary->path);
	else if (route == ROUTE__ROOT)
		snprintf(path, sizeof(path), "/proc/%u/root%s", binary->pid, binary->path);
	else if (route == ROUTE__MAP_FILES)
		snprintf(path, sizeof(path), "/proc/%u/map_files/%" PRIx64 "-%" PRIx64,
			 binary->pid, binary->start, binary->end);
	else
		snprintf(path, sizeof(path), "/proc/%u/exe", binary->pid);

	fd = open_inode(path, binary->ino, st);
	/* A new file often gets the inode number of the one just deleted. */
	if (fd >= 0 && binary->ino_generation && !ioctl(fd, FS_IOC_GETVERSION, &generation) &&
	    generation.value != (u32)binary->ino_generation) {
		close(fd);
		return -ESTALE;
	}
	return fd;
}

/* When the file changed, by @clock, if that was after it was mapped; else 0. */
static u64 changed_since(const struct timespec *stamp, u64 mapped, clockid_t clock)
{
	u64 wall = clock__ns(CLOCK_REALTIME), now = clock__ns(clock);
	u64 changed = timespec__ns(stamp);

	/* A device without a clock has files from the future. */
	if (changed > wall || wall - changed >= now - mapped)
		return 0;
	return now - (wall - changed);
}

/* Returns a descriptor or a negative errno. */
int binary__open(const struct binary *binary, clockid_t clock, u64 *valid_from)
{
	int best = -ENOENT;

	*valid_from = 0;
	for (enum route route = 0; route < ROUTE__MAX; route++) {
		struct stat st = {};
		int fd = open_route(binary, route, &st);
		u64 changed;

		if (fd < 0) {
			if (route == ROUTE__PATH)
				best = fd;
			continue;
		}
		if (best >= 0)
			close(best);
		best = fd;

		/* ctime cannot be set back, but it also moves when a file loses its name. */
		changed = changed_since(route >= ROUTE__MAP_FILES ? &st.st_mtim : &st.st_ctim,
					binary->first_mapped, clock);
		*valid_from = changed;
		if (!changed)
			break;
	}
	return best;
}

void binary__identify(int fd, struct binary_facts *facts)
{
	char magic[SELFMAG];

	facts->state = BINARY__OPAQUE;
	if (pread(fd, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0 ||
	    file_version__read(fd, &facts->version))
		return;

	facts->state = BINARY__KNOWN;
	if (filename__read_build_id(fd__path(fd).s, &facts->build_id) <= 0)
		memset(&facts->build_id, 0, sizeof(facts->build_id));
}

int file_version__read(int fd, struct file_version *version)
{
	struct stat st;

	if (fstat(fd, &st))
		return -errno;
	*version = (struct file_version){
		.dev = st.st_dev, .ino = st.st_ino, .size = st.st_size,
		.mtime = timespec__ns(&st.st_mtim),
	};
	return 0;
}

bool file_version__matches(int fd, const struct file_version *version)
{
	struct file_version now;

	return !file_version__read(fd, &now) && !memcmp(&now, version, sizeof(now));
}

/* Whatever regular file is there now. */
int binary__open_path(const char *path, struct file_version *version)
{
	struct stat st;
	int fd = stat(path, &st) ? -errno : open_inode(path, st.st_ino, &st);

	if (fd >= 0)
		file_version__read(fd, version);
	return fd;
}

/* Fails unless @path still holds that version. */
int binary__reopen(const char *path, const struct file_version *version)
{
	struct stat st;
	int fd = open_inode(path, version->ino, &st);

	if (fd < 0 || file_version__matches(fd, version))
		return fd;
	close(fd);
	return -ESTALE;
}
