// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <internal/lib.h>
#include <internal/xyarray.h>
#include <linux/zalloc.h>
#include <poll.h>
#include <sched.h>
#include "common/compat.h"
#include "common/log.h"
#include "common/spawn.h"
#include "common/toggle-watch.h"
#include "sched/cpu-event.h"
#include "util/callchain.h"
#include "util/cpumap.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/parse-events.h"
#include "util/record.h"
#include "wall/alloc.h"
#include "wall/format.h"
#include "wall/record/source.h"
#include "wall/record/tracer.h"

/* Each CPU's ring of events; that of stacks is twice as large. Then the most for all CPUs. */
#define EVENT_RING		(8UL << 20)
#define EVENT_RING_IN_MEMORY	(1UL << 20)
#define ALL_EVENT_RINGS		(64UL << 20)
#define LEAST_RING		(64UL << 10)
/* The tracer reads /proc, where a process that hangs in a page fault can hold it up. */
#define PATIENCE		(10ULL * NSEC_PER_SEC)
#define PATIENCE_IN_MEMORY	(500ULL * NSEC_PER_MSEC)

struct wall_source {
	struct record_source	records;
	struct wall_host	host;
	/* As the user gave it. */
	struct target		asked;
	char			own_tid[16];
	struct toggle_watch	toggles;
	struct tracer		tracer;
};

#define source_of(pointer) container_of(pointer, struct wall_source, records)

static void ask(struct wall_source *source, enum tracer_request request)
{
	bool in_memory = source->host.switch_in->in_memory;

	if (!tracer__ask(&source->tracer, request, in_memory ? PATIENCE_IN_MEMORY : PATIENCE))
		log__error("--wall is held up, so the file lacks the latest events");
}

static void follow_toggle(void *arg)
{
	ask(arg, wall_opts.clock->disabled ? TRACER__PAUSE : TRACER__RESUME);
}

/*
 * While any task has a perf event, the kernel does more at every switch of every task. An event of
 * a CPU has no such cost, so one of those takes the place of each.
 */
static int detach_stand_in(struct evsel *evsel, int cpu)
{
	const struct perf_event_attr *asked = &evsel->core.attr;
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
		.read_format = asked->read_format, .disabled = 1,
	};
	struct xyarray *fds = evsel->core.fd;

	for (size_t i = 0; i < fds->max_x; i++) {
		int fd = sched__open_event(&attr, -1, cpu);

		if (fd < 0)
			return fd;
		dup3(fd, *(int *)xyarray__entry(fds, i, 0), O_CLOEXEC);
		close(fd);
	}
	return 0;
}

/* They are open, so from here on their attributes only tell readers what the samples are. */
static void dress_stand_ins(struct wall_source *source)
{
	struct record_opts *opts = source->host.opts;
	struct output *output = &source->tracer.output;
	struct perf_event_attr *clock = &wall_opts.clock->core.attr;

	for (int kind = 0; kind < SCHED_NR_STACK_KINDS; kind++) {
		evsel__set_sample_bit(output->stacks[kind], CALLCHAIN);
		evsel__set_sample_bit(output->stacks[kind], PERIOD);
		output->stacks[kind]->core.attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	}
	evsel__set_sample_bit(output->schedule, RAW);
	clock->config = PERF_COUNT_SW_CPU_CLOCK;
	clock->freq = opts->freq != 0;
	clock->sample_period = opts->freq ?: opts->default_interval;
}

static int open_source(struct record_source *records)
{
	struct wall_source *source = source_of(records);
	struct evlist *evlist = source->host.evlist;
	struct tracer *tracer = &source->tracer;
	int cpu = sched_getcpu(), err = 0;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel)
		err = err ?: detach_stand_in(evsel, cpu);
	dress_stand_ins(source);
	err = err ?: tracer__start(tracer, source->host.opts, evlist__workload_pid(evlist));
	if (!err && perf_evlist__add_pollfd(evlist__core(evlist), tracer->output.ready_fd, NULL,
					    POLLIN, fdarray_flag__nonfilterable |
					    fdarray_flag__non_perf_event) < 0)
		err = -ENOMEM;
	if (err) {
		pr_err("--wall cannot open its events: %s%s\n", strerror(-err),
		       err == -EMFILE ? "; raise ulimit -n" :
		       err == -EPERM ? "; raise ulimit -l, or lower -m" : "");
		return err;
	}
	/* The workload has been forked, and does not inherit this. */
	if (!source->host.switch_in->in_memory)
		raise_priority();
	records->nr_rings = 1;
	records->memory = tracer__memory(tracer);
	toggle_watch__start(&source->toggles, evlist, follow_toggle, source);
	return 0;
}

static void drain(struct record_source *records, bool last, record_source_fn *take, void *ctx)
{
	struct wall_source *source = source_of(records);

	if (last && !source->host.switch_in->in_memory)
		ask(source, TRACER__PAUSE);
	output__drain(&source->tracer.output, take, ctx);
	if (tracer__has_ended(&source->tracer))
		*source->host.done = 1;
}

static void catch_up(struct record_source *records)
{
	ask(source_of(records), TRACER__CATCH_UP);
}

static void delete_source(struct record_source *records)
{
	struct wall_source *source = source_of(records);

	toggle_watch__stop(&source->toggles);
	/* A thread that hangs may still use its memory. */
	if (tracer__exit(&source->tracer))
		free(source);
}

static struct evsel *add_stand_in(struct evlist *evlist, const char *name)
{
	struct evsel *evsel;

	wall__need_memory(!parse_event(evlist, "dummy"));
	evsel = evlist__last(evlist);
	free(evsel->name);
	evsel->name = wall__or_exit(strdup(name));
	return evsel;
}

static void use_stand_ins(struct wall_source *source)
{
	struct output *output = &source->tracer.output;
	struct evlist *evlist = source->host.evlist;
	struct record_opts *opts = source->host.opts;
	struct target *target = &opts->target;

	output->stacks[SCHED_STACK__RUNNING] = wall_opts.clock;
	output->stacks[SCHED_STACK__WAIT] = add_stand_in(evlist, WALL_WAIT_EVENT);
	output->stacks[SCHED_STACK__WAKER] = add_stand_in(evlist, WALL_WAKER_EVENT);
	output->schedule = add_stand_in(evlist, WALL_SCHEDULE_EVENT);
	wall_opts.clock->core.attr.config = PERF_COUNT_SW_DUMMY;

	source->asked = *target;
	source->records.target = &source->asked;
	snprintf(source->own_tid, sizeof(source->own_tid), "%d", getpid());
	target->pid = NULL;
	target->tid = source->own_tid;
	target->system_wide = false;
	target->per_thread = !opts->threads_spec;
	opts->no_inherit = true;
	opts->mmap_pages = 1;
	opts->sample_identifier = true;
	opts->sample_time_set = true;
	opts->synth = 0;
	opts->no_bpf_event = true;
	callchain_param.enabled = false;
	callchain_param.record_mode = CALLCHAIN_NONE;
	dwarf_callchain_users = false;
}

static size_t event_ring_size(const struct wall_host *host)
{
	size_t size = host->switch_in->in_memory ? EVENT_RING_IN_MEMORY : EVENT_RING;

	if (host->opts->mmap_pages != UINT_MAX)
		return max((size_t)host->opts->mmap_pages * page_size, LEAST_RING);
	while (size > EVENT_RING_IN_MEMORY && size * cpu__max_present_cpu().cpu > ALL_EVENT_RINGS)
		size /= 2;
	return size;
}

int wall_source__new(const struct wall_host *host, struct wall_target *target)
{
	static const struct record_source_ops ops = {
		.open = open_source, .drain = drain, .catch_up = catch_up, .delete = delete_source,
	};
	struct wall_source *source = wall__or_exit(zalloc(sizeof(*source)));
	const struct program_config config = {
		.target = target, .ring_size = event_ring_size(host),
		.takes_every_stack = wall_opts.takes_every_stack,
		/* The stacks of the whole machine are not read unless the user asks for that. */
		.copies_stacks = host->opts->call_graph_set ?
				 callchain_param.record_mode == CALLCHAIN_DWARF :
				 !target->takes_all,
	};
	int err = tracer__init(&source->tracer, &config);

	if (err) {
		free(source);
		return err;
	}
	source->records.ops = &ops;
	source->host = *host;
	*host->source = &source->records;
	use_stand_ins(source);
	return 0;
}
