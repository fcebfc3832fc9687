/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes one snapshot to its file, with its binaries. It runs on a dump's thread, beside the
 * recorder, and changes nothing of the recorder's.
 */
#ifndef __PERF_SNAPSHOT_DUMP_DUMP_H
#define __PERF_SNAPSHOT_DUMP_DUMP_H

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include "common/staged-file.h"
#include "snapshot/dump/symbols.h"
#include "snapshot/history/queue.h"

struct dump_result {
	/* May be read, atomically, while the dump runs. */
	unsigned int	percent;
	char		path[PATH_MAX];
	unsigned int	nr_rotated;
	/* With --snapshot-disk: what the files of this one's rotation take, and may take. */
	u64		disk_used, disk_share;
	struct unsaved	unsaved;
	/* That of struct generated_names. */
	u64		nr_in_doubt;
};

/* Takes the snapshot's id, and the number and the example of struct unsaved. */
#define UNSAVED_FORMAT "snapshot %" PRIu64 " may lack symbols: %u not cached, such as %s"

/* What to say after the text of a dump's error. */
static inline const char *dump__error_hint(int err)
{
	return err == -ENOSPC ? ", as dumps leave a reserve of " DISK_RESERVE_TEXT : "";
}

/* Blocks until the file is durable. Returns 0 or a negative errno; prints nothing. */
int snapshot__dump(const struct snapshot *snap, const struct dump_config *config,
		   struct dump_result *result);

#endif /* __PERF_SNAPSHOT_DUMP_DUMP_H */
