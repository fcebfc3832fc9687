// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "snapshot/binaries/elf.h"
#include "snapshot/binaries/inspect.h"
#include "snapshot/binaries/locate.h"
#include "snapshot/binaries/symbol-image.h"

/* An ELF file that is too odd to parse counts as one without a build id. */
static int read_contents(int fd, bool keep_symbols, struct binary_facts *facts)
{
	Elf *elf = elf__open(fd);
	bool is_elf = elf || elf__has_magic(fd);

	if (elf) {
		elf__build_id(elf, &facts->build_id);
		facts->image = keep_symbols ? symbol_image__get(elf, fd, facts) : NULL;
		elf_end(elf);
	}
	/* Only now is it known that the time stamps were of these contents. */
	if (!file_version__matches(fd, &facts->version))
		return -ESTALE;
	/* An empty file has run no code. A truncation sets the size first, and ctime later. */
	if (!facts->version.size)
		return -ESTALE;
	return is_elf ? 0 : -ENOEXEC;
}

/* The latest process to need it is the likeliest to be there still. */
static int open_through_any_user(struct binary *binary)
{
	int fd = -ESTALE;

	for (unsigned int i = binary->nr_users; i && fd == -ESTALE; i--) {
		binary->place.user = binary->users[i - 1];
		fd = locate__mapped(&binary->place, binary->clock, &binary->facts);
	}
	return fd;
}

static int inspect_once(struct binary *binary)
{
	struct binary_facts *facts = &binary->facts;
	int err, fd;

	symbol_image__put(facts->image);
	memset(facts, 0, sizeof(*facts));
	fd = open_through_any_user(binary);
	if (fd < 0)
		return fd;
	err = read_contents(fd, binary->keep_symbols, facts);
	close(fd);
	return err;
}

static bool needs_proof(const struct binary_facts *facts, const struct binary_user *user)
{
	return (!facts->err || facts->err == -ENOEXEC) &&
	       !binary_facts__hold_for(facts, user->mapped, user->needed, user->needed);
}

/*
 * If the file has just changed, even if only in its name, its time stamps prove nothing. Asks
 * the process of each such mapping, and keeps those that have this version.
 */
static void keep_proven_users(struct binary *binary)
{
	struct binary_place place = binary->place;
	unsigned int nr = 0;

	for (unsigned int i = 0; i < binary->nr_users; i++) {
		place.user = binary->users[i];
		if (!needs_proof(&binary->facts, &place.user))
			continue;
		if (place.user.mapping_id == binary->place.user.mapping_id ? binary->facts.proven :
		    locate__proves(&place, binary->clock, &binary->facts.version))
			binary->users[nr++] = place.user;
	}
	binary->nr_users = nr;
	if (!nr)
		zfree(&binary->users);
}

static void run(struct fs_job *job)
{
	struct binary *binary = container_of(job, struct binary, job);
	int err = inspect_once(binary);

	/* Try once more if it changed as it was read, perhaps only by losing its name. */
	if (err == -ESTALE && binary->facts.version.ino)
		err = inspect_once(binary);
	binary->facts.err = err;
	keep_proven_users(binary);
}

static void destroy(struct fs_job *job)
{
	struct binary *binary = container_of(job, struct binary, job);

	symbol_image__put(binary->facts.image);
	free(binary->users);
	free(binary);
}

size_t binary__size(const struct mapped_file *file)
{
	return sizeof(struct binary) + strlen(file->name) + 1;
}

struct binary *binary__new(struct mapped_file *file, clockid_t clock, bool keep_symbols)
{
	size_t len = strlen(file->name), suffix = strlen(DELETED_SUFFIX);
	struct binary *binary = calloc(1, binary__size(file));

	if (!binary)
		return NULL;
	if (len > suffix && !strcmp(file->name + len - suffix, DELETED_SUFFIX))
		len -= suffix;
	*binary = (struct binary){
		.file = file, .place = { .path = binary->path, .id = file->id },
		.job = { .run = run, .destroy = destroy },
		.clock = clock, .keep_symbols = keep_symbols,
	};
	memcpy(binary->path, file->name, len);
	return binary;
}

bool binary__add_user(struct binary *binary, const struct binary_user *user)
{
	unsigned int nr = binary->nr_users;
	struct binary_user *users;

	users = nr < BINARY_MAX_USERS ? reallocarray(binary->users, nr + 1, sizeof(*user)) : NULL;
	if (!users)
		return false;
	users[binary->nr_users++] = *user;
	binary->users = users;
	return true;
}
