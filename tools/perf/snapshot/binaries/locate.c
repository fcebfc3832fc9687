// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>
#include "common/clock.h"
#include "common/staged-file.h"
#include "snapshot/binaries/elf.h"
#include "snapshot/binaries/identity.h"
#include "snapshot/binaries/locate.h"
#include "snapshot/binaries/own-libraries.h"

/* Older headers lack these. */
#define FS_BCACHEFS	0xca451a4e
#define FS_CEPH		0x00c36400
#define FS_CIFS		0xff534d42
#define FS_FUSE		0x65735546
#define FS_SMB2		0xfe534d42

/* How far a file server's clock may be ahead. A device with no clock is off by far more. */
#define MAX_SKEW	(10ULL * NSEC_PER_SEC)
/* Time stamps without a fraction may be FAT's. */
#define COARSEST_STAMP	(2ULL * NSEC_PER_SEC)

/* The ways to reach a mapped file, most trustworthy first. */
enum route {
	/* Through the process, while it lives. The first takes root. */
	ROUTE__MAP_FILES,
	ROUTE__EXE,
	ROUTE__ROOT,
	/* Through an ancestor's root, for a container's short-lived processes. */
	ROUTE__ANCESTOR,
	ROUTE__PATH,
	ROUTE__MAX,
};

struct candidate {
	enum route	route;
	int		fd;
	struct stat	st;
	u32		fs_type;
};

u64 binary_place__dev(const struct binary_place *place)
{
	return makedev(place->id.maj, place->id.min);
}

static struct file_version version_of(const struct stat *st)
{
	return (struct file_version){
		.dev = st->st_dev, .ino = st->st_ino, .size = st->st_size,
		.mtime = timespec__ns(&st->st_mtim), .ctime = timespec__ns(&st->st_ctim),
	};
}

static bool is_version(const struct stat *st, const struct file_version *version)
{
	struct file_version now = version_of(st);

	return !memcmp(&now, version, sizeof(now));
}

bool file_version__matches(int fd, const struct file_version *version)
{
	struct stat st;

	return !fstat(fd, &st) && is_version(&st, version);
}

/* Anyone may have put a device or a FIFO at the path, so check the type before opening. */
static int open_regular(const char *path, struct stat *st)
{
	int fd, handle = open(path, O_PATH | O_CLOEXEC);

	if (handle < 0)
		return errno == ENOENT || errno == ENOTDIR ? -ESTALE : -errno;
	if (fstat(handle, st)) {
		fd = -errno;
	} else if (!S_ISREG(st->st_mode)) {
		fd = -ESTALE;
	} else {
		fd = open(fd__path(handle).s, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		fd = fd < 0 ? -errno : fd;
	}
	close(handle);
	return fd;
}

static int open_route(const struct binary_place *place, enum route route, struct stat *st)
{
	const struct binary_user *user = &place->user;
	char path[PATH_MAX + 32];

	if (route == ROUTE__MAP_FILES)
		snprintf(path, sizeof(path), "/proc/%u/map_files/%" PRIx64 "-%" PRIx64,
			 user->pid, user->start, user->end);
	else if (route == ROUTE__EXE)
		snprintf(path, sizeof(path), "/proc/%u/exe", user->pid);
	else if (route == ROUTE__PATH)
		snprintf(path, sizeof(path), "%s", place->path);
	else
		snprintf(path, sizeof(path), "/proc/%u/root%s",
			 route == ROUTE__ROOT ? user->pid : user->ancestor, place->path);
	return open_regular(path, st);
}

static bool has_subvolumes(const struct candidate *file)
{
	return file->fs_type == BTRFS_SUPER_MAGIC || file->fs_type == FS_BCACHEFS;
}

static bool is_remote(u32 fs_type)
{
	return fs_type == FS_FUSE || fs_type == NFS_SUPER_MAGIC || fs_type == FS_CIFS ||
	       fs_type == FS_SMB2 || fs_type == FS_CEPH || fs_type == V9FS_MAGIC;
}

/* A new file often gets the inode number of the one just deleted. /proc gives no generation. */
static bool has_generation(int fd, const struct file_id *id)
{
	/* The ioctl is declared with a long and stores an int. */
	union { long space; u32 value; } generation;

	return !id->ino_generation || ioctl(fd, FS_IOC_GETVERSION, &generation) ||
	       generation.value == (u32)id->ino_generation;
}

static bool has_id(const struct candidate *file, const struct binary_place *place)
{
	/* On overlayfs, stat() has the layer in the upper half. */
	bool same_ino = (u32)file->st.st_ino == (u32)place->id.ino;
	struct file_id id;

	if (same_ino && (file->st.st_dev == binary_place__dev(place) ||
			 file->route == ROUTE__MAP_FILES || file->route == ROUTE__ROOT))
		return has_generation(file->fd, &place->id);
	if (file->fs_type != OVERLAYFS_SUPER_MAGIC && !(same_ino && has_subvolumes(file)))
		return false;
	if (file_id__ask_perf(file->fd, &id))
		return false;
	id.ino_generation = place->id.ino_generation ? id.ino_generation : 0;
	return !memcmp(&id, &place->id, sizeof(id));
}

/* Where two files may have one id, only the process can say which it has. */
static bool is_the_one(const struct candidate *file, const struct binary_place *place, bool *unique)
{
	int twin = 0;

	if (!has_id(file, place))
		return false;
	if (has_subvolumes(file) && !place->unique)
		twin = file->fs_type == FS_BCACHEFS ? 1 : btrfs__has_twin(file->fd, &file->st);
	*unique = !twin && !place->unique;
	/*
	 * A user who may not search for twins records only their own processes, and mounts
	 * nothing.
	 */
	return !twin || twin == -EPERM || file->route <= ROUTE__ROOT;
}

/* Converts a file's time stamp to @clock. Returns 0 if it is from before boot, or far ahead. */
static u64 time_of(const struct timespec *stamp, clockid_t clock)
{
	u64 wall = clock__ns(CLOCK_REALTIME), now = clock__ns(clock), then = timespec__ns(stamp);

	if (then > wall)
		return then - wall < MAX_SKEW ? now : 0;
	return wall - then < now ? now - (wall - then) : 0;
}

u64 time_stamp__margin(const struct timespec *stamp)
{
	struct timespec tick;

	clock_getres(CLOCK_REALTIME_COARSE, &tick);
	return stamp->tv_nsec ? 2 * timespec__ns(&tick) : COARSEST_STAMP;
}

/* Works out when the file last changed, and whether the place's process has this version. */
static void judge(const struct candidate *file, const struct binary_place *place, clockid_t clock,
		  struct binary_facts *facts)
{
	const struct stat *st = &file->st;
	/* ctime cannot be set back, but a change of name or mode moves it too. */
	bool unwritable = file->route == ROUTE__EXE || !st->st_nlink;
	u64 since;

	facts->version = version_of(st);
	facts->remote = is_remote(file->fs_type);
	facts->copies_on_write = file->fs_type == OVERLAYFS_SUPER_MAGIC;
	facts->changed = own_libraries__have(st) ? 0 : time_of(&st->st_ctim, clock);
	facts->margin = facts->changed ? time_stamp__margin(&st->st_ctim) : 0;

	since = facts->copies_on_write ? place->user.mapped : place->user.needed;
	facts->proven = file->route <= ROUTE__EXE &&
			(facts->changed <= since ||
			 (unwritable && time_of(&st->st_mtim, clock) <= since));
}

static int try_route(const struct binary_place *place, enum route route, clockid_t clock,
		     struct binary_facts *facts)
{
	struct candidate file = { .route = route };
	struct statfs fs;
	bool unique;

	file.fd = open_route(place, route, &file.st);
	if (file.fd < 0)
		return file.fd;
	file.fs_type = fstatfs(file.fd, &fs) ? 0 : fs.f_type;
	if (!is_the_one(&file, place, &unique)) {
		close(file.fd);
		return -ESTALE;
	}
	facts->unique = unique;
	judge(&file, place, clock, facts);
	return file.fd;
}

int locate__mapped(const struct binary_place *place, clockid_t clock, struct binary_facts *facts)
{
	int best = -ESTALE;

	for (enum route route = 0; route < ROUTE__MAX; route++) {
		int fd = try_route(place, route, clock, facts);

		if (fd >= 0 && best >= 0)
			close(best);
		if (fd >= 0 || best < 0)
			best = fd;
		/* After map_files, only /proc/PID/exe could still add a proof. */
		if (best >= 0 && (facts->proven || route != ROUTE__MAP_FILES))
			break;
	}
	return best;
}

bool locate__proves(const struct binary_place *place, clockid_t clock,
		    const struct file_version *version)
{
	for (enum route route = 0; route <= ROUTE__EXE; route++) {
		struct binary_facts facts = {};
		int fd = try_route(place, route, clock, &facts);

		if (fd >= 0)
			close(fd);
		if (facts.proven && !memcmp(&facts.version, version, sizeof(*version)))
			return true;
	}
	return false;
}

/* A delete or a rename moves ctime, and then only a build id can vouch for the contents. */
static bool has_contents(int fd, const struct stat *st, const struct build_id *build_id,
			 struct file_version *version)
{
	struct file_version moved = *version;

	moved.ctime = timespec__ns(&st->st_ctim);
	if (!is_version(st, &moved) ||
	    (moved.ctime != version->ctime && !elf__has_build_id(fd, build_id)))
		return false;
	*version = moved;
	return true;
}

int locate__again(const struct binary_place *place, const struct build_id *build_id,
		  struct file_version *version, bool *at_its_path)
{
	for (int i = 0; i < ROUTE__MAX; i++) {
		enum route route = (ROUTE__PATH + i) % ROUTE__MAX;
		struct stat st = {};
		int fd = open_route(place, route, &st);

		*at_its_path = route == ROUTE__PATH;
		if (fd >= 0 && has_contents(fd, &st, build_id, version))
			return fd;
		if (fd >= 0)
			close(fd);
	}
	return -ESTALE;
}

int locate__path(const char *path, struct file_version *version)
{
	struct stat st = {};
	int fd = open_regular(path, &st);

	if (fd >= 0)
		*version = version_of(&st);
	return fd;
}
