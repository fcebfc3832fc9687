// SPDX-License-Identifier: GPL-2.0
/* Puts the recorder together, in step with perf record's own start-up. */
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <malloc.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <internal/lib.h>
#include "common/clock.h"
#include "common/hash.h"
#include "common/log.h"
#include "common/memcg.h"
#include "common/staged-file.h"
#include "common/text.h"
#include "common/units.h"
#include "snapshot/dump/rotation.h"
#include "snapshot/hooks.h"
#include "snapshot/recorder.h"
#include "snapshot/signals.h"
#include "snapshot/sizing.h"
#include "util/clockid.h"
#include "util/cpumap.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mmap.h"
#include "util/record.h"
#include "util/session.h"
#include "util/symbol_conf.h"
#include "util/util.h"

#define DEFAULT_WINDOW	(10ULL * NSEC_PER_SEC)
/* Descriptors that clients and binaries must leave to a dump and to the recorder's threads. */
#define MIN_SPARE_FDS	15
#define SPARE_FDS	32

static int fail(int err, const char *what)
{
	char buf[STRERR_BUFSIZE];

	if (err)
		pr_err("--snapshot-queue cannot %s: %s\n", what,
		       str_error_r(-err, buf, sizeof(buf)));
	return err;
}

static int try_writing(const char *dir)
{
	struct staged_file file;
	int err = staged_file__open(&file, dir);

	staged_file__close(&file);
	return err;
}

/* Better to hear of a bad -o now than at the first incident. */
static int set_output(struct dump_config *config, const char *output)
{
	const char *slash = strrchr(output, '/'), *base = slash ? slash + 1 : output;
	char dir[PATH_MAX], real[PATH_MAX], whole[2 * PATH_MAX], tamed[2 * PATH_MAX];
	int err;

	scnprintf(dir, sizeof(dir), "%.*s.", (int)(base - output), output);
	err = realpath(dir, real) ? try_writing(real) : -errno;
	if (err) {
		pr_err("Cannot write snapshots beside '%s': %s. Choose another place with -o.\n",
		       output, strerror(-err));
		return err;
	}

	scnprintf(whole, sizeof(whole), "%s/%s", real[1] ? real : "", base);
	memcpy(tamed, whole, sizeof(tamed));
	text__tame(tamed);
	if (!*base || strlen(base) > NAME_MAX - DUMP_SUFFIX_MAX ||
	    strlen(whole) >= PATH_MAX - DUMP_SUFFIX_MAX || strcmp(whole, tamed) != 0) {
		pr_err("-o must end in a file name of at most %d bytes, and have no control characters\n",
		       NAME_MAX - DUMP_SUFFIX_MAX);
		return -EINVAL;
	}

	config->dir = strndup(whole, strlen(whole) - strlen(base));
	config->base = strdup(base);
	return config->dir && config->base ? 0 : -ENOMEM;
}

static int check_rotation(const struct dump_config *config, bool by_group)
{
	struct rotation rotation;
	int err;

	rotation__init(&rotation, config, by_group);
	err = rotation__check(&rotation);
	if (err)
		pr_err("--switch-max-files cannot use %s%s, which must be a file of this user's: %s\n",
		       config->dir, rotation.list, strerror(-err));
	rotation__exit(&rotation);
	return err;
}

static int set_cap(struct budget *budget, u64 asked)
{
	u64 room = memcg__room();

	budget->cap = sizing__memory(asked, room);
	if (!budget->cap) {
		pr_err("The memory cgroup has only %s left, too little for --snapshot-queue; raise its limit\n",
		       units__size(room).s);
		return -ENOMEM;
	}
	if (budget->cap < asked)
		log__error("--snapshot-memory lowered to %s, as its cgroup has only %s left",
			   units__size(budget->cap).s, units__size(room).s);
	return 0;
}

/* Without HOME it is relative, and perf cannot make folders in it. */
static void anchor_build_id_cache(void)
{
	char cwd[PATH_MAX], path[2 * PATH_MAX];

	if (buildid_dir[0] == '/' || !getcwd(cwd, sizeof(cwd)))
		return;
	scnprintf(path, sizeof(path), "%s/%s", cwd, buildid_dir);
	set_buildid_dir(path);
}

int snapshot_recorder__new(struct snapshot_recorder **result, const struct snapshot_opts *opts,
			   const struct snapshot_host *host)
{
	const struct option clock_option = { .value = host->opts };
	struct snapshot_recorder *recorder;
	int err = snapshot_opts__check(opts, host);
	char pid[16];

	if (err || !opts->length)
		return err;
	recorder = calloc(1, sizeof(*recorder));
	if (!recorder)
		return -ENOMEM;
	*result = recorder;
	recorder->opts = *opts;
	recorder->host = *host;
	recorder->host.has_ring_size = host->opts->mmap_pages != UINT_MAX;
	recorder->loop.epoll_fd = -1;
	recorder->stat_fd = -1;
	recorder->dump_config.max_files = host->max_files;
	file_template__init(&recorder->template);

	err = set_cap(&recorder->budget, opts->memory);
	err = err ?: set_output(&recorder->dump_config, host->data->path ?: "perf.data");
	err = err ?: check_rotation(&recorder->dump_config, false);
	if (!err && opts->group_set)
		err = check_rotation(&recorder->dump_config, true);
	if (err)
		return err;
	/* perf record's session needs a file. An earlier perf.data stays as it is. */
	host->data->path = "/dev/null";
	anchor_build_id_cache();

	/* So that a workload's perfctl_snapshot() asks this recorder, and no other. */
	scnprintf(pid, sizeof(pid), "%d", getpid());
	if (setenv(PERFCTL_ENV_RECORDER, pid, 1))
		return -ENOMEM;

	/* A take must be able to read the samples' clock, and perf's own cannot be read. */
	if (!host->opts->use_clockid && parse_clockid(&clock_option, "monotonic", 0))
		return -EINVAL;
	recorder->clock = host->opts->clockid;
	/* Even with --per-thread. */
	host->opts->sample_time_set = true;

	recorder->signal_watch.fd = snapshot_signals__catch();
	return fail(min(recorder->signal_watch.fd, 0), "catch signals");
}

/* Returns a sample type with the id fields that all events now share. */
static u64 adjust_events(struct evlist *evlist)
{
	bool cpu = false;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel)
		cpu |= !!(evsel->core.attr.sample_type & PERF_SAMPLE_CPU);
	evlist__for_each_entry(evlist, evsel) {
		if (cpu)
			evsel__set_sample_bit(evsel, CPU);
		/* Files are found by inode, which a build id would displace. Dumps add the id. */
		evsel->core.attr.build_id = 0;
	}
	symbol_conf.buildid_mmap2 = false;
	evlist__set_id_pos(evlist);
	return evlist__first(evlist)->core.attr.sample_type;
}

static void size_rings(struct snapshot_recorder *recorder)
{
	struct perf_evlist *evlist = &recorder->host.evlist->core;
	struct data_rate rate = sizing__rate(recorder->host.evlist, recorder->host.opts);
	int nr_rings = perf_cpu_map__has_any_cpu_or_is_empty(evlist->all_cpus) ?
		       perf_thread_map__nr(evlist->threads) : perf_cpu_map__nr(evlist->all_cpus);

	sizing__grow_rings(recorder->host.opts, nr_rings, &rate, recorder->budget.cap);
}

/* The events are configured but not open. The workload is forked, and waits. */
int snapshot_recorder__prepare(struct snapshot_recorder *recorder)
{
	struct evlist *evlist;
	struct rlimit files;

	if (!recorder)
		return 0;
	evlist = recorder->host.evlist;
	snapshot_signals__chain(recorder->host.workload ? evlist->workload.pid : 0);
	if (snapshot_opts__check_events(&recorder->host))
		return -EINVAL;

	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
#ifdef M_MMAP_THRESHOLD
	/* So that a chunk that is freed goes back to the system. */
	mallopt(M_MMAP_THRESHOLD, CHUNK_SIZE / 2);
#endif

	binary_holder__init(&recorder->holder, recorder->clock, !recorder->host.no_buildid_cache);
	mapped_files__init(&recorder->files, &recorder->budget, &recorder->holder.binder);
	task_table__init(&recorder->tasks, &recorder->files);
	history__init(&recorder->history, &recorder->files, adjust_events(evlist),
		      recorder->opts.window ?: DEFAULT_WINDOW, clock__ns(recorder->clock));
	snapshot_queue__init(&recorder->queue, &recorder->history, recorder->opts.length,
			     recorder->opts.when_full);
	recorder->queue.aftermath = recorder->opts.after;
	recorder->store = (struct memory_store){ .queue = &recorder->queue, .tasks = &recorder->tasks };
	control__init(&recorder->control, evlist, recorder->host.opts->ctl_fd,
		      recorder->host.opts->ctl_fd_ack, recorder__control_commands);
	recorder->prepared = true;

	size_rings(recorder);
	return fail(coverage__init(&recorder->coverage), "watch the CPUs");
}

int snapshot_recorder__synthesized(struct snapshot_recorder *recorder, const void *record)
{
	const union perf_event *event = record;
	u32 type = event->header.type;

	if (type == PERF_RECORD_FORK || type == PERF_RECORD_COMM || type == PERF_RECORD_MMAP2 ||
	    type == PERF_RECORD_KSYMBOL) {
		memory_store__describe(&recorder->store, event, clock__ns(recorder->clock));
		return 0;
	}
	/* Once the template is made, only FINISHED_INIT is still to come. */
	if (type == PERF_RECORD_BPF_EVENT || recorder->template.image.len)
		return 0;
	return strbuf_add(&recorder->template.preamble, event, event->header.size);
}

void recorder__add_ring(struct snapshot_recorder *recorder, const struct perf_mmap *map)
{
	rings__add(&recorder->rings, map->base, map->base + page_size, (size_t)map->mask + 1,
		   max(map->cpu.cpu, 0));
}

static int add_rings(struct snapshot_recorder *recorder)
{
	struct evlist *evlist = recorder->host.evlist;
	struct switch_in *switch_in = *recorder->host.switch_in;
	/* With room for the CPUs that are offline now. */
	int most = evlist->core.nr_mmaps + switch_in__nr_rings(switch_in) +
		   cpu__max_present_cpu().cpu;
	int err = rings__init(&recorder->rings, most, recorder->history.layout.sample_type);

	for (int i = 0; i < evlist->core.nr_mmaps && !err; i++) {
		if (evlist->mmap[i].core.base)
			recorder__add_ring(recorder, &evlist->mmap[i].core);
	}
	return err ?: switch_in_rings__init(&recorder->switch_ins, switch_in, &recorder->rings);
}

static int charge_rings(struct snapshot_recorder *recorder)
{
	struct budget *budget = &recorder->budget;
	u64 rings = switch_in_rings__memory(&recorder->switch_ins);

	if (!recorder->host.has_ring_size)
		rings += sizing__ring_growth(recorder->host.evlist);
	budget->tables += rings;
	if (!recorder->opts.memory)
		budget->cap = sizing__default_with_rings(budget->cap, rings, memcg__room());
	if (rings < budget->cap / 4 * 3)
		return 0;
	pr_err("--snapshot-memory=%s is too little: the rings of --switch-in and --wakeups take %s\n",
	       units__size(budget->cap).s, units__size(rings).s);
	return -ENOMEM;
}

/* Shares out the descriptors that are left: first to dumps, then to clients, then to binaries. */
static int start_services(struct snapshot_recorder *recorder, int highest_fd)
{
	const struct snapshot_opts *opts = &recorder->opts;
	struct rlimit files = {};
	s64 left, clients;
	int err;

	getrlimit(RLIMIT_NOFILE, &files);
	left = (s64)min_t(u64, files.rlim_cur, INT_MAX) - highest_fd - 1;
	clients = min_t(s64, left - MIN_SPARE_FDS, SERVER_MAX_CLIENTS);
	if (clients < 1) {
		pr_err("--snapshot-queue would have too few descriptors left to write a snapshot; use 'ulimit -n %d' or more\n",
		       highest_fd + 2 + MIN_SPARE_FDS);
		return -EMFILE;
	}
	err = binary_holder__start(&recorder->holder, max_t(s64, left - clients - SPARE_FDS, 0),
				   recorder->dump_config.user_stacks);
	return fail(err, "start a thread") ?:
	       fail(server__open(&recorder->server, &recorder->loop, clients,
				 opts->group_set ? opts->group : SERVER_NO_GROUP, recorder__serve),
		    "open its socket");
}

static int check_fit(struct snapshot_recorder *recorder, const struct data_rate *rate)
{
	const struct budget *budget = &recorder->budget;
	u64 after = recorder->opts.after, window = recorder->history.window + after;
	u64 fits = sizing__window_that_fits(budget, rate->total ?: 1);

	if (recorder->store.lost.task_updates || !fits) {
		pr_err("--snapshot-memory=%s is too little for the running tasks and their maps; raise it\n",
		       units__size(budget->cap).s);
		return -ENOMEM;
	}
	if (recorder->opts.window ? fits < window : fits <= after) {
		pr_err("A window of %s%s does not fit in %s of memory: at about %s a second, %s would.\n"
		       "Use --snapshot-memory=%s, a shorter --snapshot-window, or a lower -F.\n",
		       units__duration(window).s, after ? ", with --snapshot-after," : "",
		       units__size(budget->cap).s,
		       units__size(rate->total).s, units__duration(fits).s,
		       units__size(sizing__memory_needed(budget, rate->total, window)).s);
		return -ENOMEM;
	}
	/* The default window gives way. */
	recorder->history.window = min(window, fits) - after;
	return 0;
}

static void announce(const struct snapshot_recorder *recorder, const struct data_rate *rate)
{
	const struct budget *budget = &recorder->budget;
	char fits[128];

	if (rate->total)
		scnprintf(fits, sizeof(fits), "about %s of history with %d busy CPU%s%s",
			  units__duration(sizing__window_that_fits(budget, rate->total)).s,
			  rate->busy_cpus, rate->busy_cpus == 1 ? "" : "s",
			  rate->partial ? ", less for events with no set rate" : "");
	else
		scnprintf(fits, sizeof(fits), "%s of history, as long as the events' rate makes it",
			  units__size(budget__window(budget)).s);
	triggers__announce(&recorder->triggers);
	log__info("Queue of %u snapshots of %s, pid %d; %s of memory fits %s",
		  recorder->queue.max_length, units__duration(recorder->history.window).s, getpid(),
		  units__size(budget->cap).s, fits);
}

static int connect_parts(struct snapshot_recorder *recorder, struct perf_session *session)
{
	struct dump_config *config = &recorder->dump_config;
	int err;

	config->template = &recorder->template;
	config->layout = &recorder->history.layout;
	config->user_stacks = evlist__combined_sample_type(recorder->host.evlist) &
			     PERF_SAMPLE_STACK_USER;
	config->holder = &recorder->holder;
	config->pause = &recorder->dumper.pause;
	config->comp_level = (int)recorder->host.opts->comp_level;
	config->cache_binaries = !recorder->host.no_buildid_cache;

	recorder->procfs.machine = &session->machines.host;
	recorder->procfs.rings = &recorder->rings;
	recorder->procfs.data_maps = recorder->host.opts->sample_address;
	idmap__init(&recorder->procfs.changes);

	err = loop__init(&recorder->loop) ?: recorder__watch_all(recorder);
	err = fail(err, "wait on its descriptors");
	err = err ?: triggers__arm(&recorder->triggers, &recorder->opts, &recorder->host);
	err = err ?: fail(recorder__watch_coverage(recorder), "watch its CPUs and cgroups");
	if (!err && recorder->opts.dump_when_idle) {
		recorder->stat_fd = open("/proc/stat", O_RDONLY | O_CLOEXEC);
		err = fail(recorder->stat_fd < 0 ? -errno : 0, "read the load from /proc/stat");
	}
	err = err ?: fail(file_template__render(&recorder->template, session), "make a header");
	err = err ?: fail(dumper__init(&recorder->dumper, &recorder->queue, config,
				       &recorder->loop), "set up dumps");
	return err ?: start_services(recorder, recorder->dumper.finished.fd);
}

/* The events are open, and /proc has been scanned. The workload still waits. */
int snapshot_recorder__start(struct snapshot_recorder *recorder, struct perf_session *session)
{
	struct data_rate rate;
	int err;

	if (!recorder)
		return 0;

	/* Anew, as opening may have put cpu-clock in place of cycles. */
	rate = sizing__rate(recorder->host.evlist, recorder->host.opts);
	err = fail(add_rings(recorder), "read the rings") ?: charge_rings(recorder);
	err = err ?: check_fit(recorder, &rate) ?: connect_parts(recorder, session);
	if (err)
		return err;

	recorder->tick = sizing__tick(recorder->rings.all[0].cursor.size, &rate);
	recorder->last_sweep = clock__ns(recorder->clock);
	recorder->history.floor = recorder->last_sweep;
	binary_holder__submit(&recorder->holder);
	/* Now, or the first list would read the time zone's file. */
	tzset();
	announce(recorder, &rate);
	return 0;
}

void snapshot_recorder__delete(struct snapshot_recorder *recorder)
{
	struct snapshot *snap, *next;

	if (!recorder)
		return;
	if (recorder->prepared) {
		server__close(&recorder->server);
		dumper__exit(&recorder->dumper);
		control__exit(&recorder->control);
		list_for_each_entry_safe(snap, next, &recorder->queue.snapshots, node)
			snapshot_queue__remove(&recorder->queue, snap);
		history__exit(&recorder->history);
		task_table__clear(&recorder->tasks);
		mapped_files__exit(&recorder->files);
		binary_holder__exit(&recorder->holder);
		coverage__exit(&recorder->coverage);
	}
	loop__exit(&recorder->loop);
	if (recorder->stat_fd >= 0)
		close(recorder->stat_fd);
	triggers__exit(&recorder->triggers);
	targets__exit(&recorder->targets);
	reopener__exit(&recorder->reopener);
	rings__exit(&recorder->rings);
	switch_in_rings__exit(&recorder->switch_ins);
	file_template__exit(&recorder->template);
	free(recorder->evlist_watches);
	free(recorder->dump_config.dir);
	free(recorder->dump_config.base);
	free(recorder);
}
