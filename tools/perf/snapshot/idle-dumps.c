// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include "snapshot/idle-dumps.h"

int idle_dumps__open(struct idle_dumps *idle)
{
	idle->stat_fd = open("/proc/stat", O_RDONLY | O_CLOEXEC);
	idle->is_open = idle->stat_fd >= 0;
	return idle->is_open ? 0 : -errno;
}

void idle_dumps__close(struct idle_dumps *idle)
{
	if (idle->is_open)
		close(idle->stat_fd);
}

void idle_dumps__tick(struct idle_dumps *idle, struct dumper *dumper, u64 starved_at, u64 now)
{
	struct idle_meter *meter = &idle->meter;
	struct cpu_times times;
	char text[256] = "";

	if (!idle->is_open)
		return;
	/* The load is read only while there is something to write. */
	if (!dumper->queue->length) {
		*meter = (struct idle_meter){};
	} else if (idle_meter__is_due(meter, dumper__writing(dumper), now)) {
		times.own = clock__ns(CLOCK_PROCESS_CPUTIME_ID);
		if (pread(idle->stat_fd, text, sizeof(text) - 1, 0) > 0 &&
		    cpu_times__parse(text, NSEC_PER_SEC / sysconf(_SC_CLK_TCK), &times))
			idle_meter__add(meter, &times, now);
	}
	/* Tasks may starve on a few CPUs of many, while the total load is low. */
	idle_meter__busy_at(meter, starved_at);
	dumper->quiet = idle_meter__is_quiet(meter);
}
