// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "snapshot/trigger/pressure.h"
#include "util/debug.h"

#define WINDOW			USEC_PER_SEC
/* Without CAP_SYS_RESOURCE, the kernel takes only multiples of this. */
#define UNPRIVILEGED_WINDOW	(2 * USEC_PER_SEC)

/* The time for which some task has been stalled since boot. */
static u64 read_total(const struct pressure_trigger *trigger)
{
	char text[256] = "", *total;

	total = pread(trigger->watch.fd, text, sizeof(text) - 1, 0) > 0 ?
		strstr(text, "total=") : NULL;
	return total ? strtoull(total + strlen("total="), NULL, 10) : 0;
}

static int arm(struct pressure_trigger *trigger, u32 window)
{
	char text[32];
	int len;

	trigger->window = window;
	trigger->threshold = window / 10000 * trigger->limit.share;
	len = scnprintf(text, sizeof(text), "some %u %u", trigger->threshold, window);
	/* With the NUL, as the kernel overwrites the last byte. */
	return write(trigger->watch.fd, text, len + 1) < 0 ? -errno : 0;
}

int pressure_trigger__open(struct pressure_trigger *trigger, const struct pressure_limit *limit)
{
	char path[32];
	int err;

	scnprintf(path, sizeof(path), "/proc/pressure/%s", pressure_names[limit->resource]);
	trigger->limit = *limit;
	trigger->watch.fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	err = trigger->watch.fd < 0 ? -errno : arm(trigger, WINDOW);
	if (err == -EINVAL)
		err = arm(trigger, UNPRIVILEGED_WINDOW);
	if (err) {
		pr_err("--snapshot-on-pressure cannot set a trigger in %s: %s.\n%s\n", path,
		       strerror(-err), err == -ENOENT || err == -EOPNOTSUPP ?
		       "It needs a kernel with CONFIG_PSI, and perhaps psi=1 on its command line." :
		       "It needs a writable /proc, and before Linux 6.4 also CAP_SYS_RESOURCE.");
		return err;
	}
	trigger->last_total = read_total(trigger);
	return 0;
}

/*
 * The kernel starts an unprivileged trigger's window from the privileged ones'
 * total. So it takes the first stall, however short, for all stalls since boot.
 */
bool pressure_trigger__confirm(struct pressure_trigger *trigger)
{
	u64 before = trigger->last_total;

	trigger->last_total = read_total(trigger);
	return trigger->last_total - before >= trigger->threshold;
}
