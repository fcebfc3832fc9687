// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>
#include "common/log.h"
#include "snapshot/ipc/exit.h"
#include "snapshot/take-log.h"

#define LINE_COST ((u64)NSEC_PER_SEC)

static bool pay_for_line(struct take_log *log, u64 now)
{
	u64 until = max(log->paid_until, now) + LINE_COST;

	if (until > now + TAKE_LOG_BURST * LINE_COST)
		return false;
	log->paid_until = until;
	return true;
}

void take_log__note(struct take_log *log, const struct snapshot *snap)
{
	if (!log->nr_left_out && log->nr < TAKE_LOG_BURST && pay_for_line(log, snap->time))
		log->noted[log->nr++] = (struct noted_take){
			.id = snap->id, .wall_time = snap->wall_time, .take = snap->take,
		};
	else if (!log->nr_left_out++)
		log->first_left_out = snap->id;
}

void take_log__flush(struct take_log *log, u64 now)
{
	for (unsigned int i = 0; i < log->nr && !quiet; i++) {
		const struct noted_take *noted = &log->noted[i];
		const struct take *take = &noted->take;

		log__at(noted->wall_time, SNAPSHOT_TAKE_LINE "%" PRIu64 ": trigger = %s%s%s%s%s",
			noted->id, take->trigger, *take->cause ? ", cause = " : "", take->cause,
			*take->label ? ", label = " : "", take->label);
	}
	log->nr = 0;

	if (!log->nr_left_out || (now != NEVER && !pay_for_line(log, now)))
		return;
	log__info(SNAPSHOT_TAKE_LINE "%" PRIu64 " to %" PRIu64 ": too many for a line each",
		  log->first_left_out, log->first_left_out + log->nr_left_out - 1);
	log->nr_left_out = 0;
}
