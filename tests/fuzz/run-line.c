// SPDX-License-Identifier: GPL-2.0
/* The value of 'run =' in a daemon's config: its words, quoted again, give the same words. */
#include "daemon/run-line.h"
#include "fuzz.h"

/* NULL if a word has a newline, which cannot be quoted. */
static char *quote(char **words, size_t size)
{
	char *line = malloc(8 * size + 16), *out = line;

	for (; *words; words++) {
		*out++ = '\'';
		for (const char *c = *words; *c; c++)
			out += *c == '\'' ? sprintf(out, "'\\''") : sprintf(out, "%c", *c);
		out += sprintf(out, "' ");
	}
	*out = '\0';
	if (!strchr(line, '\n'))
		return line;
	free(line);
	return NULL;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size), *line = NULL, **words, **again = NULL;
	const char *end, *problem = NULL;

	words = run_line__split(text, &end, &problem);
	CHECK(words || problem);
	if (words) {
		CHECK(end >= text && end <= text + strlen(text) && (!*end || *end == '\n'));
		line = quote(words, size);
	}
	if (line) {
		again = run_line__split(line, &end, &problem);
		CHECK(again);
		for (size_t i = 0; words[i] || again[i]; i++)
			CHECK(words[i] && again[i] && !strcmp(words[i], again[i]));
	}
	free(again);
	free(line);
	free(words);
	free(text);
	return 0;
}
