// SPDX-License-Identifier: GPL-2.0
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
	hash_index__clear(&input->by_name);
	batch_dataset__exit(&input->dataset);
	batch_reader__exit(&input->reader);
	if (input->reader.file && input->reader.file != stdin)
		fclose(input->reader.file);
}

const char *event_list__next(const char **list, size_t *len)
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

/* "cycles" also names "cycles:u" and "cycles@CPU0". */
static bool is_named(const struct batch_column *column, const char *name, size_t len)
{
	return !strncasecmp(column->name, name, len) && strchr(":@#", column->name[len]);
}

/* Shows the columns in @list. False, with the choices, if some name is of no column. */
static bool select_columns(const struct batch_input *input, const char *list)
{
	const struct batch_reader *reader = &input->reader;
	size_t len;
	const char *name = event_list__next(&list, &len);
	bool found = false;

	for (; name; name = event_list__next(&list, &len)) {
		found = false;
		for (size_t i = 0; i < reader->nr_columns; i++) {
			bool named = is_named(&reader->columns[i], name, len);

			reader->columns[i].is_shown |= named;
			found |= named;
		}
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
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	char title[256];

	*input = (struct batch_input){ .path = path, .view = view, .dataset.label = view->label };
	if (!file) {
		batch__complain("cannot open '%s': %s%s", path, strerror(errno),
				errno == ENOENT ? "; 'perf batch record' makes one" : "");
		return false;
	}
	if (!batch_reader__init(&input->reader, file))
		return batch_input__conclude(input);
	for (size_t i = 0; i < input->reader.nr_columns; i++) {
		struct batch_column *column = &input->reader.columns[i];
		int width = (int)strlen(batch_column__title(column, title, sizeof(title)));

		input->title_width = max(input->title_width, width);
		column->is_shown = !view->events;
	}
	return !view->events || select_columns(input, view->events);
}

bool batch_input__load_labels(struct batch_input *input)
{
	bool fits = true;

	while (fits && input->by_name.nr < input->reader.nr_columns)
		fits = column_index__add(&input->by_name, input->reader.columns);
	input->dataset.stops_at_limit = true;
	if (!fits || !batch_dataset__load(&input->dataset, &input->reader)) {
		batch__complain("'%s' does not fit in memory; --label needs less", input->path);
		return false;
	}
	if (batch_dataset__is_pooled(&input->dataset)) {
		batch__complain("'%s' has over %d labels; --label compares one", input->path,
				MAX_LABELS);
		return false;
	}
	return true;
}
