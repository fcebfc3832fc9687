/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the snapshots of a dead recorder's store as that recorder would have, and removes it. */
#ifndef __PERF_SNAPSHOT_RECOVER_RECOVER_H
#define __PERF_SNAPSHOT_RECOVER_RECOVER_H

#include "snapshot/store/place.h"

struct recover_opts {
	/* A folder for the files in place of the recorder's, as an absolute path. */
	const char	*to;
	/* The limits on files and their bytes, or 0. The dead recorder's may be out of date. */
	int		max_files;
	u64		max_bytes;
	/* A recorder reads the output, whose lines then have these fields, with tabs between. */
	bool		for_recorder;
};

enum {
	RECOVERED__PATH,
	RECOVERED__ID,
	RECOVERED__TIME,
	RECOVERED__TRIGGER,
	RECOVERED__CAUSE,
	RECOVERED__LABEL,
	RECOVERED__MAX,
};

/* Once, before the first store. Returns 0 or a negative errno. */
int recover__start(void);
void recover__stop(void);

/*
 * Prints each file's path, and what goes wrong. Returns false if the store was not whole, or if
 * it stays because something in it could not be written.
 */
bool leftover__recover(const struct leftover *leftover, const struct recover_opts *opts);

#endif /* __PERF_SNAPSHOT_RECOVER_RECOVER_H */
