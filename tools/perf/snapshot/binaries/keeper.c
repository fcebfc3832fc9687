// SPDX-License-Identifier: GPL-2.0
/*
 * An open descriptor outlives a delete or a rename, and a read lease warns of a
 * write in place in time to make a copy. So nothing is written to disk for a
 * binary that nobody touches. Opening files may block, hence the thread.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <perf/event.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>
#include "snapshot/binaries/cache.h"
#include "common/clock.h"
#include "snapshot/binaries/keeper.h"
#include "common/spawn.h"

/* The lease signal's handler has no other way to reach them. */
static sem_t work;
static int lease_broken;

static void on_lease_break(int sig __maybe_unused)
{
	int saved = errno;

	__atomic_store_n(&lease_broken, 1, __ATOMIC_RELAXED);
	sem_post(&work);
	errno = saved;
}

static void remember_mapping(struct binary *binary, const struct perf_record_mmap2 *map)
{
	binary->pid = map->pid;
	binary->start = map->start;
	binary->end = map->start + map->len;
}

static struct binary *hold(struct file_holder *holder, const struct perf_record_mmap2 *map,
			   u64 time)
{
	struct keeper *keeper = container_of(holder, struct keeper, holder);
	size_t len = strlen(map->filename), suffix = strlen(DELETED_SUFFIX);
	struct binary *binary = calloc(1, sizeof(*binary) + len + 1);

	if (!binary)
		return NULL;
	if (len > suffix && !strcmp(map->filename + len - suffix, DELETED_SUFFIX))
		len -= suffix;
	memcpy(binary->path, map->filename, len);
	binary->ino = map->ino;
	binary->ino_generation = map->ino_generation;
	binary->first_mapped = time;
	binary->fd = -1;
	binary->retired_at = NEVER;
	remember_mapping(binary, map);
	list_add_tail(&binary->node, &keeper->new_binaries);
	return binary;
}

static bool share(struct file_holder *holder, struct binary *binary,
		  const struct perf_record_mmap2 *map, u64 time)
{
	struct keeper *keeper = container_of(holder, struct keeper, holder);
	bool same, unwatched;

	/* The latest process to map it is the likeliest to be there still. */
	if (!binary->submitted) {
		remember_mapping(binary, map);
		return true;
	}

	pthread_mutex_lock(&keeper->lock);
	same = time < binary->retired_at;
	unwatched = binary->fd >= 0 && !binary->leased;
	pthread_mutex_unlock(&keeper->lock);

	/* Without a lease the descriptor stays as it is until its release. */
	if (same && unwatched && time >= binary->checked_at) {
		binary->checked_at = clock__ns(keeper->clock);
		same = file_version__matches(binary->fd, &binary->fd_version);
	}
	return same;
}

static void release(struct file_holder *holder, struct binary *binary)
{
	struct keeper *keeper = container_of(holder, struct keeper, holder);

	if (binary->submitted) {
		list_add_tail(&binary->released, &keeper->new_releases);
	} else {
		list_del(&binary->node);
		free(binary);
	}
}

static void look_at(struct keeper *keeper, struct binary *binary)
{
	struct binary_facts facts = {};
	int fd = binary__open(binary, keeper->clock, &facts.valid_from);
	bool keep = fd >= 0 && keeper->hold_open && keeper->nr_open < keeper->max_open;
	/* Only the file's owner and root get one. It must come before the reading. */
	bool leased = keep && !fcntl(fd, F_SETLEASE, F_RDLCK);

	if (fd >= 0)
		binary__identify(fd, &facts);
	else if (fd == -ENOENT || fd == -ESTALE || fd == -ENOTDIR)
		facts.state = BINARY__GONE;
	else
		facts.state = BINARY__OPAQUE;

	keep = keep && facts.state == BINARY__KNOWN;
	if (fd >= 0 && !keep)
		close(fd);
	keeper->nr_open += keep;

	pthread_mutex_lock(&keeper->lock);
	binary->facts = facts;
	binary->fd = keep ? fd : -1;
	binary->fd_version = facts.version;
	binary->leased = keep && leased;
	/* With nothing to watch it by, the next mapping needs a look of its own. */
	if (!keep && facts.state != BINARY__OPAQUE)
		binary->retired_at = 0;
	pthread_cond_broadcast(&keeper->looked);
	pthread_mutex_unlock(&keeper->lock);
}

/* Someone is waiting in open() to write to it. */
static void rescue(struct keeper *keeper, struct binary *binary)
{
	int original = binary->fd, copy = cache__scratch_copy(original);
	struct file_version version = {};

	if (copy >= 0)
		file_version__read(copy, &version);
	else
		keeper->nr_open--;

	pthread_mutex_lock(&keeper->lock);
	binary->fd = copy >= 0 ? copy : -1;
	binary->fd_version = version;
	binary->leased = false;
	binary->retired_at = clock__ns(keeper->clock);
	pthread_mutex_unlock(&keeper->lock);

	fcntl(original, F_SETLEASE, F_UNLCK);
	close(original);
}

static void rescue_all(struct keeper *keeper)
{
	struct binary *binary;

	if (!__atomic_exchange_n(&lease_broken, 0, __ATOMIC_RELAXED))
		return;
	list_for_each_entry(binary, &keeper->binaries, node) {
		if (binary->leased && fcntl(binary->fd, F_GETLEASE) != F_RDLCK)
			rescue(keeper, binary);
	}
}

static void free_released(struct keeper *keeper, struct list_head *releases)
{
	struct binary *binary, *next;

	list_for_each_entry_safe(binary, next, releases, released) {
		if (binary->fd >= 0) {
			close(binary->fd);
			keeper->nr_open--;
		}
		list_del(&binary->node);
		free(binary);
	}
}

static void *keeper__thread(void *arg)
{
	struct keeper *keeper = arg;
	bool stop = false;

	prctl(PR_SET_NAME, "perf-keeper");
	while (!stop) {
		struct binary *binary, *next;
		LIST_HEAD(pending);
		LIST_HEAD(releases);

		sem_wait(&work);
		pthread_mutex_lock(&keeper->lock);
		list_splice_init(&keeper->pending, &pending);
		list_splice_init(&keeper->releases, &releases);
		stop = keeper->stop;
		pthread_mutex_unlock(&keeper->lock);

		list_for_each_entry_safe(binary, next, &pending, node) {
			list_move_tail(&binary->node, &keeper->binaries);
			if (!stop)
				look_at(keeper, binary);
		}
		free_released(keeper, &releases);
		rescue_all(keeper);
	}
	return NULL;
}

void keeper__init(struct keeper *keeper, clockid_t clock, bool hold_open)
{
	pthread_mutexattr_t lock_attr;
	pthread_condattr_t cond_attr;

	*keeper = (struct keeper){
		.holder = { .hold = hold, .share = share, .release = release },
		.clock = clock,
		.hold_open = hold_open,
	};
	INIT_LIST_HEAD(&keeper->new_binaries);
	INIT_LIST_HEAD(&keeper->new_releases);
	INIT_LIST_HEAD(&keeper->pending);
	INIT_LIST_HEAD(&keeper->releases);
	INIT_LIST_HEAD(&keeper->binaries);

	/* The recorder's thread must not wait behind a starved dump thread. */
	pthread_mutexattr_init(&lock_attr);
	pthread_mutexattr_setprotocol(&lock_attr, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&keeper->lock, &lock_attr);
	pthread_condattr_init(&cond_attr);
	pthread_condattr_setclock(&cond_attr, CLOCK_MONOTONIC);
	pthread_cond_init(&keeper->looked, &cond_attr);
}

int keeper__start(struct keeper *keeper, unsigned long max_open)
{
	struct sigaction action = { .sa_handler = on_lease_break, .sa_flags = SA_RESTART };
	int err;

	keeper->max_open = max_open;
	sem_init(&work, 0, 0);
	sigaction(SIGIO, &action, NULL);
	err = spawn_thread(&keeper->thread, keeper__thread, keeper);
	keeper->running = !err;
	return err;
}

/* Hands over, in one go, what the records since the last call brought. */
void keeper__submit(struct keeper *keeper)
{
	struct binary *binary;

	if (list_empty(&keeper->new_binaries) && list_empty(&keeper->new_releases))
		return;
	list_for_each_entry(binary, &keeper->new_binaries, node)
		binary->submitted = true;

	pthread_mutex_lock(&keeper->lock);
	list_splice_tail_init(&keeper->new_binaries, &keeper->pending);
	list_splice_tail_init(&keeper->new_releases, &keeper->releases);
	pthread_mutex_unlock(&keeper->lock);
	sem_post(&work);
}

/* Every binary must have been released. */
void keeper__exit(struct keeper *keeper)
{
	if (!keeper->running)
		return;
	keeper__submit(keeper);
	pthread_mutex_lock(&keeper->lock);
	keeper->stop = true;
	pthread_mutex_unlock(&keeper->lock);
	sem_post(&work);
	pthread_join(keeper->thread, NULL);
}

/* Still BINARY__PENDING at @deadline if a file system hangs. */
struct binary_facts keeper__facts(struct keeper *keeper, const struct binary *binary,
				  const struct timespec *deadline)
{
	struct binary_facts facts;

	pthread_mutex_lock(&keeper->lock);
	while (binary->facts.state == BINARY__PENDING &&
	       !pthread_cond_timedwait(&keeper->looked, &keeper->lock, deadline))
		;
	facts = binary->facts;
	pthread_mutex_unlock(&keeper->lock);
	return facts;
}

/* A descriptor on a known binary. It has the right contents while it matches @version. */
int keeper__open(struct keeper *keeper, const struct binary *binary,
		 struct file_version *version)
{
	int fd = -1;

	pthread_mutex_lock(&keeper->lock);
	if (binary->fd >= 0)
		fd = fcntl(binary->fd, F_DUPFD_CLOEXEC, 0);
	*version = fd >= 0 ? binary->fd_version : binary->facts.version;
	pthread_mutex_unlock(&keeper->lock);
	return fd >= 0 ? fd : binary__reopen(binary->path, version);
}
