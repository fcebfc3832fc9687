// SPDX-License-Identifier: GPL-2.0
/*
 * Fills perf's build-id cache. Left to itself, build_id_cache__add() goes by
 * path, where the binary may no longer be, and makes hard links, which a later
 * write in place spoils. So put a copy where it looks first.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <internal/lib.h>
#include "snapshot/binaries/binary.h"
#include "snapshot/binaries/cache.h"
#include "snapshot/binaries/claims.h"
#include "snapshot/staged.h"
#include "util/dso.h"
#include "util/symbol.h"
#include "util/util.h"
#include "util/vdso.h"

#define Elf_Header ElfW(Ehdr)

/* What copies leave free on their disk: this share of it, or this much if that is less. */
#define FREE_PERCENT	5
#define FREE_ENOUGH	(1ULL << 30)

static int check_space(const struct staged_file *file, u64 needed)
{
	struct statvfs fs;
	u64 floor;

	if (fstatvfs(file->fd, &fs) || !fs.f_blocks)
		return 0;
	floor = min_t(u64, ((u64)fs.f_blocks * fs.f_frsize / 100 * FREE_PERCENT), FREE_ENOUGH);
	return (u64)fs.f_bavail * fs.f_frsize < needed + floor ? -ENOSPC : 0;
}

/* Also checks afterwards, as the size of a file in /proc is not known before. */
static int copy_if_room(struct staged_file *file, int from, u64 reserve)
{
	struct stat st;
	int err = fstat(from, &st) ? -errno : check_space(file, st.st_size + reserve);

	err = err ?: staged_file__copy(file, from);
	return err ?: check_space(file, reserve);
}

static int make_dirs(const char *dir)
{
	char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s", dir) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	return mkdir_p(path, CACHE_MODE) && errno != EEXIST ? -errno : 0;
}

/* A copy without a name, which goes away with the descriptor returned. */
int cache__scratch_copy(int fd)
{
	struct staged_file file;
	int ret;

	make_dirs(buildid_dir);
	ret = staged_file__open(&file, buildid_dir) ?: copy_if_room(&file, fd, 0);
	if (!ret) {
		ret = file.fd;
		file.fd = -1;
	}
	staged_file__close(&file);
	return ret;
}

static int store(const char *dir, const char *name, const struct cache_source *source)
{
	struct staged_file file;
	int err = source->fd < 0 ? source->fd : make_dirs(dir);

	if (err)
		return err;
	err = staged_file__open(&file, dir) ?: copy_if_room(&file, source->fd, source->reserve);
	if (!err && source->version && !file_version__matches(source->fd, source->version))
		err = -ESTALE;
	if (!err) {
		unlinkat(file.dir_fd, name, 0);
		err = staged_file__commit(&file, name);
	}
	staged_file__close(&file);
	/* Another recorder was quicker. */
	return err == -EEXIST ? 0 : err;
}

static bool has_build_id(const char *path, const struct build_id *build_id)
{
	struct build_id found;

	return filename__read_build_id(path, &found) > 0 && found.size == build_id->size &&
	       !memcmp(found.data, build_id->data, found.size);
}

/* Sets @dir, of PATH_MAX bytes, to the entry's folder. @name is a path, or a DSO__NAME_*. */
static int add_entry(const char *name, const struct build_id *build_id,
		     const struct cache_source *source, char *dir)
{
	bool is_kallsyms = !strcmp(name, DSO__NAME_KALLSYMS), is_vdso = is_vdso_map(name);
	const char *base = is_kallsyms ? "kallsyms" : is_vdso ? "vdso" : "elf";
	char id[SBUILD_ID_SIZE], path[PATH_MAX + 16];
	struct stat st;
	bool linked;
	int err;

	build_id__sprintf(build_id, id);
	linked = build_id_cache__linkname(id, path, sizeof(path)) && realpath(path, dir);
	if (!linked) {
		char *new_dir = build_id_cache__cachedir(id, name, NULL, is_kallsyms, is_vdso);

		if (!new_dir)
			return -ENOMEM;
		snprintf(dir, PATH_MAX, "%s", new_dir);
		free(new_dir);
	}

	err = source->claims ? cache_claims__add(source->claims, dir) : 0;
	if (err)
		return err;
	/* Its last holder may have removed it before the claim. */
	linked = linked && !access(path, F_OK);

	snprintf(path, sizeof(path), "%s/%s", dir, base);
	if (stat(path, &st) || (!is_kallsyms && !has_build_id(path, build_id)))
		err = store(dir, base, source);
	else if (st.st_nlink > 1)
		/* Another perf's hard link, which does for now if this fails. */
		store(dir, base, source);
	if (!err && !linked &&
	    build_id_cache__add(id, name, NULL, NULL, is_kallsyms, is_vdso, NULL, NULL))
		err = -(errno ?: EIO);
	return err;
}

/* Without a build id, separate debug information is found by name, beside the binary. */
static void add_debuglink(const char *path, const char *elf, const char *dir, u64 reserve)
{
	static const char *const places[][2] = {
		{ "", "" }, { "", "/.debug" }, { "/usr/lib/debug", "" },
	};
	char name[NAME_MAX + 1] = "", from[2 * PATH_MAX];
	struct file_version version;

	if (filename__read_debuglink(elf, name, sizeof(name) - 1) || strchr(name, '/') ||
	    !strcmp(name, strrchr(path, '/') + 1))
		return;
	snprintf(from, sizeof(from), "%s/%s", dir, name);
	if (!access(from, R_OK))
		return;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		struct cache_source source = { .version = &version, .reserve = reserve };

		snprintf(from, sizeof(from), "%s%.*s%s/%s", places[i][0],
			 (int)(strrchr(path, '/') - path), path, places[i][1], name);
		source.fd = binary__open_path(from, &version);
		if (source.fd >= 0) {
			store(dir, name, &source);
			close(source.fd);
			return;
		}
	}
}

/*
 * If @copy_path is not NULL, it gets the absolute path of a copy that has the
 * binary's own base name. A binary without a build id is found only that way.
 */
int cache__add_binary(const char *path, const struct binary_facts *facts,
		      const struct cache_source *source, char **copy_path)
{
	const struct file_version *version = &facts->version;
	char dir[PATH_MAX], elf[PATH_MAX + 16], copy[2 * PATH_MAX];
	int err;

	if (facts->build_id.size)
		err = add_entry(path, &facts->build_id, source, dir);
	else if (snprintf(dir, sizeof(dir), "%s%s/no-id-%" PRIx64 "-%" PRIx64 "-%" PRIx64,
			  buildid_dir, path, version->ino, version->size,
			  version->mtime) >= (int)sizeof(dir))
		err = -ENAMETOOLONG;
	else
		err = cache_claims__add(source->claims, dir);
	if (err || !copy_path)
		return err;

	snprintf(elf, sizeof(elf), "%s/elf", dir);
	snprintf(copy, sizeof(copy), "%s/bin", dir);
	if (access(elf, R_OK))
		err = store(dir, "elf", source);
	err = err ?: make_dirs(copy);
	if (err)
		return err;
	if (!realpath(copy, dir))
		return -errno;

	if (source->at_its_path && !facts->build_id.size)
		add_debuglink(path, elf, dir, source->reserve);

	snprintf(copy, sizeof(copy), "%s%s", dir, strrchr(path, '/'));
	if (symlink("../elf", copy) && errno != EEXIST)
		return -errno;
	*copy_path = strdup(copy);
	return *copy_path ? 0 : -ENOMEM;
}

static int add_and_close(const char *name, const struct build_id *build_id, int fd, u64 reserve)
{
	struct cache_source source = { .fd = fd < 0 ? -errno : fd, .reserve = reserve };
	char dir[PATH_MAX];
	int err = add_entry(name, build_id, &source, dir);

	if (fd >= 0)
		close(fd);
	return err;
}

int cache__add_kernel(const struct build_id *build_id, u64 reserve)
{
	return add_and_close(DSO__NAME_KALLSYMS, build_id,
			     open("/proc/kallsyms", O_RDONLY | O_CLOEXEC), reserve);
}

/* Our own vDSO, as a file. Its section headers come last. */
static int vdso__open(void)
{
	unsigned long address = getauxval(AT_SYSINFO_EHDR);
	const Elf_Header *elf = (const void *)address;
	int fd = elf ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd < 0)
		return -1;
	if (writen(fd, elf, elf->e_shoff + (size_t)elf->e_shnum * elf->e_shentsize) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

int cache__add_vdso(const struct build_id *build_id, u64 reserve)
{
	return add_and_close(DSO__NAME_VDSO, build_id, vdso__open(), reserve);
}

int vdso__read_build_id(struct build_id *build_id)
{
	int fd = vdso__open(), size;

	if (fd < 0)
		return -ENOENT;
	size = filename__read_build_id(fd__path(fd).s, build_id);
	close(fd);
	return size > 0 ? 0 : -ENOENT;
}
