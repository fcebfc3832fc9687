/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_RECORDER_H
#define __PERF_SNAPSHOT_RECORDER_H

#include "common/loop.h"
#include "control/channel.h"
#include "snapshot/binaries/binary-holder.h"
#include "snapshot/dump/dump.h"
#include "snapshot/dump/dumper.h"
#include "snapshot/dump/template.h"
#include "snapshot/history/budget.h"
#include "snapshot/history/files.h"
#include "snapshot/history/history.h"
#include "snapshot/history/memory-store.h"
#include "snapshot/history/procfs.h"
#include "snapshot/history/queue.h"
#include "snapshot/history/rings.h"
#include "snapshot/history/switch-in-rings.h"
#include "snapshot/history/tasks.h"
#include "snapshot/ipc/server.h"
#include "snapshot/options.h"
#include "snapshot/resume/coverage.h"
#include "snapshot/resume/reopen.h"
#include "snapshot/starvation-guard.h"
#include "snapshot/targets.h"
#include "snapshot/trigger/idle.h"
#include "snapshot/trigger/triggers.h"

/* An entry of the evlist's poll array. */
struct evlist_watch {
	struct watch			watch;
	struct snapshot_recorder	*recorder;
};

/* Only the main thread touches this, but for what it lends to the others. */
struct snapshot_recorder {
	struct snapshot_opts	opts;
	struct snapshot_host	host;
	clockid_t		clock;

	/* The way of a record, from the kernel to a file. */
	struct reopener		reopener;
	struct coverage		coverage;
	struct rings		rings;
	struct switch_in_rings		switch_ins;
	struct memory_store		store;
	struct task_table	tasks;
	struct procfs		procfs;
	struct mapped_files	files;
	struct binary_holder		holder;
	struct history		history;
	struct snapshot_queue	queue;
	struct dumper		dumper;
	struct dump_config	dump_config;
	struct file_template	template;
	struct budget		budget;

	/* What it waits on. */
	struct loop		loop;
	struct watch		signal_watch;
	struct evlist_watch	*evlist_watches;
	struct control_channel	control;
	struct server		server;
	struct triggers		triggers;
	struct targets		targets;
	struct starvation_guard	guard;

	/* For --snapshot-dump=idle: /proc/stat, or else -1. */
	int			stat_fd;
	struct idle_meter	idle;
	/* No member of --snapshot-group may take before this time. */
	u64			group_wait_until;
	u64			nr_group_too_soon;

	/* Events that have not hung up. */
	int			nr_live_events;
	/* A task of -p or -t whose end is in no snapshot yet, or 0. */
	pid_t			ended_pid;
	bool			prepared, drain_due, stop_asked, stopping;
	u64			tick, next_tick, last_sweep;
	u64			tables_peak;
	int			lookups_left;
	bool			refusal_shown, was_disabled;
	u64			nr_dropped;
};

/* recorder.c */
struct snapshot *recorder__take(struct snapshot_recorder *recorder, const struct take *take,
				const char **refusal);
bool recorder__take_unanswered(struct snapshot_recorder *recorder, const struct take *take);
bool recorder__target_has_ended(const struct snapshot_recorder *recorder);
int recorder__watch_all(struct snapshot_recorder *recorder);
int recorder__watch_coverage(struct snapshot_recorder *recorder);

/* setup.c */
void recorder__add_ring(struct snapshot_recorder *recorder, const struct perf_mmap *map);

/* commands.c */
extern const struct control_command recorder__control_commands[];
void recorder__serve(struct server *server, struct client *client, struct request *request);

/* listing.c */
void recorder__list(struct snapshot_recorder *recorder, struct client *client, bool json);
void recorder__status(struct snapshot_recorder *recorder, struct client *client, bool json);
void recorder__summarize(struct snapshot_recorder *recorder);

#endif /* __PERF_SNAPSHOT_RECORDER_H */
