// SPDX-License-Identifier: GPL-2.0
#include <api/fs/fs.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>
#include "common/log.h"
#include "common/text.h"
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

static void close_file(struct pressure_trigger *trigger)
{
	if (trigger->watch.fd < 0)
		return;
	loop__remove(trigger->loop, &trigger->watch);
	close(trigger->watch.fd);
	trigger->watch.fd = -1;
}

/* With no @cgroup, it is the whole machine's. */
static void make_path(const struct pressure_trigger *trigger, const char *cgroup, char *path)
{
	scnprintf(path, PATH_MAX, "%s/%s%s", cgroup ?: "/proc/pressure",
		  pressure_names[trigger->limit.resource], cgroup ? ".pressure" : "");
}

static int open_file(struct pressure_trigger *trigger, const char *cgroup)
{
	char path[PATH_MAX];
	int err;

	make_path(trigger, cgroup, path);
	trigger->watch.fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	err = trigger->watch.fd < 0 ? -errno : arm(trigger, WINDOW);
	if (err == -EINVAL)
		err = arm(trigger, UNPRIVILEGED_WINDOW);
	err = err ?: loop__add(trigger->loop, &trigger->watch, EPOLLPRI);
	if (err)
		close_file(trigger);
	else
		trigger->last_total = read_total(trigger);
	return err;
}

static bool is_missing(int err)
{
	return err == -ENOENT || err == -ENODEV || err == -EOPNOTSUPP;
}

static int refuse(const struct pressure_trigger *trigger, const char *cgroup, int err)
{
	char path[PATH_MAX];

	make_path(trigger, cgroup, path);
	pr_err("--snapshot-on-pressure cannot set a trigger in %s: %s.\n", path, strerror(-err));
	if (is_missing(err))
		pr_err("It needs a kernel with CONFIG_PSI, and perhaps psi=1 on its command line.%s\n",
		       cgroup ? " The cgroup's cgroup.pressure must not be 0." : "");
	else if (cgroup)
		pr_err("It needs a cgroup's folder, and the right to write that file.\n");
	else
		pr_err("It needs a writable /proc, and before Linux 6.4 also CAP_SYS_RESOURCE.\n");
	return err;
}

/* Moves the trigger to the cgroup that has the path now. Returns 0 or why there is none. */
static int follow(struct pressure_trigger *trigger)
{
	struct cgroup_watch *cgroups = &trigger->cgroups;
	struct followed_cgroup *followed = cgroups->all;
	int err;

	cgroups->needs_polling = false;
	if (cgroup_watch__refresh(cgroups, followed) || followed->err)
		close_file(trigger);
	if (followed->err || trigger->watch.fd >= 0)
		return followed->err;
	err = open_file(trigger, followed->path);
	/* No event tells when a new cgroup's files are handed to their user. */
	cgroups->needs_polling |= err;
	return err;
}

void pressure_trigger__log_wait(const struct pressure_trigger *trigger)
{
	char path[PATH_MAX];

	if (!trigger->err)
		return;
	make_path(trigger, trigger->cgroups.all->path, path);
	text__tame(path);
	log__error("the trigger %s waits for %s: %s", trigger->name, path, strerror(-trigger->err));
}

static void on_cgroups(struct cgroup_watch *cgroups)
{
	struct pressure_trigger *trigger = container_of(cgroups, struct pressure_trigger, cgroups);
	int before = trigger->err, err = follow(trigger);

	trigger->err = is_missing(err) ? -ENOENT : err;
	if (trigger->err != before)
		pressure_trigger__log_wait(trigger);
	if (before && !err)
		log__info("the trigger %s is armed", trigger->name);
}

void pressure_trigger__removed(struct pressure_trigger *trigger)
{
	close_file(trigger);
	if (trigger->cgroups.nr)
		on_cgroups(&trigger->cgroups);
	else
		log__error("the kernel has removed the trigger %s", trigger->name);
}

void pressure_trigger__poll(struct pressure_trigger *trigger, u64 now)
{
	if (!trigger->cgroups.needs_polling || now < trigger->next_poll)
		return;
	trigger->next_poll = now + NSEC_PER_SEC;
	on_cgroups(&trigger->cgroups);
}

static bool is_file_system(const char *path, unsigned long magic)
{
	struct statfs system;

	return !statfs(path, &system) && (unsigned long)system.f_type == magic;
}

/* Beside version 1, /sys/fs/cgroup/cpu/web is no path of version 2, and would never appear. */
static bool is_in_version_1(const char *name)
{
	char path[PATH_MAX];

	scnprintf(path, sizeof(path), USUAL_CGROUP_MOUNT "/%.*s", (int)strcspn(name, "/"), name);
	return is_file_system(path, CGROUP_SUPER_MAGIC);
}

static int watch_cgroup(struct pressure_trigger *trigger)
{
	char mount[PATH_MAX], name[PATH_MAX];

	/* As no hierarchy of version 1 has such a controller, this finds version 2. */
	if (cgroupfs_find_mountpoint(mount, sizeof(mount), "version-2") ||
	    !is_file_system(mount, CGROUP2_SUPER_MAGIC)) {
		pr_err("--snapshot-on-pressure needs cgroup version 2 to watch a cgroup; mount it\n");
		return -ENOENT;
	}
	if (value__cgroup_name(&trigger->limit, mount, name)) {
		pr_err("--snapshot-on-pressure takes a path below %s after the '@', with no '..'\n",
		       mount);
		return -EINVAL;
	}
	trigger->cgroups.notify = on_cgroups;
	if (cgroup_watch__start_path(&trigger->cgroups, mount, name, trigger->loop))
		return -ENOMEM;
	trigger->cgroup = *name ? trigger->cgroups.all->path + strlen(mount) + 1 : "/";
	return 0;
}

/* For a cgroup that is yet to come: finds out now whether the kernel has pressure at all. */
static int check_for_later(struct pressure_trigger *trigger)
{
	int err;

	if (is_in_version_1(trigger->cgroup)) {
		pr_err("--snapshot-on-pressure needs a cgroup of version 2, and '%s' is of version 1; see the line 0:: in /proc/PID/cgroup\n",
		       trigger->cgroup);
		return -EINVAL;
	}
	err = open_file(trigger, NULL);
	close_file(trigger);
	return is_missing(err) ? refuse(trigger, NULL, err) : 0;
}

int pressure_trigger__open(struct pressure_trigger *trigger, const struct pressure_limit *limit,
			   struct loop *loop)
{
	int err;

	trigger->limit = *limit;
	trigger->loop = loop;
	trigger->window = WINDOW;
	if (!limit->cgroup) {
		err = open_file(trigger, NULL);
		return err ? refuse(trigger, NULL, err) : 0;
	}
	err = watch_cgroup(trigger);
	if (err)
		return err;
	trigger->err = follow(trigger);
	if (trigger->cgroups.all->err == -ENOENT)
		return check_for_later(trigger);
	return trigger->err ? refuse(trigger, trigger->cgroups.all->path, trigger->err) : 0;
}

void pressure_trigger__close(struct pressure_trigger *trigger)
{
	close_file(trigger);
	if (trigger->cgroups.inotify.ready)
		loop__remove(trigger->loop, &trigger->cgroups.inotify);
	cgroup_watch__exit(&trigger->cgroups);
	trigger->cgroups = (struct cgroup_watch){};
	trigger->cgroup = NULL;
}

/*
 * The kernel starts an unprivileged trigger's window from the privileged ones'
 * total. So it takes the first stall, however short, for all stalls since boot.
 */
bool pressure_trigger__confirm(struct pressure_trigger *trigger)
{
	u64 before = trigger->last_total;

	trigger->last_total = read_total(trigger);
	/* The total is 0 if its cgroup has just been removed. */
	return trigger->last_total >= before + trigger->threshold;
}
