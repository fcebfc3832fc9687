// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <stdlib.h>
#include <string.h>
#include "common/snapshot-header.h"
#include "common/text.h"
#include "util/env.h"

const char *perf_env__header_line(const struct perf_env *env, const char *start)
{
	for (int i = env->cmdline_argv ? env->nr_cmdline - 1 : -1; i >= 0; i--) {
		const char *arg = env->cmdline_argv[i];

		if (strstarts(arg, "\n# ") && strstarts(arg + 3, start))
			return arg + 3 + strlen(start);
	}
	return NULL;
}

/* Copies what follows the first @key in @text, if that is before *@end, and cuts it off. */
static void cut_field(const char *text, const char **end, const char *key, char *value, size_t size)
{
	const char *found = memmem(text, *end - text, key, strlen(key));
	const char *start = found ? found + strlen(key) : NULL;

	if (!found)
		return;
	memcpy(value, start, min((size_t)(*end - start), size - 1));
	text__tame(value);
	*end = found;
}

/* Reads @key and at most @max_digits digits, and moves *@text past them. */
static bool read_number(const char **text, const char *key, size_t max_digits, u64 *value)
{
	size_t nr_digits = strstarts(*text, key) ? strspn(*text + strlen(key), "0123456789") : 0;

	if (!nr_digits || nr_digits > max_digits)
		return false;
	*value = strtoull(*text + strlen(key), NULL, 10);
	*text += strlen(key) + nr_digits;
	return true;
}

/* The same for seconds with six decimals. */
static bool read_time(const char **text, const char *key, u64 *time)
{
	u64 seconds, microseconds;

	if (!read_number(text, key, 10, &seconds) || !read_number(text, ".", 6, &microseconds))
		return false;
	*time = seconds * NSEC_PER_SEC + microseconds * NSEC_PER_USEC;
	return true;
}

bool snapshot_header__parse(struct snapshot_header *header, const char *text)
{
	const char *end = text + strlen(text);
	u64 id, time;

	memset(header, 0, sizeof(*header));
	if (!read_number(&text, "id = ", 19, &id) || !read_time(&text, ", time = ", &time) ||
	    !strstarts(text, ", trigger = "))
		return false;
	header->id = id;
	header->time = time;
	/* From the last field to the first, because a label may contain the others' keys. */
	cut_field(text, &end, ", label = ", header->label, sizeof(header->label));
	cut_field(text, &end, ", not recorded = ", header->not_recorded,
		  sizeof(header->not_recorded));
	cut_field(text, &end, ", cause = ", header->cause, sizeof(header->cause));
	cut_field(text, &end, ", trigger = ", header->trigger, sizeof(header->trigger));
	return true;
}

bool snapshot_header__read(struct snapshot_header *header, const struct perf_env *env)
{
	return snapshot_header__parse(header, perf_env__header_line(env, SNAPSHOT_LINE) ?: "");
}

bool perf_env__snapshot_window(const struct perf_env *env, u64 *start, u64 *end)
{
	const char *text = perf_env__header_line(env, SNAPSHOT_WINDOW_LINE);

	return text && read_time(&text, "", start) && read_time(&text, ",", end) && *start < *end;
}

u64 perf_env__wall_time(const struct perf_env *env, u64 time)
{
	return env->clock.enabled ? env->clock.tod_ns + time - env->clock.clockid_ns : 0;
}
