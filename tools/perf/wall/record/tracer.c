// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include "common/spawn.h"
#include "util/debug.h"
#include "util/evsel.h"
#include "util/intlist.h"
#include "util/record.h"
#include "wall/record/roll-call.h"
#include "wall/record/tracer.h"

/* The rings are read this often, and whenever one is a quarter full. */
#define TICK_MS		100
#define CHECK_INTERVAL	(1ULL * NSEC_PER_SEC)
#define QUIT_PATIENCE	(2ULL * NSEC_PER_SEC)
/* Descendants may fork as fast as they are found. */
#define MAX_ENROLMENTS	4

static void set_on(struct tracer *tracer, bool on)
{
	tracer->program.bpf->bss->is_on = on;
	cpu_rings__set_clocks(&tracer->rings, on);
}

static void resume(struct tracer *tracer)
{
	u64 now = merge__run(&tracer->merge);

	tracer->merge.resumed_at = now;
	for (int cpu = 0; cpu < tracer->program.nr_cpus; cpu++)
		tracer->merge.cursors[cpu].time = now;
	set_on(tracer, true);
	output__resume(&tracer->output, now);
	roll_call(&tracer->merge, ROLL_CALL__NAMES);
}

static void pause_recording(struct tracer *tracer)
{
	struct sched_event pause = { .type = SCHED_EVENT__PAUSE };
	__u64 *nr_left_out = &tracer->program.bpf->bss->nr_left_out;

	roll_call(&tracer->merge, ROLL_CALL__STACKS);
	pause.time = merge__run(&tracer->merge);
	set_on(tracer, false);
	merge__add_last_losses(&tracer->merge, pause.time);
	output__event(&tracer->output, &pause, 0, 0);
	if (*nr_left_out)
		pr_err("The target had over %u threads at once, and the others were not recorded.\n",
		       bpf_map__max_entries(tracer->program.bpf->maps.threads));
	*nr_left_out = 0;
}

static void read_rings(struct tracer *tracer)
{
	u64 now;

	tracer->output.offset = tracer->clock == CLOCK_MONOTONIC ? 0 :
				clock__ns(tracer->clock) - program__now(&tracer->program);
	now = merge__run(&tracer->merge);
	cpu_rings__shake_clocks(&tracer->rings);
	processes__sweep(&tracer->processes, now);
	program__adjust(&tracer->program, now);
	if (now < tracer->next_check)
		return;
	tracer->next_check = now + CHECK_INTERVAL;
	tracer->processes.epoch += cpu_rings__reopen(&tracer->rings);
}

/* Returns whether to go on. */
static bool do_round(struct tracer *tracer, const struct tracer_wishes *wishes)
{
	bool ends = wishes->quits ||
		    (tracer->ends_with_target && !tracer->program.bpf->bss->nr_threads);
	bool is_on = tracer->output.has_packet, should_be_on = wishes->is_on && !ends;

	/* The kernel's rings then fill up, and count what they drop. */
	if (wishes->number == tracer->nr_met && !ends && output__is_backed_up(&tracer->output))
		return true;
	read_rings(tracer);
	if (program__cgroup_has_changed(&tracer->program) && is_on)
		roll_call(&tracer->merge, ROLL_CALL__NAMES);
	if (should_be_on && !is_on)
		resume(tracer);
	else if (is_on && !should_be_on)
		pause_recording(tracer);
	else if (is_on && wishes->wants_roll_call)
		roll_call(&tracer->merge, ROLL_CALL__STACKS);
	output__flush(&tracer->output, merge__run(&tracer->merge));
	return !ends;
}

static void report_met(struct tracer *tracer, u64 number)
{
	pthread_mutex_lock(&tracer->lock);
	tracer->nr_met = number;
	pthread_cond_broadcast(&tracer->changed);
	pthread_mutex_unlock(&tracer->lock);
}

/* Waits for the main thread, a ring or the tick. */
static struct tracer_wishes await_round(struct tracer *tracer)
{
	struct tracer_wishes wishes;
	struct epoll_event ready[64];
	eventfd_t count;

	epoll_wait(tracer->rings.epoll_fd, ready, ARRAY_SIZE(ready), TICK_MS);
	eventfd_read(tracer->wake_fd, &count);
	pthread_mutex_lock(&tracer->lock);
	wishes = tracer->wishes;
	tracer->wishes.wants_roll_call = false;
	pthread_mutex_unlock(&tracer->lock);
	return wishes;
}

static void *run(void *arg)
{
	struct tracer *tracer = arg;

	/* Or it could not enter a container's mount namespace to read a build id. */
	unshare(CLONE_FS);
	raise_priority();
	pthread_setname_np(pthread_self(), "perf-wall");
	for (;;) {
		struct tracer_wishes wishes = await_round(tracer);

		if (!do_round(tracer, &wishes))
			break;
		report_met(tracer, wishes.number);
	}
	report_met(tracer, NEVER);
	eventfd_write(tracer->output.ready_fd, 1);
	return NULL;
}

/* With the lock held. */
static bool await_wishes(struct tracer *tracer, u64 patience)
{
	struct timespec deadline = timespec__from_ns(clock__ns(CLOCK_MONOTONIC) + patience);

	while (tracer->nr_met < tracer->wishes.number &&
	       !pthread_cond_timedwait(&tracer->changed, &tracer->lock, &deadline))
		;
	return tracer->nr_met >= tracer->wishes.number;
}

bool tracer__ask(struct tracer *tracer, enum tracer_request request, u64 patience)
{
	struct tracer_wishes *wishes = &tracer->wishes;
	bool is_met;

	if (!tracer->is_started)
		return true;
	pthread_mutex_lock(&tracer->lock);
	if (request == TRACER__RESUME || request == TRACER__PAUSE)
		wishes->is_on = request == TRACER__RESUME;
	wishes->wants_roll_call |= request == TRACER__CATCH_UP;
	wishes->quits |= request == TRACER__QUIT;
	wishes->number++;
	eventfd_write(tracer->wake_fd, 1);
	is_met = await_wishes(tracer, patience);
	pthread_mutex_unlock(&tracer->lock);
	return is_met;
}

bool tracer__has_ended(struct tracer *tracer)
{
	bool has_ended;

	pthread_mutex_lock(&tracer->lock);
	has_ended = tracer->nr_met == NEVER;
	pthread_mutex_unlock(&tracer->lock);
	return has_ended;
}

int tracer__init(struct tracer *tracer, const struct program_config *config)
{
	pthread_condattr_t monotonic;

	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&tracer->changed, &monotonic);
	mutex__init_inheriting(&tracer->lock);
	output__init(&tracer->output);
	tracer->wake_fd = -1;
	return program__init(&tracer->program, config);
}

static int name_tasks(struct program *program, const struct wall_target *target)
{
	struct int_node *node;
	int err = 0;

	intlist__for_each_entry(node, target->ids)
		err = err ?: program__name(program, target->are_threads ? SCHED_NAMED_TID(node->i) :
						    SCHED_NAMED_PID(node->i), false);
	return err;
}

/* From then on the kernel follows their forks, and their ids may be reused. */
static int enrol(struct tracer *tracer, pid_t workload)
{
	struct wall_target *target = tracer->program.config.target;
	int nr = 0, err = 0;

	if (!target->ids && !target->takes_all && !*target->cgroup)
		err = program__name(&tracer->program, SCHED_NAMED_PID(workload), true);
	do {
		if (target->ids)
			err = name_tasks(&tracer->program, target);
		err = err ?: roll_call(&tracer->merge, ROLL_CALL__ENROL);
	} while (!err && ++nr < MAX_ENROLMENTS && wall_target__add_descendants(target));
	tracer->program.bpf->bss->takes_named = false;
	tracer->ends_with_target = target->ids;
	return err;
}

int tracer__start(struct tracer *tracer, const struct record_opts *opts, pid_t workload)
{
	const struct evsel *clock = tracer->output.stacks[SCHED_STACK__RUNNING];
	struct epoll_event wanted = { .events = EPOLLIN };
	int err;

	tracer->clock = opts->clockid;
	tracer->merge = (struct merge){
		.program = &tracer->program, .rings = &tracer->rings,
		.processes = &tracer->processes, .output = &tracer->output,
	};
	merge__init(&tracer->merge);
	processes__init(&tracer->processes, &tracer->output);
	tracer->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	tracer->output.ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (tracer->wake_fd < 0 || tracer->output.ready_fd < 0)
		return -errno;
	err = cpu_rings__open(&tracer->rings, &tracer->program, &clock->core.attr, opts->build_id);
	if (!err && epoll_ctl(tracer->rings.epoll_fd, EPOLL_CTL_ADD, tracer->wake_fd, &wanted))
		err = -errno;
	err = err ?: enrol(tracer, workload) ?: spawn_thread(&tracer->thread, run, tracer);
	tracer->is_started = !err;
	return err;
}

size_t tracer__memory(const struct tracer *tracer)
{
	const size_t *sizes = tracer->rings.sizes;

	return tracer->program.nr_cpus *
	       (tracer->program.config.ring_size + sizes[RING__STACKS] + sizes[RING__TASKS]);
}

bool tracer__exit(struct tracer *tracer)
{
	if (!tracer__ask(tracer, TRACER__QUIT, QUIT_PATIENCE))
		return false;
	if (tracer->is_started)
		pthread_join(tracer->thread, NULL);
	merge__exit(&tracer->merge);
	processes__exit(&tracer->processes);
	cpu_rings__close(&tracer->rings);
	program__exit(&tracer->program);
	output__exit(&tracer->output);
	close(tracer->wake_fd);
	return true;
}
