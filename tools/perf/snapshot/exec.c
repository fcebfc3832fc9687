// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <limits.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include "common/log.h"
#include "common/text.h"
#include "common/units.h"
#include "snapshot/exec-script.h"
#include "snapshot/exec.h"
#include "snapshot/ipc/exit.h"

#define DEFAULT_TIME_LIMIT	(600ULL * NSEC_PER_SEC)
/* While files wait for a place, a command may have only this fraction of its time. */
#define CROWDED_DIVISOR		10
#define MAX_WAITING		1024
/* Of each command's output, the log gets this much. */
#define MAX_LINES		10
#define LINE_SIZE		200

#define STRINGS(...)		((const char *const[]){ __VA_ARGS__, NULL })
/* The "sh" is the shell's $0, with which it starts its messages. */
#define SHELL_ARGV(script, arg)	STRINGS(_PATH_BSHELL, "-c", script, "sh", arg)

/* The command for one file. */
struct job {
	struct list_head	node;
	struct snapshot_exec	*exec;
	u64			started, nr_lines;
	/* It has been told to end, to make room for another. */
	bool			is_displaced;
	/* The last line on its stderr, which often tells why it failed. */
	char			complaint[LINE_SIZE];
	char			id[48], time[48], trigger[64], cause[320], label[96];
	/* The file's name, within @path. */
	const char		*name;
	char			path[];
};

static void __printf(3, 4) job__fail(struct job *job, u64 *counter, const char *fmt, ...)
{
	char *error = job->exec->last_error, what[LINE_SIZE];
	va_list args;

	va_start(args, fmt);
	vsnprintf(what, sizeof(what), fmt, args);
	va_end(args);
	scnprintf(error, sizeof(job->exec->last_error), SNAPSHOT_EXEC_LINE "%s %s%s%s", job->name,
		  what, *job->complaint ? ": " : "", job->complaint);
	text__tame(error);
	log__error("%s", error);
	(*counter)++;
}

static void on_line(void *ctx, int fd, char *text)
{
	struct job *job = ctx;
	char line[LINE_SIZE];

	if (!text[strspn(text, BLANKS)])
		return;
	strlcpy(line, text, sizeof(line));
	strreplace(line, '\t', ' ');
	strreplace(line, '\r', ' ');
	text__tame(line);
	if (fd == STDERR_FILENO)
		strlcpy(job->complaint, line, sizeof(job->complaint));
	if (job->nr_lines++ < MAX_LINES)
		log__info(SNAPSHOT_EXEC_LINE "%s says: %s", job->name, line);
}

static void on_ended(void *ctx, const struct child_end *end)
{
	struct job *job = ctx;
	struct snapshot_exec *exec = job->exec;

	if (job->nr_lines > MAX_LINES)
		log__info(SNAPSHOT_EXEC_LINE "%s said %" PRIu64 " more lines", job->name,
			  job->nr_lines - MAX_LINES);
	if (end->timed_out) {
		job__fail(job, &exec->nr_timed_out, "was killed after %s, %s",
			  units__duration(clock__ns(CLOCK_MONOTONIC) - job->started).s,
			  job->is_displaced ? "as other files were waiting" :
			  exec->children->deadline != NEVER ? "as the recorder is exiting" :
							      "for --snapshot-exec-timeout");
	} else if (end->err) {
		job__fail(job, &exec->nr_failed, "could not start " _PATH_BSHELL ": %s",
			  strerror(-end->err));
	} else if (WIFSIGNALED(end->status)) {
		job__fail(job, &exec->nr_failed, "died of signal %d", WTERMSIG(end->status));
	} else if (end->status) {
		job__fail(job, &exec->nr_failed, "failed with exit status %d",
			  WEXITSTATUS(end->status));
	} else {
		log__info(SNAPSHOT_EXEC_LINE "%s succeeded", job->name);
		exec->nr_succeeded++;
	}
	exec->nr_running--;
	exec->files_changed = true;
	list_del(&job->node);
	free(job);
}

static struct job *job__new(struct snapshot_exec *exec, const struct written_file *file)
{
	size_t size = strlen(file->path) + 1;
	struct job *job = calloc(1, sizeof(*job) + size);

	if (!job)
		return NULL;
	job->exec = exec;
	memcpy(job->path, file->path, size);
	job->name = basename(job->path);
	scnprintf(job->id, sizeof(job->id), "PERF_SNAPSHOT_ID=%s",
		  file->id ? units__decimal(file->id, 0).s : "");
	scnprintf(job->time, sizeof(job->time), "PERF_SNAPSHOT_TIME=%s",
		  file->wall_time ? units__decimal(file->wall_time / NSEC_PER_USEC, 6).s : "");
	scnprintf(job->trigger, sizeof(job->trigger), "PERF_SNAPSHOT_TRIGGER=%s",
		  file->trigger ?: "");
	scnprintf(job->cause, sizeof(job->cause), "PERF_SNAPSHOT_CAUSE=%s", file->cause ?: "");
	scnprintf(job->label, sizeof(job->label), "PERF_SNAPSHOT_LABEL=%s", file->label ?: "");
	return job;
}

static struct job *next_waiting(struct snapshot_exec *exec)
{
	struct job *job = list_first_entry(&exec->waiting, struct job, node);

	list_del(&job->node);
	exec->nr_waiting--;
	return job;
}

static void job__start(struct job *job)
{
	struct snapshot_exec *exec = job->exec;
	int err = children__start(exec->children, &(struct child_spec){
		.argv = SHELL_ARGV(exec->script, job->path),
		.env = STRINGS(job->id, job->time, job->trigger, job->cause, job->label),
		.time_limit = exec->time_limit, .ctx = job, .line = on_line, .ended = on_ended,
	});

	job->started = clock__ns(CLOCK_MONOTONIC);
	list_add_tail(&job->node, &exec->running);
	exec->nr_running++;
	if (err)
		on_ended(job, &(struct child_end){ .err = err });
}

static void job__skip(struct job *job, const char *why)
{
	job__fail(job, &job->exec->nr_skipped, "was not run, as %s", why);
	job->exec->files_changed = true;
	free(job);
}

/* Ends one old command for each file that waits, so that those which hang hold up no others. */
static void make_room(struct snapshot_exec *exec, u64 now)
{
	u64 patience = exec->time_limit / CROWDED_DIVISOR;
	unsigned int nr = exec->nr_waiting;
	struct job *job;

	if (exec->children->deadline != NEVER)
		patience = min_t(u64, patience, CHILDREN_EXIT_GRACE / 2);
	list_for_each_entry(job, &exec->running, node) {
		if (!nr-- || job->started + patience > now)
			return;
		job->is_displaced = true;
		children__stop(exec->children, job);
	}
}

void snapshot_exec__advance(struct snapshot_exec *exec)
{
	u64 now = exec->nr_waiting ? clock__ns(CLOCK_MONOTONIC) : 0;

	while (exec->nr_waiting && now >= exec->children->deadline)
		job__skip(next_waiting(exec), "the recorder is exiting");
	while (exec->nr_waiting && exec->nr_running < EXEC_MAX_RUNNING)
		job__start(next_waiting(exec));
	if (exec->nr_waiting)
		make_room(exec, now);
}

void snapshot_exec__run(struct snapshot_exec *exec, const struct written_file *file)
{
	struct job *job = exec->script ? job__new(exec, file) : NULL;

	if (!job) {
		exec->nr_skipped += !!exec->script;
		return;
	}
	if (exec->nr_waiting == MAX_WAITING)
		job__skip(next_waiting(exec), "too many files were waiting");
	list_add_tail(&job->node, &exec->waiting);
	exec->nr_waiting++;
	exec->files_changed = true;
	snapshot_exec__advance(exec);
}

static int list_files(struct list_head *jobs, struct strbuf *names)
{
	struct job *job;
	int err = 0;

	list_for_each_entry(job, jobs, node)
		err = err ?: strbuf_add(names, job->name, strlen(job->name) + 1);
	return err;
}

int snapshot_exec__list_files(struct snapshot_exec *exec, struct strbuf *names)
{
	exec->files_changed = false;
	return list_files(&exec->running, names) ?: list_files(&exec->waiting, names);
}

static void on_check_line(void *ctx __maybe_unused, int fd __maybe_unused,
			  char *text __maybe_unused)
{
}

static void on_checked(void *ctx, const struct child_end *end)
{
	struct snapshot_exec *exec = ctx;

	if (!end->status || end->timed_out)
		return;
	scnprintf(exec->last_error, sizeof(exec->last_error),
		  "--snapshot-exec will fail, as there is no program '%.*s' that can be run",
		  (int)exec_script__program_length(exec->script), exec->script);
	text__tame(exec->last_error);
	log__error("%s", exec->last_error);
}

/*
 * A mistyped name should show now, and not at the first incident. It is only a warning, as the
 * program may be installed later. A shell looks for it, since its file system may hang.
 */
static void check_program(struct snapshot_exec *exec)
{
	static const char test[] =
		"case $1 in */*) [ -f \"$1\" ] && [ -x \"$1\" ];; *) command -v \"$1\";; esac";
	char program[PATH_MAX];

	if (scnprintf(program, sizeof(program), "%.*s",
		      (int)exec_script__program_length(exec->script), exec->script))
		children__start(exec->children, &(struct child_spec){
			.argv = SHELL_ARGV(test, program), .time_limit = exec->time_limit,
			.ctx = exec, .line = on_check_line, .ended = on_checked,
		});
}

int snapshot_exec__init(struct snapshot_exec *exec, struct children *children, const char *command,
			u64 time_limit)
{
	*exec = (struct snapshot_exec){
		.children = children, .time_limit = time_limit ?: DEFAULT_TIME_LIMIT,
	};
	INIT_LIST_HEAD(&exec->running);
	INIT_LIST_HEAD(&exec->waiting);
	if (!command)
		return 0;
	exec->script = exec_script__new(command);
	if (!exec->script)
		return -ENOMEM;
	check_program(exec);
	return 0;
}

void snapshot_exec__exit(struct snapshot_exec *exec)
{
	free(exec->script);
}
