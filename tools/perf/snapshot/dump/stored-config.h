/* SPDX-License-Identifier: GPL-2.0 */
/* Puts what all dumps have in common into the store, and gets it back for a recovery. */
#ifndef __PERF_SNAPSHOT_DUMP_STORED_CONFIG_H
#define __PERF_SNAPSHOT_DUMP_STORED_CONFIG_H

#include <time.h>
#include "snapshot/dump/config.h"
#include "snapshot/store/crash-store.h"
#include "snapshot/store/entries.h"

/* What a recovery needs to know of a recorder besides. The strings belong to the caller. */
struct recorder_setup {
	struct record_layout	layout;
	clockid_t		clock;
	int			pid;
	bool			rotates;
	const char		*cache, *boot_id;
};

/* Goes by @config for the layout and the rotation. A failure counts as a miss of @crash. */
void dump_config__store(const struct dump_config *config, const struct recorder_setup *setup,
			struct crash_store *crash);
/*
 * Sets no limit on files. Returns false unless all is whole. Call dump_config__exit() whatever it
 * returns. @setup's strings then point into @entries.
 */
bool dump_config__restore(struct dump_config *config, struct recorder_setup *setup,
			  const struct store_entries *entries);

/* Tells one boot of the machine from the next. Empty if /proc does not have it. */
const char *this_boot(void);

#endif /* __PERF_SNAPSHOT_DUMP_STORED_CONFIG_H */
