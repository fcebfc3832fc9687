// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <strings.h>
#include "common/array.h"
#include "common/text.h"
#include "stat/batch/compare/record-args.h"
#include "stat/batch/report/input.h"

static void add_part(struct record_args *args, const char *text, size_t len)
{
	char *word = array__make_room(&args->words, &args->size, args->nr + 1) ?
		     strndup(text, len) : NULL;

	if (word)
		args->words[args->nr++] = word;
	args->failed |= !word;
}

void record_args__add(struct record_args *args, const char *word)
{
	add_part(args, word, strlen(word));
}

void record_args__add_events(struct record_args *args, const char *list)
{
	struct strbuf events = STRBUF_INIT;
	const char *name;
	size_t len;

	while ((name = event_list__next(&list, &len))) {
		if ((len == strlen("duration") || len == strlen("duration_time")) &&
		    !strncasecmp(name, "duration_time", len)) {
			args->has_duration = true;
		} else {
			args->failed |= !!strbuf_addf(&events, ",%.*s", (int)len, name);
			args->nr_events++;
		}
	}
	if (events.len) {
		record_args__add(args, "-e");
		record_args__add(args, events.buf + 1);
	}
	strbuf_release(&events);
}

bool command__needs_shell(const char *command)
{
	static const char * const builtins[] = {
		".", ":", "cd", "command", "eval", "exec", "exit", "export", "set", "time",
		"trap", "ulimit", "umask", "unset",
	};
	const char *program = command + strspn(command, BLANKS);
	size_t len = strcspn(program, BLANKS);

	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++) {
		if (strlen(builtins[i]) == len && !strncmp(program, builtins[i], len))
			return true;
	}
	return strpbrk(command, "\n!\"#$&'()*;<>?[\\`{|~") || memchr(program, '=', len);
}

void record_args__add_command(struct record_args *args, const char *command, bool in_shell)
{
	record_args__add(args, "--");
	if (in_shell) {
		record_args__add(args, "/bin/sh");
		record_args__add(args, "-c");
		record_args__add(args, command);
		return;
	}
	while (*(command += strspn(command, BLANKS))) {
		size_t len = strcspn(command, BLANKS);

		add_part(args, command, len);
		command += len;
	}
}

void record_args__exit(struct record_args *args)
{
	for (size_t i = 0; i < args->nr; i++)
		free(args->words[i]);
	free(args->words);
}
