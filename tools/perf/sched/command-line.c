// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <subcmd/parse-options.h>
#include "sched/command-line.h"
#include "util/env.h"
#include "util/record.h"

static bool needs_value(const struct option *option)
{
	return option->type != OPTION_BOOLEAN && option->type != OPTION_INCR &&
	       !(option->flags & (PARSE_OPT_NOARG | PARSE_OPT_OPTARG));
}

static const struct option *find_short_option(char letter)
{
	for (const struct option *option = record_options; option->type != OPTION_END; option++) {
		if (option->short_name == letter)
			return option;
	}
	return NULL;
}

/* @name may be abbreviated. */
static const struct option *find_long_option(const char *name, size_t len)
{
	const struct option *found = NULL;

	for (const struct option *option = record_options; option->type != OPTION_END; option++) {
		if (option->long_name && !strncmp(option->long_name, name, len) &&
		    (!found || !option->long_name[len]))
			found = option;
	}
	return found;
}

/* The last option in @word, which may bundle several; or NULL if unknown. @rest is what follows. */
static const struct option *last_option(const char *word, const char **rest)
{
	const struct option *option = NULL;

	if (word[1] == '-') {
		*rest = strchrnul(word, '=');
		return find_long_option(word + 2, *rest - word - 2);
	}
	for (*rest = word + 1; **rest;) {
		option = find_short_option(*(*rest)++);
		if (!option || needs_value(option) || option->flags & PARSE_OPT_OPTARG)
			break;
	}
	return option;
}

bool command_line__has_option(const struct perf_env *env, const char *name)
{
	const struct option *wanted = find_long_option(name, strlen(name));
	const char **words = env->cmdline_argv;
	int at = 0;

	if (!words)
		return false;
	while (at < env->nr_cmdline && strcmp(words[at], "record"))
		at++;
	for (at++; at < env->nr_cmdline && *words[at] == '-' && strcmp(words[at], "--"); at++) {
		const char *rest;
		const struct option *option = last_option(words[at], &rest);

		if (option && option == wanted)
			return true;
		/* An option of another version of perf may have a value too. */
		if (!*rest && at + 1 < env->nr_cmdline &&
		    (option ? needs_value(option) : *words[at + 1] != '-'))
			at++;
	}
	return false;
}
