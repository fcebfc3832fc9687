// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>
#include "common/log.h"
#include "common/spawn.h"
#include "common/text.h"
#include "common/units.h"
#include "snapshot/dump/dumper.h"
#include "snapshot/dump/priority.h"
#include "snapshot/dump/rotation.h"
#include "snapshot/store/receipts.h"
#include "util/debug.h"

#define MIN_BACKOFF	(1ULL * NSEC_PER_SEC)
#define MAX_BACKOFF	(60ULL * NSEC_PER_SEC)
#define LONG_DUMP	(200ULL * NSEC_PER_MSEC)

/* A new thread for each dump, since only root can undo a lowered priority. */
static void *dump_thread(void *arg)
{
	struct dumper *dumper = arg;
	pid_t tid = gettid();
	int finished_fd = dumper->finished.fd;

	/* Publish the id first: once it is lowered, this thread may not run until it is hurried. */
	__atomic_store_n(&dumper->tid, tid, __ATOMIC_SEQ_CST);
	if (!__atomic_load_n(&dumper->final, __ATOMIC_SEQ_CST))
		priority__lower(tid);
	prctl(PR_SET_NAME, "perf-dump");

	if (dumper->is_trimming)
		dumper->result.nr_rotated = rotation__trim_sparing(dumper->config, &dumper->spared);
	else
		dumper->err = snapshot__dump(dumper->snap, dumper->config, &dumper->result);

	__atomic_store_n(&dumper->tid, 0, __ATOMIC_RELEASE);
	eventfd_write(finished_fd, 1);
	return NULL;
}

static void start_thread(struct dumper *dumper)
{
	pthread_t thread;
	int err;

	dumper->started = clock__ns(CLOCK_MONOTONIC);
	memset(&dumper->result, 0, sizeof(dumper->result));

	err = spawn_thread(&thread, dump_thread, dumper);
	if (err) {
		dumper->err = err;
		eventfd_write(dumper->finished.fd, 1);
	} else {
		/* Joining could mean waiting for a starved thread. */
		pthread_detach(thread);
	}
}

static void start(struct dumper *dumper, struct snapshot *snap)
{
	binary_holder__submit(dumper->holder);
	jit_follower__lend(dumper->jit, &snap->view);
	snap->writing = true;
	dumper->snap = snap;
	start_thread(dumper);
}

void dumper__trim(struct dumper *dumper)
{
	dumper->is_trimming = true;
	start_thread(dumper);
}

/* There is one dump at a time, so whoever waits for any waits for this one. */
static bool is_urgent(const struct dumper *dumper)
{
	struct snapshot *snap;

	snapshot_queue__for_each(dumper->queue, snap) {
		if (snap->wanted)
			return true;
	}
	return snapshot_queue__is_pressed(dumper->queue);
}

static struct snapshot *first_complete(struct snapshot_queue *queue, bool only_wanted)
{
	struct snapshot *snap;

	snapshot_queue__for_each(queue, snap) {
		if (!snap->view.open && (snap->wanted || !only_wanted))
			return snap;
	}
	return NULL;
}

/* Called on every pass, since the thread may lower its priority after an earlier call. */
static void hurry(struct dumper *dumper)
{
	pid_t tid = __atomic_load_n(&dumper->tid, __ATOMIC_SEQ_CST);

	if (tid)
		priority__restore(tid);
}

void dumper__read_load(struct dumper *dumper, int stat_fd, u64 starved_at, u64 now)
{
	struct cpu_times times;
	char text[256] = "";

	/* The load is read only while there is something to write. */
	if (!dumper->queue->length) {
		dumper->load = (struct idle_meter){};
	} else if (idle_meter__is_due(&dumper->load, dumper__writing(dumper), now)) {
		times.own = clock__ns(CLOCK_PROCESS_CPUTIME_ID);
		if (pread(stat_fd, text, sizeof(text) - 1, 0) > 0 &&
		    cpu_times__parse(text, NSEC_PER_SEC / sysconf(_SC_CLK_TCK), &times))
			idle_meter__add(&dumper->load, &times, now);
	}
	/* Tasks may starve on a few CPUs of many, while the total load is low. */
	idle_meter__busy_at(&dumper->load, starved_at);
}

void dumper__advance(struct dumper *dumper)
{
	bool is_quiet = idle_meter__is_quiet(&dumper->load);
	struct snapshot *snap;

	dump_pause__set(&dumper->pause,
			dumper->snap && dumper->can_wait && !is_quiet && !is_urgent(dumper));
	if (dumper->final)
		hurry(dumper);
	if (dumper__is_busy(dumper))
		return;

	snap = first_complete(dumper->queue, true);
	dumper->can_wait = false;
	if (!snap && !dumper->final && clock__ns(CLOCK_MONOTONIC) >= dumper->retry_at) {
		snap = snapshot_queue__overflow(dumper->queue);
		dumper->can_wait = !snap && is_quiet;
	}
	if (dumper->can_wait)
		snap = first_complete(dumper->queue, false);
	if (snap)
		start(dumper, snap);
}

void dumper__forget(struct dump_request *request)
{
	if (!request->ids)
		return;
	list_del(&request->node);
	zfree(&request->ids);
}

static void notify(struct dumper *dumper, u64 id, const char *path, const char *error,
		   const char *warning)
{
	struct dump_request *request, *next;

	list_for_each_entry_safe(request, next, &dumper->requests, node) {
		unsigned int left = 0;

		for (unsigned int i = 0; i < request->nr_ids; i++) {
			if (request->ids[i] != id)
				request->ids[left++] = request->ids[i];
		}
		if (left == request->nr_ids)
			continue;
		request->nr_ids = left;
		if (!left)
			dumper__forget(request);
		request->result(request, path, error, warning);
	}
}

/* Adds to @warning. */
static void warn_oversized(struct dumper *dumper, u64 id, char *warning, size_t size)
{
	const struct dump_result *result = &dumper->result;
	size_t len = strlen(warning);

	len += scnprintf(warning + len, size - len, "%s", len ? "; " : "");
	scnprintf(warning + len, size - len,
		  "snapshot %" PRIu64
		  " and its binaries alone take %s, but %s--snapshot-disk is %s; no older file is kept",
		  id, units__size(result->disk_used).s,
		  result->disk_share < dumper->config->max_bytes ? "its share of " : "",
		  units__size(result->disk_share).s);
	log__error("%s", warning + len);
	dumper->nr_oversized++;
}

static void succeeded(struct dumper *dumper, struct snapshot *snap)
{
	const struct dump_result *result = &dumper->result;
	char warning[768] = "";
	u64 id = snap->id;

	dumper->nr_written++;
	dumper->disk_used[snap->take.by_group] = result->disk_used;
	dumper->nr_unsaved += result->unsaved.nr;
	dumper->nr_in_doubt += result->nr_in_doubt;
	dumper->backoff = 0;
	dumper->retry_at = 0;
	log__info("Dump %s", result->path);
	if (dumper->written)
		dumper->written(dumper, snap, result->path);
	snapshot_queue__remove(dumper->queue, snap);
	receipt__remove(dumper->config->store_fd, id);

	if (result->unsaved.nr) {
		scnprintf(warning, sizeof(warning), UNSAVED_FORMAT, id, result->unsaved.nr,
			  result->unsaved.example);
		text__tame(warning);
		log__info("%s", warning);
	}
	if (result->disk_used > result->disk_share)
		warn_oversized(dumper, id, warning, sizeof(warning));
	notify(dumper, id, result->path, NULL, *warning ? warning : NULL);
}

static void failed(struct dumper *dumper, struct snapshot *snap)
{
	const char *fate = !dumper->final ? "it stays queued, so mend that and dump again" :
			   snap->stored ? "mend that, and run 'perf snapshot recover'" :
					  "it is lost, as the recorder is exiting";
	char buf[STRERR_BUFSIZE];

	scnprintf(dumper->last_error, sizeof(dumper->last_error),
		  "cannot write snapshot %" PRIu64 " to %.256s: %s%s; %s", snap->id,
		  dumper->config->dir, str_error_r(-dumper->err, buf, sizeof(buf)),
		  dump__error_hint(dumper->err), fate);
	/* Do not log each retry with the same error: they may go on for months. */
	if (snap->wanted || !snap->failed || dumper->err != dumper->last_err)
		log__error("%s", dumper->last_error);
	dumper->last_err = dumper->err;

	snap->writing = false;
	snap->wanted = false;
	snap->failed = true;
	dumper->nr_errors++;
	dumper->backoff = clamp(2 * dumper->backoff, (u64)MIN_BACKOFF, (u64)MAX_BACKOFF);
	dumper->retry_at = clock__ns(CLOCK_MONOTONIC) + dumper->backoff;
	notify(dumper, snap->id, NULL, dumper->last_error, NULL);
}

static void on_finished(struct watch *watch, u32 events __maybe_unused)
{
	struct dumper *dumper = container_of(watch, struct dumper, finished);
	struct snapshot *snap = dumper->snap;
	eventfd_t count;

	if (eventfd_read(watch->fd, &count))
		return;
	dumper->snap = NULL;
	dumper->nr_rotated += dumper->result.nr_rotated;
	if (dumper->is_trimming) {
		dumper->is_trimming = false;
		strbuf_release(&dumper->spared);
		return;
	}
	jit_follower__take_back(dumper->jit);
	if (dumper->err)
		failed(dumper, snap);
	else
		succeeded(dumper, snap);
}

int dumper__init(struct dumper *dumper, struct snapshot_queue *queue, struct binary_holder *holder,
		 struct dump_config *config, struct loop *loop)
{
	*dumper = (struct dumper){
		.finished = { .fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), .ready = on_finished },
		.queue = queue, .holder = holder, .config = config, .spared = STRBUF_INIT,
	};
	INIT_LIST_HEAD(&dumper->requests);
	sem_init(&dumper->pause.resumed, 0, 0);
	config->pause = &dumper->pause;
	if (dumper->finished.fd < 0)
		return -errno;
	return loop__add(loop, &dumper->finished, EPOLLIN);
}

void dumper__exit(struct dumper *dumper)
{
	if (!dumper->queue)
		return;
	close(dumper->finished.fd);
	strbuf_release(&dumper->spared);
}

void dumper__want_all(struct dumper *dumper)
{
	struct snapshot *snap;

	snapshot_queue__for_each(dumper->queue, snap)
		snap->wanted = true;
}

int dumper__request(struct dumper *dumper, struct dump_request *request, const u64 *ids,
		    unsigned int nr_ids)
{
	struct snapshot *snap;

	request->nr_ids = 0;
	request->ids = calloc(dumper->queue->length, sizeof(*ids));
	if (!request->ids)
		return -ENOMEM;

	snapshot_queue__for_each(dumper->queue, snap) {
		bool named = !nr_ids;

		for (unsigned int i = 0; i < nr_ids; i++)
			named |= ids[i] == snap->id;
		if (named) {
			snap->wanted = true;
			request->ids[request->nr_ids++] = snap->id;
		}
	}
	list_add_tail(&request->node, &dumper->requests);
	return 0;
}

void dumper__finish(struct dumper *dumper)
{
	__atomic_store_n(&dumper->final, true, __ATOMIC_SEQ_CST);
	dumper__want_all(dumper);
}

bool dumper__progress(const struct dumper *dumper, char *buf, size_t size)
{
	unsigned int waiting = 0;
	struct snapshot *snap;

	if (!dumper__writing(dumper) || clock__ns(CLOCK_MONOTONIC) - dumper->started < LONG_DUMP)
		return false;
	snapshot_queue__for_each(dumper->queue, snap)
		waiting += snap->wanted && !snap->writing;
	scnprintf(buf, size, "writing snapshot %" PRIu64 ": %u%%, %u more to go", dumper->snap->id,
		  __atomic_load_n(&dumper->result.percent, __ATOMIC_RELAXED), waiting);
	return true;
}
