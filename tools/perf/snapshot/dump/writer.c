// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>
#include "common/clock.h"
#include "snapshot/binaries/binary-holder.h"
#include "common/log.h"
#include "common/text.h"
#include "snapshot/dump/priority.h"
#include "snapshot/history/queue.h"
#include "common/staged-file.h"
#include "common/spawn.h"
#include "snapshot/dump/writer.h"
#include "util/debug.h"

#define MIN_BACKOFF	(1ULL * NSEC_PER_SEC)
#define MAX_BACKOFF	(60ULL * NSEC_PER_SEC)
#define LONG_DUMP	(200ULL * NSEC_PER_MSEC)

/* A new thread for each dump, since only root can undo a lowered priority. */
static void *dump_thread(void *arg)
{
	struct writer *writer = arg;
	pid_t tid = gettid();
	int finished_fd = writer->finished.fd;

	/* First: once it is lowered, it may not run again until it is hurried. */
	__atomic_store_n(&writer->tid, tid, __ATOMIC_SEQ_CST);
	if (!__atomic_load_n(&writer->final, __ATOMIC_SEQ_CST))
		priority__lower(tid);
	prctl(PR_SET_NAME, "perf-dump");

	writer->err = snapshot__dump(writer->snap, writer->setup, &writer->result);

	__atomic_store_n(&writer->tid, 0, __ATOMIC_RELEASE);
	eventfd_write(finished_fd, 1);
	return NULL;
}

static void start(struct writer *writer, struct snapshot *snap)
{
	pthread_t thread;
	int err;

	keeper__submit(writer->setup->keeper);
	snap->writing = true;
	writer->snap = snap;
	writer->started = clock__ns(CLOCK_MONOTONIC);
	memset(&writer->result, 0, sizeof(writer->result));

	err = spawn_thread(&thread, dump_thread, writer);
	if (err) {
		writer->err = err;
		eventfd_write(writer->finished.fd, 1);
	} else {
		/* Joining could mean waiting for a starved thread. */
		pthread_detach(thread);
	}
}

/* There is one dump at a time, so whoever waits for any waits for this one. */
static bool is_urgent(const struct writer *writer)
{
	struct snapshot *snap;

	queue__for_each(writer->queue, snap) {
		if (snap->wanted)
			return true;
	}
	return queue__is_pressed(writer->queue);
}

static struct snapshot *first_complete(struct snapshot_queue *queue, bool only_wanted)
{
	struct snapshot *snap;

	queue__for_each(queue, snap) {
		if (!snap->view.open && (snap->wanted || !only_wanted))
			return snap;
	}
	return NULL;
}

/* Again and again: the thread may have seen no need to hurry, and lower itself only now. */
static void hurry(struct writer *writer)
{
	pid_t tid = __atomic_load_n(&writer->tid, __ATOMIC_SEQ_CST);

	if (tid)
		priority__restore(tid);
}

/* Starts the next dump, if one is due. Pauses or resumes the one under way. */
void writer__advance(struct writer *writer)
{
	struct snapshot *snap;

	gate__set(&writer->gate,
		  writer->snap && writer->can_wait && !writer->quiet && !is_urgent(writer));
	if (writer->final)
		hurry(writer);
	if (writer->snap)
		return;

	snap = first_complete(writer->queue, true);
	writer->can_wait = false;
	if (!snap && !writer->final && clock__ns(CLOCK_MONOTONIC) >= writer->retry_at) {
		snap = queue__overflow(writer->queue);
		writer->can_wait = !snap && writer->quiet;
	}
	if (writer->can_wait)
		snap = first_complete(writer->queue, false);
	if (snap)
		start(writer, snap);
}

void writer__forget(struct dump_request *request)
{
	if (!request->ids)
		return;
	list_del(&request->node);
	free(request->ids);
	request->ids = NULL;
}

static void notify(struct writer *writer, u64 id, const char *path, const char *error,
		   const char *warning)
{
	struct dump_request *request, *next;

	list_for_each_entry_safe(request, next, &writer->requests, node) {
		unsigned int left = 0;

		for (unsigned int i = 0; i < request->nr_ids; i++) {
			if (request->ids[i] != id)
				request->ids[left++] = request->ids[i];
		}
		if (left == request->nr_ids)
			continue;
		request->nr_ids = left;
		request->result(request, path, error, warning);
		if (!left) {
			writer__forget(request);
			request->done(request);
		}
	}
}

static void succeeded(struct writer *writer, struct snapshot *snap)
{
	const struct dump_result *result = &writer->result;
	char warning[512];
	u64 id = snap->id;

	writer->nr_written++;
	writer->nr_rotated += result->nr_rotated;
	writer->nr_unsaved += result->nr_unsaved;
	writer->backoff = 0;
	writer->retry_at = 0;
	queue__remove(writer->queue, snap);

	log__info("Dump %s", result->path);
	if (result->nr_unsaved) {
		scnprintf(warning, sizeof(warning),
			  "snapshot %" PRIu64 " may lack symbols: %u not cached, such as %s",
			  id, result->nr_unsaved, result->why_unsaved);
		text__tame(warning);
		log__info("%s", warning);
	}
	notify(writer, id, result->path, NULL, result->nr_unsaved ? warning : NULL);
}

static void failed(struct writer *writer, struct snapshot *snap)
{
	char buf[STRERR_BUFSIZE];

	scnprintf(writer->last_error, sizeof(writer->last_error),
		  "cannot write snapshot %" PRIu64 " to %.256s: %s%s; %s", snap->id,
		  writer->setup->dir, str_error_r(-writer->err, buf, sizeof(buf)),
		  writer->err == -ENOSPC ? ", as dumps leave a reserve of " DISK_RESERVE_TEXT : "",
		  writer->final ? "it is lost, as the recorder is exiting" :
				  "it stays queued, so mend that and dump again");
	/* The retries may go on for months. */
	if (snap->wanted || !snap->failed || writer->err != writer->last_err)
		log__error("%s", writer->last_error);
	writer->last_err = writer->err;

	snap->writing = false;
	snap->wanted = false;
	snap->failed = true;
	writer->nr_errors++;
	writer->backoff = clamp(2 * writer->backoff, (u64)MIN_BACKOFF, (u64)MAX_BACKOFF);
	writer->retry_at = clock__ns(CLOCK_MONOTONIC) + writer->backoff;
	notify(writer, snap->id, NULL, writer->last_error, NULL);
}

static void on_finished(struct watch *watch, u32 events __maybe_unused)
{
	struct writer *writer = container_of(watch, struct writer, finished);
	struct snapshot *snap = writer->snap;
	eventfd_t count;

	if (eventfd_read(watch->fd, &count))
		return;
	writer->snap = NULL;
	if (writer->err)
		failed(writer, snap);
	else
		succeeded(writer, snap);
}

int writer__init(struct writer *writer, struct snapshot_queue *queue,
		 const struct dump_setup *setup, struct loop *loop)
{
	*writer = (struct writer){
		.finished = { .fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), .ready = on_finished },
		.queue = queue,
		.setup = setup,
	};
	INIT_LIST_HEAD(&writer->requests);
	gate__init(&writer->gate);
	if (writer->finished.fd < 0)
		return -errno;
	return loop__add(loop, &writer->finished, EPOLLIN);
}

/* No dump may be under way. */
void writer__exit(struct writer *writer)
{
	if (writer->queue)
		close(writer->finished.fd);
}

void writer__want_all(struct writer *writer)
{
	struct snapshot *snap;

	queue__for_each(writer->queue, snap)
		snap->wanted = true;
}

/* Asks for @ids, which must be queued, or for all if there are none. The queue is not empty. */
int writer__request(struct writer *writer, struct dump_request *request, const u64 *ids,
		    unsigned int nr_ids)
{
	struct snapshot *snap;

	request->nr_ids = 0;
	request->ids = calloc(writer->queue->length, sizeof(*ids));
	if (!request->ids)
		return -ENOMEM;

	queue__for_each(writer->queue, snap) {
		bool named = !nr_ids;

		for (unsigned int i = 0; i < nr_ids; i++)
			named |= ids[i] == snap->id;
		if (named) {
			snap->wanted = true;
			request->ids[request->nr_ids++] = snap->id;
		}
	}
	list_add_tail(&request->node, &writer->requests);
	return 0;
}

/* Whoever stops the recorder is waiting, and may not wait for long. */
void writer__finish(struct writer *writer)
{
	__atomic_store_n(&writer->final, true, __ATOMIC_SEQ_CST);
	writer__want_all(writer);
}

/* False unless dumping has gone on for long enough to be worth a word. */
bool writer__progress(const struct writer *writer, char *buf, size_t size)
{
	unsigned int waiting = 0;
	struct snapshot *snap;

	if (!writer->snap || writer->gate.closed ||
	    clock__ns(CLOCK_MONOTONIC) - writer->started < LONG_DUMP)
		return false;
	queue__for_each(writer->queue, snap)
		waiting += snap->wanted && !snap->writing;
	scnprintf(buf, size, "writing snapshot %" PRIu64 ": %u%%, %u more to go", writer->snap->id,
		  __atomic_load_n(&writer->result.percent, __ATOMIC_RELAXED), waiting);
	return true;
}
