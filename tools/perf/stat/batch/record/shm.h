/* SPDX-License-Identifier: GPL-2.0 */
/* What perf sets up for the programs that use libperfctl. */
#ifndef __PERF_STAT_BATCH_RECORD_SHM_H
#define __PERF_STAT_BATCH_RECORD_SHM_H

#include "stat/batch/record/ring.h"

struct evlist;
struct target;

struct batch_offer {
	struct batch_ring	ring;
	int			fd;
	size_t			size;
	/* Why no events are on offer. */
	const char		*refusal;
};

/* These return 0 or a negative errno. */
int batch_offer__init(struct batch_offer *offer, u64 buffer);
/* The events must be open, as opening settles their attributes. */
int batch_offer__choose_events(struct batch_offer *offer, struct evlist *evlist,
			       struct target *target, bool stored);
void batch_offer__exit(struct batch_offer *offer);

/* Whether the children forked from now on get it. */
void batch_offer__publish(struct batch_offer *offer, bool published);
/* Unmaps the memory. True if some program still has it. */
bool batch_offer__withdraw(struct batch_offer *offer);
void batch_offer__count_losses(const struct batch_offer *offer, struct batch_losses *losses);

#endif /* __PERF_STAT_BATCH_RECORD_SHM_H */
