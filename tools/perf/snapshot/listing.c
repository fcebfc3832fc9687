// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include "common/json.h"
#include "common/log.h"
#include "common/units.h"
#include "snapshot/ipc/exit.h"
#include "snapshot/listing.h"
#include "snapshot/prometheus.h"

#define GAUGE(its_unit)		((struct metric_kind){ .unit = (its_unit) })
#define COUNTER(its_unit)	((struct metric_kind){ .unit = (its_unit), .is_counter = true })

/* One JSON object, or a metric for each value, or else a line for each value that has a title. */
struct report {
	struct ipc_client	*client;
	bool			is_json;
	struct json		json;
	/* In use if its client is set. */
	struct prometheus	metrics;
};

static void put_line(struct report *report, const char *title, const char *text)
{
	if (title && !report->is_json && !report->metrics.client)
		ipc_client__say(report->client, ANSWER__OUTPUT, "%-34s %s", title, text);
}

/* @text has no control characters. */
static void put_text(struct report *report, const char *key, const char *title, const char *text)
{
	json__string(&report->json, key, text);
	if (report->metrics.client)
		prometheus__text(&report->metrics, key, text);
	put_line(report, title, text);
}

/* The line for people has @text in place of the number, unless that is NULL. */
static void put_value(struct report *report, const char *key, const char *title,
		      struct metric_kind kind, u64 value, const char *text)
{
	bool is_time = !strcmp(kind.unit, "_seconds");
	struct units_text number = is_time ? units__decimal(value / NSEC_PER_USEC, 6) :
					     units__decimal(value, 0);

	json__literal(&report->json, key, number.s);
	if (report->metrics.client)
		prometheus__number(&report->metrics, key, kind, number.s);
	put_line(report, title, text ?: is_time ? units__duration(value).s : number.s);
}

/* For a number that may fall. put_count() and put_loss() are for those that only rise. */
static void put_number(struct report *report, const char *key, const char *title, u64 value,
		       const char *text)
{
	put_value(report, key, title, GAUGE(""), value, text);
}

static void put_count(struct report *report, const char *key, const char *title, u64 count)
{
	put_value(report, key, title, COUNTER(""), count, NULL);
}

static void put_size(struct report *report, const char *key, const char *title, u64 bytes)
{
	put_value(report, key, title, GAUGE("_bytes"), bytes, units__size(bytes).s);
}

static void put_seconds(struct report *report, const char *key, const char *title, u64 ns)
{
	put_value(report, key, title, GAUGE("_seconds"), ns, NULL);
}

static void finish(struct report *report)
{
	json__end_object(&report->json);
	if (report->is_json)
		ipc_client__say(report->client, ANSWER__OUTPUT, "%s", json__take(&report->json));
	json__exit(&report->json);
}

static const char *state_of(const struct snapshot *snap, const struct dumper *dumper)
{
	if (snap->view.open)
		return "open";
	if (snap->writing)
		return dumper->pause.paused ? "paused" : "writing";
	return snap->wanted ? "waiting" : snap->failed ? "failed" : "queued";
}

static void list_one(struct ipc_client *client, const struct snapshot *snap,
		     const struct record_counts *counts, const char *state, bool json)
{
	const struct take *take = &snap->take;
	time_t seconds = (time_t)(snap->wall_time / NSEC_PER_SEC);
	u64 span = snap->view.end - snap->view.start;
	struct report report = { .client = client, .is_json = json };
	char date[32];
	struct tm tm;

	if (!json) {
		strftime(date, sizeof(date), "%Y-%m-%d %H:%M:%S", localtime_r(&seconds, &tm));
		ipc_client__say(client, ANSWER__OUTPUT,
				"%4" PRIu64 "  %s  %-8s %6s %9" PRIu64 " %7" PRIu64
				" %7s  %-7s  %s%s%s%s",
				snap->id, date, take->trigger, units__duration(span).s,
				counts->samples, counts->lost, units__size(counts->bytes).s, state,
				*take->label ? take->label : "-",
				*take->cause ? " [" : "", take->cause, *take->cause ? "]" : "");
		return;
	}
	json__begin_object(&report.json, NULL);
	put_number(&report, "id", NULL, snap->id, NULL);
	put_text(&report, "label", NULL, take->label);
	put_seconds(&report, "time", NULL, snap->wall_time);
	put_text(&report, "trigger", NULL, take->trigger);
	put_text(&report, "cause", NULL, take->cause);
	put_seconds(&report, "span", NULL, span);
	put_number(&report, "samples", NULL, counts->samples, NULL);
	put_number(&report, "lost", NULL, counts->lost, NULL);
	put_size(&report, "size", NULL, counts->bytes);
	put_text(&report, "state", NULL, state);
	finish(&report);
}

void listing__list(const struct listing *listing, struct ipc_client *client, bool json)
{
	const struct recording *recording = listing->takes->recording;
	struct snapshot *snap;

	if (!json)
		ipc_client__say(client, ANSWER__OUTPUT,
				"%4s  %-19s  %-8s %6s %9s %7s %7s  %-7s  %s",
				"ID", "TIME", "TRIGGER", "SPAN", "SAMPLES", "LOST", "SIZE", "STATE",
				"LABEL");
	snapshot_queue__for_each(&recording->store.queue, snap) {
		struct record_counts counts = snapshot__counts(snap, &recording->store.history);

		list_one(client, snap, &counts, state_of(snap, listing->dumper), json);
	}
}

/* Without a @report, it logs the loss, if there was any. The title starts with the unit. */
static void put_loss(struct report *report, const char *key, const char *title, u64 count)
{
	if (report)
		put_value(report, key, title, COUNTER(strstarts(title, "bytes ") ? "_bytes" : ""),
			  count, NULL);
	else if (count)
		log__info("%s: %" PRIu64, title, count);
}

static void put_losses(const struct listing *listing, struct report *to)
{
	const struct recording *recording = listing->takes->recording;
	const struct snapshot_queue *queue = &recording->store.queue;
	const struct store_losses *lost = &recording->store.lost;

	put_loss(to, "lost_ring", "records lost to full rings", lost->in_rings);
	put_loss(to, "gaps", "times a CPU or cgroup dropped out", recording->coverage.nr_gaps);
	put_loss(to, "lost_hardware", "samples lost by the hardware", lost->in_hardware);
	put_loss(to, "throttles", "throttlings by the kernel", lost->throttles);
	put_loss(to, "lost_memory", "records lost at the memory cap", lost->at_cap);
	put_loss(to, "lost_history", "bytes cut from the window",
		 recording->store.history.cut_bytes);
	put_loss(to, "lost_tasks", "task updates lost at the cap", lost->task_updates);
	put_loss(to, "lost_binaries", "binaries not saved", listing->dumper->nr_unsaved);
	put_loss(to, "lost_jit_files", "JIT files refused or not followed",
		 recording->jit.lost.files);
	put_loss(to, "lost_jit_lines", "bad lines in JIT files", recording->jit.lost.lines);
	put_loss(to, "lost_jit_names", "JIT names dropped at the cap", jit_logs__nr_dropped());
	put_loss(to, "lost_jit_samples", "samples with a JIT name in doubt",
		 listing->dumper->nr_in_doubt);
	put_loss(to, "lost_store", "times the store had no room",
		 recording->folder.store.nr_misses + side_files__nr_outside());
	put_loss(to, "lost_replies", "control replies not delivered", listing->control->nr_dropped);
	put_loss(to, "lost_messages", "messages not printed", log__nr_lost());
	put_loss(to, "suppressed", "triggers suppressed",
		 triggers__nr_suppressed(&listing->takes->triggers));
	put_loss(to, "too_soon", "takes by the group, too soon", listing->takes->nr_group_too_soon);
	put_loss(to, "cut_short", "aftermaths cut short", queue->nr_cut_short);
	put_loss(to, "refused", "takes refused", queue->nr_refused);
	put_loss(to, "pushed_out", "snapshots pushed out", queue->nr_pushed_out);
	put_loss(to, "dropped", "snapshots dropped on request", queue->nr_dropped);
	put_loss(to, "rotated", "files rotated away", listing->dumper->nr_rotated);
	put_loss(to, "oversized", "files over the limit on disk", listing->dumper->nr_oversized);
	put_loss(to, "write_errors", "failed writes", listing->dumper->nr_errors);
	put_loss(to, "exec_failed", "commands that failed", listing->exec->nr_failed);
	put_loss(to, "exec_timed_out", "commands killed as overdue", listing->exec->nr_timed_out);
	put_loss(to, "exec_skipped", "commands not run", listing->exec->nr_skipped);
}

static void put_exec(const struct snapshot_exec *exec, struct report *to)
{
	put_number(to, "exec_running", exec->script ? "commands running" : NULL, exec->nr_running,
		   NULL);
	put_number(to, "exec_waiting", exec->script ? "commands waiting" : NULL, exec->nr_waiting,
		   NULL);
	put_count(to, "exec_succeeded", exec->script ? "commands that succeeded" : NULL,
		  exec->nr_succeeded);
	put_text(to, "exec_last_error", *exec->last_error ? "last error of a command" : NULL,
		 exec->last_error);
}

static void put_store(const struct survival *survival, struct report *to)
{
	const char *path = survival__path(survival);

	put_text(to, "store", *path ? "store" : NULL, path);
	put_number(to, "has_store", *path ? NULL : "store", !!*path, "none: a crash loses all");
	put_count(to, "recovered", survival->nr_recovered ? "files recovered" : NULL,
		  survival->nr_recovered);
}

static void put_status(const struct listing *listing, struct report report)
{
	const struct recording *recording = listing->takes->recording;
	const struct triggers *triggers = &listing->takes->triggers;
	const struct history *history = &recording->store.history;
	const struct snapshot_queue *queue = &recording->store.queue;
	const struct budget *budget = &recording->store.budget;
	const struct dump_config *config = listing->dumper->config;
	u64 now = clock__ns(recording->clock);
	char output[PATH_MAX], text[64];

	scnprintf(output, sizeof(output), "%s%s", config->dir, config->base);
	report.metrics.output = output;
	json__begin_object(&report.json, NULL);
	put_number(&report, "pid", "recorder", getpid(), NULL);
	put_text(&report, "output", "output", output);
	put_store(listing->survival, &report);
	put_seconds(&report, "window", "window", history->window);
	put_seconds(&report, "after", "aftermath", queue->aftermath);
	put_seconds(&report, "span", "history now", now - history__start(history, now));

	scnprintf(text, sizeof(text), "%s of %s", units__size(budget__used(budget)).s,
		  units__size(budget->cap).s);
	put_value(&report, "memory", "memory", GAUGE("_bytes"), budget__used(budget), text);
	put_size(&report, "memory_cap", NULL, budget->cap);
	put_size(&report, "memory_window", "  for the window", history__window_bytes(history));
	put_size(&report, "memory_queue", "  for snapshots alone",
		 history->nr_expired * CHUNK_SIZE);
	put_size(&report, "memory_tables", "  for tasks, maps, symbols, rings", budget->tables);
	put_size(&report, "memory_jit", "    of that, names of JIT code", recording->jit.memory);
	put_number(&report, "tasks", "tasks followed",
		   hashmap__size(&recording->store.tasks.by_tid), NULL);
	put_count(&report, "targets_ended", listing->targets->nr ? "targets that ended" : NULL,
		  listing->targets->nr_ended);

	scnprintf(text, sizeof(text), "%u of %u", queue->length - queue->nr_by_group,
		  queue->max_length);
	put_number(&report, "queued", "queued", queue->length, text);
	put_number(&report, "queued_by_group",
		   listing->opts->group_set ? "  and by the group" : NULL, queue->nr_by_group,
		   NULL);
	put_number(&report, "queue_length", NULL, queue->max_length, NULL);
	put_text(&report, "when_full", "when full", queue_full_names[queue->when_full]);
	put_text(&report, "dump", "dump", listing->opts->dump_when_idle ? "idle" : "manual");
	put_number(&report, "triggers", "triggers armed", triggers->nr, NULL);
	put_number(&report, "triggers_waiting",
		   triggers__nr_waiting(triggers) ? "  but waiting for a cgroup" : NULL,
		   triggers__nr_waiting(triggers), NULL);
	put_seconds(&report, "pressure_window",
		    triggers->pressure_window ? "pressure window" : NULL,
		    triggers->pressure_window);
	put_seconds(&report, "min_interval", "least time between takes of each",
		    triggers->min_interval);
	put_count(&report, "taken", "taken", queue->nr_taken);
	put_count(&report, "written", "written", listing->dumper->nr_written);
	put_size(&report, "disk", config->max_bytes ? "on disk, as of the last dump" : NULL,
		 listing->dumper->disk_used[0] + listing->dumper->disk_used[1]);
	put_size(&report, "disk_cap", config->max_bytes ? "  of at most" : NULL, config->max_bytes);
	put_exec(listing->exec, &report);
	put_value(&report, "rescues", "rescues from starvation", COUNTER(""),
		  listing->guard->nr_rescues,
		  listing->guard->running ? NULL : "none: no right to real-time priority");
	put_count(&report, "denied", "other users turned away", listing->server->nr_denied);

	put_losses(listing, &report);
	put_value(&report, "gap_time", "time with a CPU or cgroup out", COUNTER("_seconds"),
		  recording->coverage.gap_time, NULL);
	put_text(&report, "unrecorded", *recording->coverage.unrecorded ? "not recording" : NULL,
		 recording->coverage.unrecorded);
	put_text(&report, "last_error", *listing->dumper->last_error ? "last error" : NULL,
		 listing->dumper->last_error);
	finish(&report);
}

void listing__status(const struct listing *listing, struct ipc_client *client, bool json)
{
	put_status(listing, (struct report){ .client = client, .is_json = json });
}

void listing__metrics(const struct listing *listing, struct ipc_client *client)
{
	put_status(listing, (struct report){ .client = client, .metrics.client = client });
}

void listing__summarize(const struct listing *listing)
{
	const struct snapshot_queue *queue = listing->dumper->queue;

	put_losses(listing, NULL);
	if (recording__target_has_ended(listing->takes->recording))
		log__error(SNAPSHOT_TARGET_ENDED);
	if (queue->length && *survival__path(listing->survival))
		log__error(SNAPSHOT_LEFT ": %u", queue->length);
	else if (queue->length)
		log__error(SNAPSHOT_LOST ": %u", queue->length);
	log__info("Took %" PRIu64 " and wrote %" PRIu64 " snapshots", queue->nr_taken,
		  listing->dumper->nr_written);
}
