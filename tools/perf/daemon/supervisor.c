// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include "common/clock.h"
#include "daemon/protocol.h"
#include "daemon/supervisor.h"

static struct session *find_session(struct list_head *sessions, const char *name)
{
	struct session *session;

	list_for_each_entry(session, sessions, node) {
		if (!strcmp(session->name, name))
			return session;
	}
	return NULL;
}

/* The sessions end up in the config's order, followed by those that it no longer has. */
void supervisor__configure(struct supervisor *supervisor, struct daemon_config *config, u64 now)
{
	struct session_config *wanted;
	struct session *session;
	LIST_HEAD(old);

	list_splice_init(&supervisor->sessions, &old);
	list_for_each_entry(wanted, &config->sessions, node) {
		session = find_session(&old, wanted->name) ?:
			  session__new(supervisor->base, wanted->name);
		if (!session) {
			pr_err("out of memory for session '%s'\n", wanted->name);
			continue;
		}
		list_move_tail(&session->node, &supervisor->sessions);
		session__configure(session, wanted->words, now);
		wanted->words = NULL;
	}
	list_for_each_entry(session, &old, node)
		session__configure(session, NULL, now);
	list_splice_tail(&old, &supervisor->sessions);
}

void supervisor__reload(struct supervisor *supervisor, struct daemon_config *config, u64 now)
{
	char *error = supervisor->config_error;

	strlcpy(error, config->error, DAEMON_CONFIG_ERROR_SIZE);
	if (!*error && supervisor->configured_base && config->base &&
	    strcmp(config->base, supervisor->configured_base))
		scnprintf(error, DAEMON_CONFIG_ERROR_SIZE,
			  "the base cannot change while the daemon runs; stop it with --base %s",
			  supervisor->base);
	if (*error) {
		pr_err("keeping the old config: %s\n", error);
		return;
	}
	pr_info("config reloaded\n");
	supervisor__configure(supervisor, config, now);
}

void supervisor__stop(struct supervisor *supervisor, u64 now)
{
	struct session *session;

	supervisor->stopping = true;
	list_for_each_entry(session, &supervisor->sessions, node)
		session__stop(session, now);
}

void supervisor__child_ended(struct supervisor *supervisor, int pid, int status, u64 now)
{
	struct session *session;

	list_for_each_entry(session, &supervisor->sessions, node) {
		if (session->pid == pid)
			session__ended(session, status, now);
	}
}

u64 supervisor__advance(struct supervisor *supervisor, u64 now)
{
	const char *perf = supervisor->stopping ? NULL : supervisor->perf;
	struct session *session, *next;
	u64 due = NEVER;

	list_for_each_entry_safe(session, next, &supervisor->sessions, node) {
		u64 own = session__advance(session, perf, now);
		bool has_stopped = supervisor->stopping && own == NEVER;

		due = min(due, own);
		if (has_stopped && session->stop.failed) {
			supervisor->stop_failed = true;
			strbuf_addf(&supervisor->stop_failures, DAEMON_FAILED "session '%s': %s\n",
				    session->name, session->failure);
		}
		if (has_stopped || (!session->words && !session->pid))
			session__delete(session);
	}
	return due;
}

void supervisor__exit(struct supervisor *supervisor)
{
	struct session *session, *next;

	list_for_each_entry_safe(session, next, &supervisor->sessions, node)
		session__delete(session);
	strbuf_release(&supervisor->stop_failures);
	free(supervisor->configured_base);
	free(supervisor->base);
}
