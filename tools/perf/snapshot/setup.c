// SPDX-License-Identifier: GPL-2.0
/* Puts the recorder's parts together, in step with perf record's start-up, and takes them apart. */
#include <errno.h>
#include <fcntl.h>
#include <linux/string.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>
#include "common/compat.h"
#include "snapshot/binaries/own-libraries.h"
#include "snapshot/dump/rotation.h"
#include "snapshot/hooks.h"
#include "snapshot/recorder.h"
#include "snapshot/sample-cgroups.h"
#include "snapshot/signals.h"
#include "util/clockid.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/record.h"
#include "util/rlimit.h"
#include "util/session.h"

/* Descriptors for a dump and the recorder's threads, which clients and binaries must leave. */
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
	recorder->opts = opts;
	recorder->host = *host;
	recorder->loop.epoll_fd = -1;
	recorder->stat_fd = -1;

	err = dump_config__init(&recorder->output, host->data->path ?: "perf.data", host->max_files,
				opts->disk) ?: rotation__check(&recorder->output, false);
	if (!err && opts->group_set)
		err = rotation__check(&recorder->output, true);
	if (err)
		return err;
	recorder->survival = (struct survival){
		.recording = &recorder->recording, .config = &recorder->output,
		.children = &recorder->children, .exec = &recorder->exec, .place = opts->store,
	};
	err = sizing__init(&recorder->sizing, opts, &recorder->host,
			   survival__init(&recorder->survival));
	if (err)
		return err;
	/* perf record's session needs a file. An earlier perf.data stays as it is. */
	host->data->path = "/dev/null";
	*host->switch_in_to_memory = true;
	/* Files are found by inode, which a build id would displace. Dumps add the id. */
	*host->buildid_mmap = false;
	recorder->named = host->opts->target;

	/* So that a workload's perfctl_snapshot() asks this recorder, and no other. */
	scnprintf(pid, sizeof(pid), "%d", getpid());
	if (setenv(PERFCTL_ENV_RECORDER, pid, 1))
		return -ENOMEM;

	/* A take must read the samples' clock, and user space cannot read perf's default one. */
	if (!host->opts->use_clockid && parse_clockid(&clock_option, "monotonic", 0))
		return -EINVAL;
	/* History is in time order, so samples need their time even with --per-thread. */
	host->opts->sample_time_set = true;

	host->opts->record_cgroup |= sample_cgroups__is_due(host);

	recorder->signals.fd = snapshot_signals__catch();
	return fail(min(recorder->signals.fd, 0), "catch signals");
}

int snapshot_recorder__prepare(struct snapshot_recorder *recorder)
{
	enum rlimit_action limit = NO_CHANGE;
	int err;

	if (!recorder)
		return 0;
	snapshot_signals__chain(recorder->host.workload ?
				evlist__workload_pid(recorder->host.evlist) : 0);
	if (snapshot_opts__check_events(&recorder->host))
		return -EINVAL;

	/* From NO_CHANGE, this raises the limit on descriptors to the hard one. */
	rlimit__increase_nofile(&limit);
	err = recording__init(&recorder->recording, recorder->opts, &recorder->host,
			      recorder->sizing.cap);
	sizing__grow_rings(&recorder->sizing);
	return fail(err, "watch the CPUs");
}

int snapshot_recorder__synthesized(struct snapshot_recorder *recorder, const void *record)
{
	struct file_template *template = &recorder->output.template;
	struct recording *recording = &recorder->recording;
	const union perf_event *event = record;
	u32 type = event->header.type;

	if (type == PERF_RECORD_FORK || type == PERF_RECORD_COMM || type == PERF_RECORD_MMAP2 ||
	    type == PERF_RECORD_KSYMBOL) {
		memory_store__describe(&recording->store, event, clock__ns(recording->clock));
		return 0;
	}
	/* Once the template is made, only FINISHED_INIT is still to come. */
	if (type == PERF_RECORD_BPF_EVENT || template->image.len)
		return 0;
	return strbuf_add(&template->preamble, event, event->header.size);
}

/* Adds to the loop whatever can ask for a take or a drain. */
static int start_inputs(struct snapshot_recorder *recorder)
{
	struct recording *recording = &recorder->recording;
	struct loop *loop = &recorder->loop;
	int err = loop__init(loop);

	recorder->commands.listing = (struct listing){
		.opts = recorder->opts, .targets = &recorder->targets, .guard = &recorder->guard,
		.takes = &recorder->takes, .dumper = &recorder->dumper, .exec = &recorder->exec,
		.control = &recorder->commands.control, .server = &recorder->commands.server,
		.survival = &recorder->survival,
	};
	err = err ?: commands__init(&recorder->commands, &recorder->takes, &recorder->dumper,
				    &recorder->host, loop);
	err = err ?: children__init(&recorder->children, loop);
	err = err ?: recording__watch_events(recording, loop);
	err = fail(err ?: snapshot_recorder__watch(recorder), "wait on its descriptors");
	err = err ?: takes__init(&recorder->takes, recording, &recorder->opts->triggers, loop);
	return err ?: fail(recording__watch_coverage(recording, loop),
			   "watch its CPUs and cgroups");
}

static void on_written(struct dumper *dumper, const struct snapshot *snap, const char *path)
{
	struct snapshot_recorder *recorder = container_of(dumper, struct snapshot_recorder, dumper);

	snapshot_exec__run(&recorder->exec, &(struct written_file){
		.path = path, .id = snap->id, .wall_time = snap->wall_time,
		.trigger = snap->take.trigger, .cause = snap->take.cause, .label = snap->take.label,
	});
}

static int start_exec(struct snapshot_recorder *recorder)
{
	const struct snapshot_opts *opts = recorder->opts;

	recorder->dumper.written = on_written;
	return snapshot_exec__init(&recorder->exec, &recorder->children, opts->exec,
				   opts->exec_timeout);
}

static int start_dumper(struct snapshot_recorder *recorder, struct perf_session *session)
{
	struct recording *recording = &recorder->recording;
	struct dump_config *output = &recorder->output;
	int err;

	output->layout = &recording->store.history.layout;
	output->user_stacks = evlist__combined_sample_type(recorder->host.evlist) &
			      PERF_SAMPLE_STACK_USER;
	output->comp_level = (int)recorder->host.opts->comp_level;
	output->trims_later = output->max_files && recorder->opts->exec;
	output->cache_binaries = !recorder->host.no_buildid_cache;

	if (recorder->opts->dump_when_idle) {
		recorder->stat_fd = open("/proc/stat", O_RDONLY | O_CLOEXEC);
		if (recorder->stat_fd < 0)
			return fail(-errno, "read the load from /proc/stat");
	}
	err = fail(file_template__render(&output->template, session), "make a header");
	if (err)
		return err;
	output->store_fd = survival__start(&recorder->survival);
	return fail(dumper__init(&recorder->dumper, &recording->store.queue, &recording->holder,
				 output, &recorder->loop), "set up dumps");
}

/* The names of generated code need the build-id cache. Returns the descriptors that they get. */
static s64 follow_generated_code(struct snapshot_recorder *recorder, s64 nr_fds)
{
	struct recording *recording = &recorder->recording;

	recorder->dumper.jit = &recording->jit;
	if (!recorder->output.cache_binaries)
		return 0;
	recorder->output.jit_logs = &recording->jit.logs;
	jit_follower__start(&recording->jit, &recording->store, recording->clock, nr_fds);
	return nr_fds;
}

/* Shares out the descriptors that are left: first to dumps, then to clients, then to symbols. */
static int start_services(struct snapshot_recorder *recorder)
{
	/* This one was opened last. */
	int highest_fd = recorder->dumper.finished.fd, err;
	struct rlimit files = {};
	s64 left, clients;

	getrlimit(RLIMIT_NOFILE, &files);
	left = (s64)min_t(u64, files.rlim_cur, INT_MAX) - highest_fd - 1;
	clients = min_t(s64, left - MIN_SPARE_FDS, IPC_MAX_CLIENTS);
	if (clients < 1) {
		pr_err("--snapshot-queue would have too few descriptors left to write a snapshot; use 'ulimit -n %d' or more\n",
		       highest_fd + 2 + MIN_SPARE_FDS);
		return -EMFILE;
	}
	left -= recorder->opts->exec ? 2 * EXEC_MAX_RUNNING : 0;
	left -= follow_generated_code(recorder, max_t(s64, left - clients - SPARE_FDS, 0) / 4);
	own_libraries__note();
	err = binary_holder__start(&recorder->recording.holder,
				   max_t(s64, left - clients - SPARE_FDS, 0),
				   recorder->output.user_stacks);
	return fail(err, "start a thread") ?:
	       fail(commands__listen(&recorder->commands, &recorder->loop, clients),
		    "open its socket");
}

int snapshot_recorder__start(struct snapshot_recorder *recorder, struct perf_session *session)
{
	const struct record_source *source;
	struct recording *recording;
	int err;

	if (!recorder)
		return 0;
	recording = &recorder->recording;
	source = *recorder->host.source;
	err = fail(recording__add_rings(recording, &session->machines.host), "read the rings");
	err = err ?: sizing__fit(&recorder->sizing, &recording->store,
				 source_rings__memory(&recording->sourced));
	err = err ?: start_inputs(recorder) ?: start_dumper(recorder, session);
	err = err ?: start_services(recorder) ?: start_exec(recorder);
	if (err)
		return err;

	/* A source with a target of its own leaves perf record's rings empty. */
	recorder->tick = sizing__tick(&recorder->sizing, source && source->target ? source->memory :
				      recording->rings.all[0].cursor.size);
	recording__start(recording);
	/* Now, or the first 'perf snapshot list' would wait for the time zone's file. */
	tzset();
	/* For upstream's messages. Ours have the time anyway. */
	debug_set_display_time(true);
	triggers__announce(&recorder->takes.triggers);
	sizing__announce(&recorder->sizing, &recording->store);
	return 0;
}

void snapshot_recorder__delete(struct snapshot_recorder *recorder)
{
	if (!recorder)
		return;
	commands__exit(&recorder->commands);
	snapshot_exec__exit(&recorder->exec);
	dumper__exit(&recorder->dumper);
	if (recorder->stat_fd >= 0)
		close(recorder->stat_fd);
	triggers__exit(&recorder->takes.triggers);
	targets__exit(&recorder->targets);
	recording__exit(&recorder->recording);
	dump_config__exit(&recorder->output);
	loop__exit(&recorder->loop);
	free(recorder);
}
