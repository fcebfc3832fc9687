// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/ctype.h>
#include <string.h>
#include "common/text.h"
#include "common/units.h"
#include "snapshot/trigger/values.h"

const char *const pressure_names[PRESSURE__MAX] = {
	[PRESSURE__CPU]		= "cpu",
	[PRESSURE__MEMORY]	= "memory",
	[PRESSURE__IO]		= "io",
};

int value__parse_time(const char *text, u64 *ns)
{
	char word[WORD_SIZE];

	*ns = 0;
	if (text__word(text, word, sizeof(word)))
		return -EINVAL;
	if (!strcmp(word, "0"))
		return 0;
	return units__parse_duration(word, ns) || *ns > VALUE_MAX_TIME ? -EINVAL : 0;
}

/* Returns hundredths of a percent, or 0 if @text is no percentage. */
static unsigned int parse_percent(const char *text)
{
	unsigned int share = 0;

	for (text += strspn(text, BLANKS); isdigit(*text) && share <= 10000; text++)
		share = share * 10 + (*text - '0') * 100;
	if (*text == '.' && isdigit(text[1])) {
		text++;
		for (unsigned int scale = 10; scale && isdigit(*text); scale /= 10)
			share += (*text++ - '0') * scale;
	}
	text += strspn(text, BLANKS);
	text += *text == '%';
	return *text || share > 10000 ? 0 : share;
}

/* A cgroup's name may have an '@' and a ':' too, as in getty@tty1.service. */
int value__parse_pressure(const char *text, struct pressure_limit *limit)
{
	size_t len = text__unwrap(&text);
	const char *at = memchr(text, '@', len);
	size_t head = at ? (size_t)(at - text) : len;
	char word[WORD_SIZE], *colon;
	int resource;

	if (head >= sizeof(word))
		return -EINVAL;
	while (head && strchr(BLANKS, text[head - 1]))
		head--;
	*(char *)mempcpy(word, text, head) = '\0';
	colon = strchr(word, ':');
	if (!colon)
		return -EINVAL;
	*colon = '\0';
	resource = text__choice(word, pressure_names, PRESSURE__MAX);
	if (resource < 0)
		return resource;
	*limit = (struct pressure_limit){
		.resource = resource, .share = parse_percent(colon + 1),
		.cgroup = at ? at + 1 : NULL, .cgroup_len = at ? text + len - at - 1 : 0,
	};
	return limit->share && (!at || limit->cgroup_len) ? 0 : -EINVAL;
}

/* Drops empty and "." parts, in place. False if there is a "..". */
static bool tidy_path(char *path)
{
	char *out = path;

	for (const char *in = path; *(in += strspn(in, "/"));) {
		size_t len = strcspn(in, "/");

		if (len == 2 && !strncmp(in, "..", len))
			return false;
		if (len != 1 || *in != '.') {
			if (out != path)
				*out++ = '/';
			out = (char *)memmove(out, in, len) + len;
		}
		in += len;
	}
	*out = '\0';
	return true;
}

static bool remove_folder(char *path, const char *folder)
{
	size_t len = strlen(folder += *folder == '/');

	if (!len || strncmp(path, folder, len) != 0 || (path[len] && path[len] != '/'))
		return false;
	len += !!path[len];
	memmove(path, path + len, strlen(path + len) + 1);
	return true;
}

int value__cgroup_name(const struct pressure_limit *limit, const char *mount, char name[PATH_MAX])
{
	char typed[PATH_MAX];

	if (limit->cgroup_len >= sizeof(typed))
		return -EINVAL;
	*(char *)mempcpy(typed, limit->cgroup, limit->cgroup_len) = '\0';
	if (text__word(typed, name, PATH_MAX))
		return -EINVAL;
	/* As /proc/PID/cgroup has it. */
	if (!strncmp(name, "0::/", 4))
		memset(name, '/', 3);
	if (!tidy_path(name))
		return -EINVAL;
	if (!remove_folder(name, mount))
		remove_folder(name, USUAL_CGROUP_MOUNT);
	return 0;
}
