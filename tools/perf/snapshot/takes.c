// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include "common/log.h"
#include "common/units.h"
#include "snapshot/takes.h"
#include "util/record.h"

/* The least time between takes by --snapshot-group, whatever --snapshot-min-interval says. */
#define MIN_GROUP_INTERVAL NSEC_PER_SEC

/* Notes in a new snapshot why and when it was taken, and stores it. Passes NULL on. */
static struct snapshot *describe(struct takes *takes, struct snapshot *snap,
				 const struct take *take)
{
	if (!snap)
		return NULL;
	snap->wall_time = clock__ns(CLOCK_REALTIME);
	snap->take = *take;
	strlcpy(snap->gap,
		coverage__gap_within(&takes->recording->coverage, snap->time - snap->view.start),
		sizeof(snap->gap));
	snapshot__store(snap, &takes->recording->store.history);
	take_log__note(&takes->log, snap);
	return snap;
}

/* It prints nothing: a take must not touch a disk, and stderr may be a file. */
static struct snapshot *take_now(struct takes *takes, const struct take *take,
				 const char **refusal)
{
	struct recording *recording = takes->recording;
	struct snapshot_queue *queue = &recording->store.queue;
	u64 now;

	if (recording->stopped) {
		queue->nr_refused++;
		*refusal = "the recorder is exiting";
		return NULL;
	}
	record_source__catch_up(recording->sourced.source);
	now = recording__drain(recording, true);
	return describe(takes, snapshot_queue__take(queue, now, take->by_group, refusal), take);
}

u64 takes__take(struct takes *takes, const struct take *take, char *error, size_t size)
{
	/* The group has an interval of its own, so that it holds off no trigger. */
	u64 interval = max_t(u64, takes->triggers.min_interval, MIN_GROUP_INTERVAL);
	u64 now = take->by_group ? clock__ns(takes->recording->clock) : NEVER;
	struct snapshot *snap;
	const char *reason;

	if (now < takes->group_wait_until) {
		takes->nr_group_too_soon++;
		scnprintf(error, size,
			  "no snapshot taken: the group may take one every %s; try again in %s",
			  units__duration(interval).s,
			  units__duration(takes->group_wait_until - now).s);
		return 0;
	}
	snap = take_now(takes, take, &reason);
	if (snap && take->by_group)
		takes->group_wait_until = snap->time + interval;
	if (snap)
		return snap->id;
	scnprintf(error, size, "no snapshot taken: %s%s", reason,
		  takes->recording->stopped ? "" :
		  take->by_group ? "; its owner has to dump or drop some" : "; dump or drop some");
	return 0;
}

bool takes__take_unanswered(struct takes *takes, const struct take *take)
{
	const char *refusal;
	bool taken = take_now(takes, take, &refusal);

	if (!taken && !takes->refusal_shown)
		log__error("no snapshot taken: %s", refusal);
	takes->refusal_shown = !taken;
	return taken;
}

void takes__take_last(struct takes *takes, const char *trigger, u64 now)
{
	describe(takes, snapshot_queue__add(&takes->recording->store.queue, now),
		 &(struct take){ .trigger = trigger });
}

static bool on_trigger(struct triggers *triggers, const struct take *take)
{
	return takes__take_unanswered(container_of(triggers, struct takes, triggers), take);
}

int takes__init(struct takes *takes, struct recording *recording, const struct trigger_opts *opts,
		struct loop *loop)
{
	const struct record_source *source = recording->sourced.source;
	struct record_opts record_opts = *recording->host->opts;

	takes->recording = recording;
	takes->triggers = (struct triggers){
		.take = on_trigger, .clock = recording->clock, .loop = loop,
		.coverage = &recording->coverage, .recorded = recording->host->evlist,
	};
	if (source && source->target)
		record_opts.target = *source->target;
	return triggers__arm(&takes->triggers, opts, &record_opts);
}
