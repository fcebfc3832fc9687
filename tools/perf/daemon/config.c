// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include "common/text.h"
#include "daemon/config.h"
#include "daemon/protocol.h"
#include "daemon/run-line.h"
#include "util/strbuf.h"

#define FILE_MAX	(1 << 20)
#define SESSIONS_MAX	1024
#define NAME_LIMIT	99
#define BOM		"\xef\xbb\xbf"
#define SESSION_PREFIX	"session-"

struct parser {
	struct daemon_config	*config;
	const char		*path;
	FILE			*warnings;
	/* The next character to read, and the start of its line. */
	const char		*at, *line;
	int			line_nr, nr_sessions;
	char			section[256];
};

static void __printf(2, 3) set_error(struct daemon_config *config, const char *fmt, ...)
{
	va_list args;

	if (*config->error)
		return;
	va_start(args, fmt);
	vsnprintf(config->error, sizeof(config->error), fmt, args);
	va_end(args);
	text__tame(config->error);
}

static void move_to(struct parser *p, const char *to)
{
	for (; p->at < to; p->at++) {
		if (*p->at == '\n') {
			p->line = p->at + 1;
			p->line_nr++;
		}
	}
}

static void skip_line(struct parser *p)
{
	p->at += strcspn(p->at, "\n");
}

static void reject_line(struct parser *p, const char *problem)
{
	char text[400];

	scnprintf(text, sizeof(text), "%.*s", (int)strcspn(p->line, "\n"), p->line);
	strreplace(text, '\t', ' ');
	set_error(p->config, "%s, line %d: %s: %s", p->path, p->line_nr, problem,
		  text + run_line__blanks(text));
	skip_line(p);
}

static void warn_ignored(const struct parser *p, int line_nr, const char *key, const char *prefix,
			 const char *section)
{
	if (p->warnings)
		fprintf(p->warnings, DAEMON_WARNING "%s, line %d: [%s%s] has no key '%s'\n",
			p->path, line_nr, prefix, section, key);
}

static size_t name_length(const char *text, bool dots)
{
	size_t len = 0;

	/* The kernel's isalnum() knows Latin-1, and takes a no-break space's first byte too. */
	while ((isalnum(text[len]) && !run_line__blanks(text + len)) || text[len] == '-' ||
	       text[len] == '_' || (dots && text[len] == '.'))
		len++;
	return len;
}

/*
 * The read_ functions return NULL, or what is wrong.
 *
 * This one reads [name] or [name "subsection"]. The daemon has no use for a subsection,
 * so it only adds a dot to the name, which then matches none of ours.
 */
static const char *read_section(struct parser *p)
{
	const char *name = p->at + 1 + run_line__blanks(p->at + 1);
	size_t len = name_length(name, true);
	const char *at = name + len + run_line__blanks(name + len);
	bool subsection = *at == '"';

	if (subsection) {
		for (at++; *at && *at != '\n' && *at != '"'; at++)
			at += *at == '\\' && at[1] && at[1] != '\n';
		at += *at == '"';
	}
	if (!len || *at != ']')
		return "a section is a name of letters, digits, '-' and '_' in brackets";

	scnprintf(p->section, sizeof(p->section), "%.*s%s", (int)len, name, subsection ? "." : "");
	for (char *c = p->section; *c; c++)
		*c = tolower(*c);
	p->at = at + 1;
	return NULL;
}

/* Reads any value but a run line. With @out NULL, the value is only passed over. */
static const char *read_value(struct parser *p, struct strbuf *out)
{
	static const char escapes[] = "tnb\\\"", meanings[] = "\t\n\b\\\"";
	bool quoted = false, started = false, blank = false;

	for (; *p->at && *p->at != '\n'; move_to(p, p->at + 1)) {
		char c = *p->at;

		if (!quoted && run_line__blanks(p->at)) {
			p->at += run_line__blanks(p->at) - 1;
			blank = true;
			continue;
		}
		if (!quoted && strchr("#;", c)) {
			if (out && run_line__cuts_word(p->at, started && !blank))
				return RUN_LINE_CUT_WORD;
			skip_line(p);
			break;
		}
		if (out && blank && started && strbuf_addch(out, ' '))
			return "out of memory";
		blank = false;

		if (c == '"') {
			quoted = !quoted;
			continue;
		}
		if (c == '\\') {
			if (!p->at[1] || *++p->at == '\n')
				continue;
			if (!strchr(escapes, *p->at))
				return "a backslash must be written twice";
			c = meanings[strchr(escapes, *p->at) - escapes];
		}
		started = true;
		if (out && strbuf_addch(out, c))
			return "out of memory";
	}
	return quoted ? "a double quote is not closed" : NULL;
}

static const char *read_base(struct parser *p)
{
	struct strbuf base = STRBUF_INIT;
	const char *problem = read_value(p, &base) ?: base.len ? NULL : "the base is empty";

	if (!problem) {
		free(p->config->base);
		p->config->base = strbuf_detach(&base, NULL);
	}
	strbuf_release(&base);
	return problem;
}

static struct session_config *session_named(struct parser *p, const char *name)
{
	struct session_config *session;

	list_for_each_entry(session, &p->config->sessions, node) {
		if (!strcmp(session->name, name))
			return session;
	}
	if (p->nr_sessions == SESSIONS_MAX)
		return NULL;
	session = calloc(1, sizeof(*session) + strlen(name) + 1);
	if (session) {
		memcpy(session->name, name, strlen(name));
		list_add_tail(&session->node, &p->config->sessions);
		p->nr_sessions++;
	}
	return session;
}

static const char *read_session_key(struct parser *p, const char *name, const char *key)
{
	struct session_config *session;
	const char *end, *problem;
	char **words;

	if (strlen(name) > NAME_LIMIT || strchr(name, '.'))
		return "a session's name is up to 99 letters, digits, '-' and '_'";
	session = session_named(p, name);
	if (!session)
		return "too many sessions";

	if (strcasecmp(key, "run")) {
		if (!session->stray_line) {
			scnprintf(session->stray_key, sizeof(session->stray_key), "%s", key);
			session->stray_line = p->line_nr;
		}
		return read_value(p, NULL);
	}

	words = run_line__split(p->at, &end, &problem);
	move_to(p, end);
	if (words) {
		free(session->words);
		session->words = words;
	}
	return problem;
}

static const char *read_setting(struct parser *p)
{
	size_t len = name_length(p->at, false);
	const char *equals = p->at + len + run_line__blanks(p->at + len);
	bool in_daemon = !strcmp(p->section, "daemon");
	char key[64];

	if (!isalpha(*p->at) || *equals != '=')
		return "expected [section] or key = value";
	if (!*p->section)
		return "a key before the first [section]";
	scnprintf(key, sizeof(key), "%.*s", (int)len, p->at);
	p->at = equals + 1;

	if (strstarts(p->section, SESSION_PREFIX))
		return read_session_key(p, p->section + strlen(SESSION_PREFIX), key);
	if (in_daemon && !strcasecmp(key, "base"))
		return read_base(p);
	if (strcasecmp(key, "run") || !strcmp(p->section, "alias")) {
		if (in_daemon)
			warn_ignored(p, p->line_nr, key, "", p->section);
		return read_value(p, NULL);
	}

	/* This 'run' is under a header that is mistyped, or renamed to turn the session off. */
	if (p->warnings)
		fprintf(p->warnings,
			DAEMON_WARNING "%s, line %d: not run, as [%s] is no [session-NAME]\n",
			p->path, p->line_nr, p->section);
	free(run_line__split(p->at, &equals, &(const char *){ NULL }));
	move_to(p, equals);
	return NULL;
}

static void check_sessions(struct parser *p)
{
	struct session_config *session;

	list_for_each_entry(session, &p->config->sessions, node) {
		if (!session->words)
			set_error(p->config,
				  "%s, line %d: unknown key '%s'; [session-%s] needs 'run'",
				  p->path, session->stray_line, session->stray_key, session->name);
		else if (session->stray_line)
			warn_ignored(p, session->stray_line, session->stray_key, SESSION_PREFIX,
				     session->name);
	}
}

static void parse(struct parser *p)
{
	while (*p->at) {
		const char *problem = NULL;

		if (*p->at == '\n')
			move_to(p, p->at + 1);
		else if (run_line__blanks(p->at))
			p->at += run_line__blanks(p->at);
		else if (strchr("#;", *p->at))
			skip_line(p);
		else
			problem = *p->at == '[' ? read_section(p) : read_setting(p);
		if (problem)
			reject_line(p, problem);
	}
	check_sessions(p);
}

/* Turns CRLF and a lone CR into LF. */
static void unify_line_ends(char *text)
{
	char *out = text;

	for (; *text; text++) {
		if (*text != '\r' || text[1] != '\n')
			*out++ = *text == '\r' ? '\n' : *text;
	}
	*out = '\0';
}

void daemon_config__load(struct daemon_config *config, const char *path, FILE *warnings)
{
	struct parser p = { .config = config, .path = path, .warnings = warnings, .line_nr = 1 };
	FILE *file = fopen(path, "re");
	char *text = file ? calloc(1, FILE_MAX + 2) : NULL;
	size_t size = text ? fread(text, 1, FILE_MAX + 1, file) : 0;

	*config = (struct daemon_config){ .sessions = LIST_HEAD_INIT(config->sessions) };
	if (!text || ferror(file)) {
		set_error(config, "cannot read the config %s: %s", path, strerror(errno));
	} else if (size > FILE_MAX) {
		set_error(config, "%s is no config: it has over 1M", path);
	} else if (strlen(text) != size) {
		set_error(config, "%s has NUL bytes, as UTF-16 has; save it as UTF-8", path);
	} else {
		unify_line_ends(text);
		p.at = text + (strstarts(text, BOM) ? strlen(BOM) : 0);
		p.line = p.at;
		parse(&p);
	}
	free(text);
	if (file)
		fclose(file);
}

void daemon_config__exit(struct daemon_config *config)
{
	struct session_config *session, *next;

	list_for_each_entry_safe(session, next, &config->sessions, node) {
		free(session->words);
		free(session);
	}
	free(config->base);
}
