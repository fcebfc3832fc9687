// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>
#include <math.h>
#include <string.h>
#include "common/text.h"
#include "stat/batch/report/column.h"
#include "stat/batch/report/tree.h"

#define VALUE_WIDTH	9
/* A name has a slash before it, and each of its bytes may need a backslash. */
#define PATH_SIZE	(REGION_DEPTH_MAX * (2 * LABEL_MAX + 1) + 1)

static bool has_regions(const struct batch_group *group)
{
	return group->root && group->root->child;
}

static const char *title_of(const struct region *region)
{
	return !region->depth ? "(batch)" : *region->name ? region->name : "(no name)";
}

static int indented_width(const struct region *region)
{
	return 2 * (int)region->depth + text__width(title_of(region));
}

/* NAN if the event was never counted. */
static double count_of(const struct batch_group *group, const struct region *region, size_t column,
		       bool self)
{
	if (!group->series[column].nr_counted)
		return NAN;
	return (double)(self ? region__self(region, column) : region->totals[column]);
}

static void print_headings(const struct batch_input *input, int width)
{
	char title[256];

	printf("\n  Regions, summed over all batches:\n  %*s %9s", width, "", "");
	for (size_t i = 0; i < input->reader.nr_columns; i++) {
		const struct batch_column *column = &input->reader.columns[i];

		if (column->is_shown)
			printf("  %*s", 2 * VALUE_WIDTH + 1,
			       batch_column__title(column, title, sizeof(title)));
	}
	printf("\n  %-*s %9s", width, "region", "calls");
}

/* Prints a region's counts or, with no @region, their headings. */
static void print_counts(const struct batch_input *input, const struct batch_group *group,
			 const struct region *region)
{
	for (size_t i = 0; i < input->reader.nr_columns; i++) {
		const struct batch_column *column = &input->reader.columns[i];
		struct value_text total = { "total" }, self = { "self" };
		char buf[256];
		int width = (int)strlen(batch_column__title(column, buf, sizeof(buf)));

		if (!column->is_shown)
			continue;
		if (region) {
			total = batch_column__rounded(column, count_of(group, region, i, false));
			self = batch_column__rounded(column, count_of(group, region, i, true));
		}
		printf("  %*s %*s", max(width - VALUE_WIDTH - 1, VALUE_WIDTH), total.s, VALUE_WIDTH,
		       self.s);
	}
	putchar('\n');
}

void batch__print_tree(const struct batch_input *input, const struct batch_group *group)
{
	const struct region *region;
	int width = 0;

	if (!has_regions(group))
		return;
	for (region = group->root; region; region = region__next(region))
		width = max(width, indented_width(region));
	print_headings(input, width);
	print_counts(input, group, NULL);
	for (region = group->root; region; region = region__next(region)) {
		printf("  %*s%s%*s %9" PRIu64, 2 * (int)region->depth, "", title_of(region),
		       width - indented_width(region), "", region->nr_calls);
		print_counts(input, group, region);
	}
}

/* Writes the path so that it ends at @end, and returns its start. */
static const char *path_of(const struct region *region, char *end)
{
	*end = '\0';
	for (; region->depth; region = region->parent) {
		for (size_t i = strlen(region->name); i--;) {
			*--end = region->name[i];
			if (*end == '/' || *end == '\\')
				*--end = '\\';
		}
		*--end = '/';
	}
	return end;
}

static void put_lines(struct line_writer *out, const struct batch_input *input,
		      const struct batch_group *group, const struct region *region)
{
	char room[PATH_SIZE];
	const char *path = path_of(region, room + sizeof(room) - 1);

	for (size_t i = 0; i < input->reader.nr_columns; i++) {
		const struct batch_column *column = &input->reader.columns[i];

		if (!column->is_shown)
			continue;
		line_writer__text(out, "label", group->label);
		line_writer__text(out, "path", path);
		line_writer__text(out, "region", region->name);
		batch_column__put(NULL, region->depth, out, "depth");
		batch_column__put(NULL, (double)region->nr_calls, out, "calls");
		line_writer__text(out, "event", column->name);
		line_writer__text(out, "unit", column->unit);
		batch_column__put(column, count_of(group, region, i, false), out, "total");
		batch_column__put(column, count_of(group, region, i, true), out, "self");
		line_writer__end(out);
	}
}

bool batch__print_trees(const struct batch_input *input)
{
	struct line_writer out = { .separator = input->view->separator };
	bool found = false;

	for (size_t i = 0; i < input->dataset.nr_groups; i++) {
		const struct batch_group *group = input->dataset.groups[i];

		if (!has_regions(group))
			continue;
		found = true;
		if (!input->view->json && !out.separator) {
			printf("\n%s:\n", batch_group__title(group));
			batch__print_tree(input, group);
			continue;
		}
		for (const struct region *at = group->root; at; at = region__next(at))
			put_lines(&out, input, group, at);
	}
	line_writer__exit(&out);
	return found;
}
