// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <string.h>
#include <strings.h>
#include "common/text.h"
#include "stat/batch/report/column.h"
#include "stat/batch/report/input.h"

bool batch_input__conclude(const struct batch_input *input)
{
	fflush(stdout);
	batch_losses__print(&input->reader.losses, input->path);
	if (input->reader.problem)
		batch__complain("cannot read %s'%s': %s",
				input->reader.batch.number ? "the rest of " : "", input->path,
				input->reader.problem);
	return !input->reader.problem;
}

void batch_input__close(struct batch_input *input)
{
	batch_reader__exit(&input->reader);
	if (input->file && input->file != stdin)
		fclose(input->file);
}

/* Takes the next name off *@list. As in perf's -e, a comma between slashes is part of it. */
static const char *next_name(const char **list, size_t *len)
{
	const char *name = *list + strspn(*list, BLANKS ","), *end = name;

	for (bool in_terms = false; *end && (*end != ',' || in_terms); end++)
		in_terms ^= *end == '/';
	*list = end;
	while (end > name && strchr(BLANKS, end[-1]))
		end--;
	*len = end - name;
	return *len ? name : NULL;
}

static bool is_named(const struct batch_column *column, const char *name, size_t len)
{
	return !strncasecmp(column->name, name, len) && strchr(":@#", column->name[len]);
}

bool batch_view__shows(const struct batch_view *view, const struct batch_column *column)
{
	const char *list = view->events, *name;
	size_t len;

	while (list && (name = next_name(&list, &len))) {
		if (is_named(column, name, len))
			return true;
	}
	return !list;
}

/* False, with the choices, if some name in @list is of no column. */
static bool has_columns(const struct batch_input *input, const char *list)
{
	const struct batch_reader *reader = &input->reader;
	size_t len;
	const char *name = next_name(&list, &len);
	bool found = false;

	for (; name; name = next_name(&list, &len)) {
		found = false;
		for (size_t i = 0; i < reader->nr_columns; i++)
			found |= is_named(&reader->columns[i], name, len);
		if (!found)
			break;
	}
	if (found)
		return true;
	batch__complain("'%s' has no event '%.*s'. It has:", input->path, (int)len, name ?: "");
	for (size_t i = 0; i < reader->nr_columns; i++)
		fprintf(stderr, "  %s\n", reader->columns[i].name);
	return false;
}

bool batch_input__open(struct batch_input *input, const char *path, const struct batch_view *view)
{
	*input = (struct batch_input){
		.path = path, .file = strcmp(path, "-") ? fopen(path, "re") : stdin,
	};
	if (!input->file) {
		batch__complain("cannot open '%s': %s%s", path, strerror(errno),
				errno == ENOENT ? "; 'perf batch record' makes one" : "");
		return false;
	}
	if (!batch_reader__init(&input->reader, input->file))
		return batch_input__conclude(input);
	return !view->events || has_columns(input, view->events);
}

int batch_input__title_width(const struct batch_input *input)
{
	const struct batch_column *columns = input->reader.columns;
	size_t width = 0;
	char title[256];

	for (size_t i = 0; i < input->reader.nr_columns; i++)
		width = max(width, strlen(batch_column__title(&columns[i], title, sizeof(title))));
	return (int)width;
}
