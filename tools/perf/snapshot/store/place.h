/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The places in which stores are, and the stores that this user's dead recorders have left
 * there. @option is that of the command line, or NULL.
 */
#ifndef __PERF_SNAPSHOT_STORE_PLACE_H
#define __PERF_SNAPSHOT_STORE_PLACE_H

#include <limits.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#define STORE_ENV_PLACE	"PERF_SNAPSHOT_STORE"

/* A dead recorder's store. */
struct leftover {
	/* Its folder, and the recorder's -o as an absolute path. */
	char	*path, *output;
	int	pid;
	/* When the recorder started, by the time of day; and the bytes that the store takes. */
	u64	started, size;
};

struct leftovers {
	/* Oldest first. */
	struct leftover	*all;
	size_t		nr, capacity;
};

/* Whether the user has asked for no store. */
bool store_place__is_off(const char *option);
/*
 * Puts the place for a new store of up to @cap bytes in @place, of PATH_MAX bytes. Returns 0,
 * or a negative errno with the place that was tried.
 */
int store_place__choose(const char *option, u64 cap, char *place);

/*
 * Also removes the folders of recorders that died before their store had anything. Returns 0,
 * or a negative errno if a place that the user named cannot be read. Call leftovers__exit()
 * whatever it returns.
 */
int leftovers__find(struct leftovers *found, const char *option);
void leftovers__exit(struct leftovers *found);

/* A leftover that nobody else is recovering or discarding. */
struct open_leftover {
	int	dir_fd, fd;
	/* A private mapping of its file, or NULL if that is empty. */
	void	*file;
	size_t	size;
};

/*
 * Returns 0, -ENOENT if it has gone meanwhile, or another negative errno: unless @wait, -EAGAIN
 * while it is in use. Close it whatever this returns.
 */
int leftover__open(const struct leftover *leftover, struct open_leftover *opened, bool wait);
void leftover__close(struct open_leftover *opened);

#endif /* __PERF_SNAPSHOT_STORE_PLACE_H */
