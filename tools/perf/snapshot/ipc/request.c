// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include "common/text.h"
#include "snapshot/ipc/protocol.h"
#include "snapshot/ipc/request.h"

#define SEPARATORS	BLANKS ","
#define MAX_DIGITS	19

static const char *const verbs[REQUEST__UNKNOWN] = {
	[REQUEST__TAKE]		= "take",
	[REQUEST__NOTIFY]	= PERFCTL_VERB,
	[REQUEST__DUMP]		= "dump",
	[REQUEST__DROP]		= "drop",
	[REQUEST__LIST]		= "list",
	[REQUEST__STATUS]	= "status",
	[REQUEST__METRICS]	= "metrics",
	[REQUEST__SUMMARY]	= "summary",
};

bool id_list__parse(const char *text, struct id_list *list, struct error_text *error)
{
	list->nr = 0;
	for (size_t len; *(text += strspn(text, SEPARATORS)); text += len) {
		len = strcspn(text, SEPARATORS);
		if (strspn(text, "0123456789") != len || len > MAX_DIGITS) {
			snprintf(error->s, sizeof(error->s),
				 "no snapshot has the id '%.*s'; 'perf snapshot list' shows them",
				 (int)min_t(size_t, len, 32), text);
			text__tame(error->s);
			return false;
		}
		if (list->nr == REQUEST_MAX_IDS) {
			snprintf(error->s, sizeof(error->s), "a request has at most %d ids",
				 REQUEST_MAX_IDS);
			return false;
		}
		list->ids[list->nr++] = strtoull(text, NULL, 10);
	}
	return true;
}

static bool is_word(const char *text, size_t len, const char *word)
{
	return strlen(word) == len && !strncasecmp(text, word, len);
}

/* Returns what is wrong, or NULL if nothing is or @request's error says it already. */
static const char *parse_line(const char *line, struct request *request)
{
	const char *verb = line + strspn(line, BLANKS);
	size_t len = strcspn(verb, BLANKS);
	const char *args = verb + len + strspn(verb + len, BLANKS);

	request->verb = 0;
	while (request->verb < REQUEST__UNKNOWN && !is_word(verb, len, verbs[request->verb]))
		request->verb++;

	switch (request->verb) {
	case REQUEST__TAKE:
		return label__parse(args, request->label);
	case REQUEST__NOTIFY:
		label__mend(args, request->label);
		return NULL;
	case REQUEST__DUMP:
	case REQUEST__DROP:
		id_list__parse(args, &request->list, &request->error);
		return NULL;
	case REQUEST__LIST:
	case REQUEST__STATUS:
	case REQUEST__METRICS:
	case REQUEST__SUMMARY:
		request->json = is_word(args, strcspn(args, BLANKS), "-j");
		return NULL;
	case REQUEST__UNKNOWN:
	default:
		return "the recorder does not know that request";
	}
}

bool request__parse(const char *bytes, size_t size, struct request *request)
{
	const char *end = size ? memchr(bytes, '\n', min_t(size_t, size, REQUEST_MAX)) : NULL;
	const char *problem;
	char line[REQUEST_MAX];

	if (!end && size < REQUEST_MAX)
		return false;

	/* Leave the 32K of ids alone: to clear them would slow every take. */
	memset(request, 0, offsetof(struct request, list.ids));
	request->verb = REQUEST__UNKNOWN;
	if (!end) {
		snprintf(request->error.s, sizeof(request->error.s),
			 "a request has at most %d bytes", REQUEST_MAX);
		return true;
	}

	/* A line with a NUL in it is refused, rather than obeyed up to the NUL. */
	size = memchr(bytes, '\0', end - bytes) ? 0 : end - bytes;
	memcpy(line, bytes, size);
	line[size] = '\0';
	problem = parse_line(line, request);
	if (problem)
		snprintf(request->error.s, sizeof(request->error.s), "%s", problem);
	return true;
}
