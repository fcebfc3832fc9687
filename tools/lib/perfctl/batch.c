// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * The calls that mark batches and regions. Any thread may make them, and each gets its own
 * state and counters at its first batch.
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include "regions.h"
#include "speed-probe.h"

#define NR_EMPTY_BATCHES 101

struct thread {
	LIST_ENTRY(thread)	node;
	uint32_t			tid;
	/* The negative errno with which its events failed to open, or 0. */
	int				err;
	/* Why the current batch is not measured. It was counted as lost when it began. */
	int				refusal;
	bool				in_batch;
	uint32_t			label_len;
	char				label[PERFCTL_LABEL_MAX];
	/* Made at the thread's first region. It holds the open batch's only if @has_regions. */
	struct perfctl_regions		*regions;
	bool				has_regions;
	struct perfctl_speed_probe	probe;
	struct perfctl_counters		counters;
	/* The reading at the batch's start, then room for its end's. Each ends with the time. */
	uint64_t			words[];
};

/* Set before main(). */
const struct perfctl_calls *perfctl_attached;
const struct perfctl_calls_2 *perfctl_attached_2;
static struct perfctl_shm perf;
static pthread_key_t thread_key;

/* All threads' states, for a forked child to close. Batches take no lock. */
static LIST_HEAD(, thread) threads;
static pthread_mutex_t threads_lock = PTHREAD_MUTEX_INITIALIZER;

/* The count is in shared memory, as a process that is killed cannot tell what it left open. */
static void set_in_batch(struct thread *thread, bool in_batch)
{
	thread->in_batch = in_batch;
	__atomic_add_fetch(&perf.shared->shards[thread->tid % PERFCTL_NR_SHARDS].nr_open,
			   in_batch ? 1 : -1, __ATOMIC_RELAXED);
}

static size_t reading_size(void)
{
	return (perf.nr_words + 1) * sizeof(uint64_t);
}

static uint64_t *end_reading(struct thread *thread)
{
	return thread->words + perf.nr_words + 1;
}

static void start_batch(struct thread *thread)
{
	set_in_batch(thread, true);
	perfctl_counters__take(&thread->counters, &perf, thread->words);
}

/* Sets *@slow if it has done more than to fill a slot: a system call, or perhaps a fault. */
static int write_batch(struct thread *thread, enum perfctl_row_kind kind, uint64_t items,
		       bool *slow)
{
	const uint64_t *after = end_reading(thread);
	struct perfctl_row *row = perfctl_shm__reserve(&perf, slow);
	char *label;

	if (!row) {
		if (kind != PERFCTL_ROW_EMPTY)
			perfctl_shm__count_loss(&perf, PERFCTL_LOST_FULL);
		return -ENOBUFS;
	}
	row->kind = kind;
	row->tid = thread->tid;
	row->label_len = thread->label_len;
	row->start = thread->words[perf.nr_words];
	row->duration = after[perf.nr_words] - thread->words[perf.nr_words];
	row->items = items;
	row->probe_ns = thread->probe.ns;
	perfctl_shm__subtract(&perf, row->words, thread->words, after);
	label = (char *)(row->words + perf.nr_words);
	memcpy(label, thread->label, thread->label_len);
	perfctl_shm__commit(row);
	if (*slow)
		perfctl_wake_reader(perf.shared);
	*slow |= perfctl_shm__note_written(&perf, row, label + thread->label_len);
	return 0;
}

/*
 * Hands perf the batch, whose end has been read. Sets *@slow if that was too much work for
 * the reading to start another batch.
 */
static int hand_over(struct thread *thread, enum perfctl_row_kind kind, uint64_t items, bool *slow)
{
	uint64_t *after = end_reading(thread), probed_at = thread->probe.measured_at;
	int err;

	if (perf.shared->probe_wanted)
		perfctl_speed_probe__update(&thread->probe, after[perf.nr_words]);
	if (thread->has_regions)
		perfctl_regions__close(thread->regions, after);
	err = write_batch(thread, kind, items, slow);
	if (thread->has_regions)
		perfctl_regions__write(thread->regions, thread->tid, thread->words, after, !err);
	*slow |= thread->has_regions || probed_at != thread->probe.measured_at;
	thread->has_regions = false;
	return err;
}

static int finish_batch(struct thread *thread, enum perfctl_row_kind kind, uint64_t items)
{
	bool slow;

	perfctl_counters__take(&thread->counters, &perf, end_reading(thread));
	set_in_batch(thread, false);
	return hand_over(thread, kind, items, &slow);
}

static void abandon_batch(struct thread *thread)
{
	if (thread->in_batch)
		finish_batch(thread, PERFCTL_ROW_INCOMPLETE, 0);
}

static void warm_up(struct thread *thread)
{
	/* Touch our own pages, or the first batch would count their faults. */
	start_batch(thread);
	perfctl_counters__take(&thread->counters, &perf, end_reading(thread));
	set_in_batch(thread, false);

	if (!__atomic_exchange_n(&perf.shared->calibration_wanted, 0, __ATOMIC_RELAXED))
		return;
	for (int i = 0; i < NR_EMPTY_BATCHES; i++) {
		start_batch(thread);
		finish_batch(thread, PERFCTL_ROW_EMPTY, 0);
	}
}

static void lock_threads(void)
{
	pthread_mutex_lock(&threads_lock);
}

static void unlock_threads(void)
{
	pthread_mutex_unlock(&threads_lock);
}

static __attribute__((noinline)) struct thread *thread__new(void)
{
	struct thread *thread = calloc(1, sizeof(*thread) + 2 * reading_size());
	int cancel_state;

	if (!thread || pthread_setspecific(thread_key, thread)) {
		free(thread);
		__atomic_store_n(&perf.shared->open_errno, ENOMEM, __ATOMIC_RELAXED);
		return NULL;
	}
	thread->tid = syscall(SYS_gettid);
	lock_threads();
	LIST_INSERT_HEAD(&threads, thread, node);
	unlock_threads();

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	thread->err = perf.nr_slots ? perfctl_counters__open(&thread->counters, &perf) :
				      -EOPNOTSUPP;
	pthread_setcancelstate(cancel_state, NULL);
	if (thread->err)
		__atomic_store_n(&perf.shared->open_errno, -thread->err, __ATOMIC_RELAXED);
	else
		warm_up(thread);
	return thread;
}

static void thread__delete(void *arg)
{
	struct thread *thread = arg;

	abandon_batch(thread);
	lock_threads();
	LIST_REMOVE(thread, node);
	unlock_threads();
	perfctl_counters__close(&thread->counters, true);
	free(thread->regions);
	free(thread);
}

/* The child's descriptors count the parent's threads. It opens its own when it needs them. */
static void forget_threads(void)
{
	struct thread *thread = LIST_FIRST(&threads), *next;

	for (; thread; thread = next) {
		next = LIST_NEXT(thread, node);
		perfctl_counters__close(&thread->counters, false);
		free(thread->regions);
		free(thread);
	}
	LIST_INIT(&threads);
	perfctl_shm__forget_written();
	pthread_setspecific(thread_key, NULL);
	unlock_threads();
}

/* Runs at exit, or when a plugin with its own copy of the library is unloaded. */
static __attribute__((destructor(101))) void detach(void)
{
	struct thread *thread;

	if (!perf.shared)
		return;
	thread = pthread_getspecific(thread_key);
	if (thread)
		abandon_batch(thread);
	__atomic_store_n(&perfctl_attached, NULL, __ATOMIC_SEQ_CST);
	__atomic_store_n(&perfctl_attached_2, NULL, __ATOMIC_SEQ_CST);
	pthread_key_delete(thread_key);
}

static int begin(const char *label)
{
	struct thread *thread = pthread_getspecific(thread_key) ?: thread__new();
	size_t len = label ? strnlen(label, PERFCTL_LABEL_MAX + 1) : 0;

	if (!thread) {
		perfctl_shm__count_loss(&perf, PERFCTL_LOST_NO_EVENTS);
		return -ENOMEM;
	}
	abandon_batch(thread);
	thread->refusal = thread->err ?: len > PERFCTL_LABEL_MAX ? -ENAMETOOLONG : 0;
	if (thread->refusal) {
		perfctl_shm__count_loss(&perf, thread->err ? PERFCTL_LOST_NO_EVENTS :
							PERFCTL_LOST_LABEL);
		return thread->refusal;
	}
	memcpy(thread->label, label ?: "", len);
	thread->label_len = len;
	start_batch(thread);
	return 0;
}

static int end(uint64_t items)
{
	struct thread *thread = pthread_getspecific(thread_key);
	int refusal;

	if (thread && thread->in_batch)
		return finish_batch(thread, PERFCTL_ROW_COMPLETE, items);
	if (!thread || !thread->refusal) {
		perfctl_shm__count_loss(&perf, PERFCTL_LOST_NO_BEGIN);
		return -EINVAL;
	}
	refusal = thread->refusal;
	thread->refusal = 0;
	return refusal;
}

static int next(uint64_t items, const char *label)
{
	struct thread *thread = pthread_getspecific(thread_key);
	size_t len = label ? strnlen(label, PERFCTL_LABEL_MAX + 1) : 0;
	bool slow;
	int err;

	if (!thread || !thread->in_batch || len > PERFCTL_LABEL_MAX) {
		err = end(items);
		return begin(label) ?: err;
	}
	perfctl_counters__take(&thread->counters, &perf, end_reading(thread));
	err = hand_over(thread, PERFCTL_ROW_COMPLETE, items, &slow);
	memcpy(thread->label, label ?: "", len);
	thread->label_len = len;
	if (slow)
		perfctl_counters__take(&thread->counters, &perf, thread->words);
	else
		memcpy(thread->words, end_reading(thread), reading_size());
	return err;
}

static int stray_mark(void)
{
	perfctl_shm__count_loss(&perf, PERFCTL_LOST_REGION_STRAY);
	return -EINVAL;
}

static int region_begin(const char *name)
{
	struct thread *thread = pthread_getspecific(thread_key);

	if (!thread || !thread->in_batch)
		return stray_mark();
	if (!thread->regions)
		thread->regions = perfctl_regions__new(&perf, &thread->counters, thread->words,
						       end_reading(thread));
	else if (!thread->has_regions)
		perfctl_regions__reset(thread->regions, thread->words);
	if (!thread->regions) {
		perfctl_shm__count_loss(&perf, PERFCTL_LOST_REGION_LIMIT);
		return -ENOMEM;
	}
	thread->has_regions = true;
	return perfctl_regions__enter(thread->regions, name);
}

static int region_end(void)
{
	struct thread *thread = pthread_getspecific(thread_key);

	return thread && thread->has_regions ? perfctl_regions__leave(thread->regions) :
					       stray_mark();
}

static bool is_closed(void)
{
	return __atomic_load_n(&perf.shared->closed, __ATOMIC_RELAXED) ||
	       (__atomic_load_n(&perf.shared->reader, __ATOMIC_RELAXED) & FUTEX_OWNER_DIED);
}

static int call_begin(const char *label)
{
	int saved_errno = errno, err = is_closed() ? 0 : begin(label);

	errno = saved_errno;
	return err;
}

static int call_end(uint64_t items)
{
	int saved_errno = errno, err = is_closed() ? 0 : end(items);

	errno = saved_errno;
	return err;
}

static int call_next(uint64_t items, const char *label)
{
	int saved_errno = errno, err = is_closed() ? 0 : next(items, label);

	errno = saved_errno;
	return err;
}

static int call_region_begin(const char *name)
{
	int saved_errno = errno, err = !perf.regions_wanted || is_closed() ? 0 : region_begin(name);

	errno = saved_errno;
	return err;
}

static int call_region_end(void)
{
	int saved_errno = errno, err = !perf.regions_wanted || is_closed() ? 0 : region_end();

	errno = saved_errno;
	return err;
}

/* Runs early, as a daemon may clear its environment, close its files and change its user. */
static __attribute__((constructor(101))) void attach(void)
{
	static const struct perfctl_calls calls = { call_begin, call_end };
	static const struct perfctl_calls_2 calls_2 = {
		call_next, call_region_begin, call_region_end,
	};
	int saved_errno = errno;
	struct perfctl_shm shm = {};

	if (perfctl_shm__attach(&shm) && !pthread_key_create(&thread_key, thread__delete) &&
	    !pthread_atfork(lock_threads, unlock_threads, forget_threads)) {
		perf = shm;
		perfctl_attached = &calls;
		perfctl_attached_2 = &calls_2;
	}
	errno = saved_errno;
}

/* For callers from other languages. The parentheses keep the header's macros out. */
int (perfctl_batch_begin)(const char *label)
{
	return perfctl_inline_begin(label);
}

int (perfctl_batch_end)(uint64_t items)
{
	return perfctl_inline_end(items);
}

int (perfctl_batch_next)(uint64_t items, const char *label)
{
	return perfctl_inline_next(items, label);
}

int (perfctl_region_begin)(const char *name)
{
	return perfctl_inline_region_begin(name);
}

int (perfctl_region_end)(void)
{
	return perfctl_inline_region_end();
}
