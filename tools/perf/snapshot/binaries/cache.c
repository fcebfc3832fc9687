// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>
#include "common/compat.h"
#include "common/staged-file.h"
#include "snapshot/binaries/cache-refs.h"
#include "snapshot/binaries/cache.h"
#include "snapshot/binaries/elf.h"
#include "snapshot/binaries/locate.h"
#include "snapshot/binaries/reader.h"
#include "snapshot/binaries/symbol-image.h"
#include "util/dso.h"
#include "util/symbol.h"
#include "util/util.h"
#include "util/vdso.h"

#define Elf_Header ElfW(Ehdr)

/* An entry's files: the binary, and its symbols alone. */
#define WHOLE	"elf"
#define SYMBOLS	"debug"

/* Takes the place of a path for the symbols of generated code. */
#define GENERATED "[jit]"

/* What to copy from: the first of @data, @reader and @image that is set, or else @fd. */
struct source {
	const void			*data;
	struct binary_reader		*reader;
	const struct symbol_image	*image;
	int				fd;
	/* If set, the copy counts only if @fd still matches it afterwards. */
	const struct file_version	*version;
	u64				size, reserve;
};

static int copy(struct staged_file *file, const struct source *source)
{
	int err;

	if (source->data)
		return staged_file__write(file, source->data, source->size);
	if (source->reader)
		return binary_reader__copy(source->reader, file);
	if (source->image)
		return staged_file__copy_sparse(file, source->image->file.fd);
	err = staged_file__copy(file, source->fd);
	if (!err && source->version && !file_version__matches(source->fd, source->version))
		err = -ESTALE;
	return err;
}

static int store(const char *dir, const char *name, const struct source *source)
{
	struct staged_file file;
	int err = binary_cache__make_dirs(dir);

	if (err)
		return err;
	err = staged_file__open(&file, dir);
	file.spares_reserve = true;
	err = err ?: staged_file__check_room(&file, source->size + source->reserve);
	/* Afterwards too, as the size of a file in /proc is not known before. */
	err = err ?: copy(&file, source) ?: staged_file__check_room(&file, source->reserve);
	if (!err) {
		unlinkat(file.dir_fd, name, 0);
		err = staged_file__commit(&file, name);
	}
	staged_file__close(&file);
	/* Another recorder was quicker. */
	return err == -EEXIST ? 0 : err;
}

/* Returns its number of links, or 0 if it is missing or has another build id than one given. */
static nlink_t find_file(const char *dir, const char *name, const struct build_id *build_id)
{
	char path[PATH_MAX + NAME_MAX + 2];
	struct stat st;
	bool right;
	int fd;

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	right = !fstat(fd, &st) &&
		(!build_id || !build_id->size || elf__has_build_id(fd, build_id));
	close(fd);
	return right ? st.st_nlink : 0;
}

/* The folder of a build id, and the link that leads to it. */
struct entry {
	char	id[SBUILD_ID_SIZE], dir[PATH_MAX], link[PATH_MAX];
};

/* @name is a path, or a DSO__NAME_*. */
static int entry__find(struct entry *entry, const char *name, const struct build_id *build_id)
{
	build_id__snprintf(build_id, entry->id, sizeof(entry->id));
	if (!build_id_cache__linkname(entry->id, entry->link, sizeof(entry->link)))
		return -ENAMETOOLONG;
	if (realpath(entry->link, entry->dir))
		return 0;
	return snprintf(entry->dir, PATH_MAX, "%s/%s/%s", buildid_dir, name + (*name == '/'),
			entry->id) < PATH_MAX ? 0 : -ENAMETOOLONG;
}

static int entry__link(const struct entry *entry, const char *name)
{
	char target[PATH_MAX + SBUILD_ID_SIZE + 8], parent[PATH_MAX];
	int err;

	if (!access(entry->link, F_OK))
		return 0;
	/* The link may exist, but dangle. */
	unlink(entry->link);
	snprintf(target, sizeof(target), "../../%s/%s", name + (*name == '/'), entry->id);
	strlcpy(parent, entry->link, sizeof(parent));
	err = binary_cache__make_dirs(dirname(parent));
	return err ?: symlink(target, entry->link) && errno != EEXIST ? -errno : 0;
}

/* False if there is no such file. */
static bool store_from(const char *from, const char *dir, const char *name, u64 reserve)
{
	struct file_version version;
	struct source source = {
		.fd = locate__path(from, &version), .version = &version, .reserve = reserve,
	};

	if (source.fd < 0)
		return false;
	source.size = version.size;
	store(dir, name, &source);
	close(source.fd);
	return true;
}

/*
 * Adds the installed debug file, as perf record does, so that it outlives its package and gets
 * into perf archive.
 */
static void entry__add_debug_package(const struct entry *entry, u64 reserve)
{
	char from[PATH_MAX], to[PATH_MAX + 8];

	snprintf(from, sizeof(from), "/usr/lib/debug/.build-id/%.2s/%s.debug", entry->id,
		 entry->id + 2);
	snprintf(to, sizeof(to), "%s/" SYMBOLS, entry->dir);
	if (access(to, F_OK) && linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW))
		store_from(from, entry->dir, SYMBOLS, reserve);
}

/* Sets @stored to the file in @dir that serves, or NULL. It may be set in spite of an error. */
static int store_binary(const char *dir, const struct cached_binary *binary, const char **stored)
{
	const struct binary_facts *facts = binary->facts;
	struct source source = {
		.reader = binary->reader, .size = facts->version.size, .reserve = binary->reserve,
	};
	nlink_t links = find_file(dir, WHOLE, &facts->build_id);
	int err = 0;

	if (links != 1 && binary->reader && binary->refs->make_room)
		binary->refs->make_room(binary->refs, source.size);
	/* With more links, it is another perf's hard link. Replace it, but use it if that fails. */
	if (links != 1)
		err = binary->reader ? store(dir, WHOLE, &source) : binary->why_no_reader;
	*stored = links || !err ? WHOLE : NULL;
	if (*stored || !facts->image)
		return *stored ? 0 : err;

	source = (struct source){
		.image = facts->image, .size = facts->image->size, .reserve = binary->reserve,
	};
	if (!find_file(dir, SYMBOLS, &facts->build_id)) {
		int symbols_err = store(dir, SYMBOLS, &source);

		if (symbols_err)
			return symbols_err;
	}
	*stored = SYMBOLS;
	/* A file that is gone is no error here: its symbols were kept for this case. */
	return err == -ESTALE || err == -ETIMEDOUT ? 0 : err;
}

/* Without a build id, separate debug information is found by name, beside the binary. */
static void add_debuglink(const char *path, const char *dir, u64 reserve)
{
	static const char *const places[][2] = {
		{ "", "" }, { "", "/.debug" }, { "/usr/lib/debug", "" },
	};
	char name[NAME_MAX + 1] = "", from[2 * PATH_MAX];

	snprintf(from, sizeof(from), "%s%s", dir, strrchr(path, '/'));
	if (filename__read_debuglink(from, name, sizeof(name) - 1) || strchr(name, '/') ||
	    find_file(dir, name, NULL))
		return;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		snprintf(from, sizeof(from), "%s%.*s%s/%s", places[i][0],
			 (int)(strrchr(path, '/') - path), path, places[i][1], name);
		if (store_from(from, dir, name, reserve))
			return;
	}
}

/* Makes a link to the file @stored in @entry_dir, with the binary's own base name. */
static int name_copy(const char *entry_dir, const char *stored, const struct cached_binary *binary,
		     char **copy_path)
{
	char dir[PATH_MAX], copy[2 * PATH_MAX], target[16];
	int err;

	snprintf(copy, sizeof(copy), "%s/bin", entry_dir);
	err = binary_cache__make_dirs(copy);
	if (err || !realpath(copy, dir))
		return err ?: -errno;

	snprintf(copy, sizeof(copy), "%s%s", dir, strrchr(binary->path, '/'));
	snprintf(target, sizeof(target), "../%s", stored);
	if (symlink(target, copy) && errno != EEXIST)
		return -errno;
	if (binary->at_its_path && !binary->facts->build_id.size)
		add_debuglink(binary->path, dir, binary->reserve);
	*copy_path = strdup(copy);
	return *copy_path ? 0 : -ENOMEM;
}

static int find_without_id(struct entry *entry, const struct cached_binary *binary)
{
	const struct file_version *version = &binary->facts->version;

	return snprintf(entry->dir, sizeof(entry->dir),
			"%s%s/no-id-%" PRIx64 "-%" PRIx64 "-%" PRIx64 "-%" PRIx64, buildid_dir,
			binary->path, version->dev, version->ino, version->size,
			version->ctime) < (int)sizeof(entry->dir) ? 0 : -ENAMETOOLONG;
}

int binary_cache__add_binary(const struct cached_binary *binary, char **copy_path)
{
	const struct build_id *build_id = &binary->facts->build_id;
	const char *stored = NULL;
	struct entry entry;
	int err, left_out;

	err = build_id->size ? entry__find(&entry, binary->path, build_id) :
			       find_without_id(&entry, binary);
	err = err ?: cache_refs__add(binary->refs, entry.dir);
	left_out = err ?: store_binary(entry.dir, binary, &stored);
	if (!stored)
		return left_out;

	if (build_id->size && !strcmp(stored, WHOLE))
		entry__add_debug_package(&entry, binary->reserve);
	if (build_id->size)
		err = entry__link(&entry, binary->path);
	if (!err && copy_path)
		err = name_copy(entry.dir, stored, binary, copy_path);
	return err ?: left_out;
}

int binary_cache__add_generated(const struct strbuf *image, const struct build_id *build_id,
				struct cache_refs *refs, u64 reserve)
{
	const struct source source = { .data = image->buf, .size = image->len, .reserve = reserve };
	struct entry entry;
	int err = entry__find(&entry, GENERATED, build_id) ?: cache_refs__add(refs, entry.dir);

	return err ?: store(entry.dir, WHOLE, &source) ?: entry__link(&entry, GENERATED);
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

int binary_cache__add_kernel(const char *name, const struct build_id *build_id, u64 reserve,
			     struct cache_refs *refs)
{
	struct cache_refs for_good = {};
	bool is_vdso = is_vdso_map(name);
	const char *base = is_vdso ? "vdso" : "kallsyms";
	int err, fd = is_vdso ? vdso__open() : open("/proc/kallsyms", O_RDONLY | O_CLOEXEC);
	struct entry entry;

	if (fd < 0)
		return -errno;
	err = entry__find(&entry, name, build_id) ?:
	      cache_refs__add(refs->holds_kernel ? refs : &for_good, entry.dir);
	if (!err && !find_file(entry.dir, base, is_vdso ? build_id : NULL))
		err = store(entry.dir, base, &(struct source){ .fd = fd, .reserve = reserve });
	close(fd);
	return err ?: entry__link(&entry, name);
}

void vdso__read_build_id(struct build_id *build_id)
{
	int fd = vdso__open();

	if (fd < 0)
		return;
	filename__read_build_id(fd__path(fd).s, build_id);
	close(fd);
}
