// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include "stat/leader/trial.h"

static bool is_head(const struct trial_rival *rivals, size_t i)
{
	return !i || rivals[i].leader != rivals[i - 1].leader;
}

/* A pinned group is run at once, or fails and reads as empty. */
static bool gets_on(int fd)
{
	u64 value;

	return !ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) && read(fd, &value, sizeof(value)) > 0;
}

int leader_trial__run(struct leader_group *group, struct trial_rival *rivals, size_t nr)
{
	int head = -1, err = 0;
	bool fits = true;
	size_t nr_open;

	for (nr_open = 0; nr_open < nr; nr_open++) {
		struct perf_event_attr attr = *rivals[nr_open].attr;

		attr.pinned = is_head(rivals, nr_open);
		err = leader__open_counter(attr, NULL, group->cpu, attr.pinned ? -1 : head);
		if (err < 0)
			break;
		rivals[nr_open].fd = err;
		head = attr.pinned ? err : head;
		err = 0;
	}
	for (size_t i = 0; i < nr && fits && !err; i++)
		fits = !is_head(rivals, i) || gets_on(rivals[i].fd);
	if (fits && !err)
		err = leader_group__open_trial(group);
	fits = fits && !err && leader_group__has_run(group);

	leader_group__close(group);
	while (nr_open--)
		close(rivals[nr_open].fd);
	return err == -EMFILE || err == -ENFILE || err == -ENOMEM ? err : fits;
}
