// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "util/debug.h"
#include "wall/alloc.h"
#include "wall/export.h"
#include "wall/report.h"
#include "wall/trace.h"

/* Puts the frames of @stack in @frames, from the leaf. Returns how many there are. */
static size_t split(struct profile *profile, const struct wall_stack *stack, u32 *frames,
		    size_t room)
{
	char *text = wall__or_exit(strdup(stack->frames));
	size_t depth = 0;

	for (char *end = text + strlen(text); end && depth < room;) {
		*end = '\0';
		end = memrchr(text, ';', end - text);
		frames[depth++] = profile__frame(profile, end ? end + 1 : text, 0);
	}
	free(text);
	return depth;
}

static void add_row(struct profile *profile, const struct wall_row *row)
{
	const struct wall_key *key = &row->key;
	/* Only the row of an idle crowd has a thread. It gets the width of one member. */
	size_t nr = key->thread ? key->thread->nr_members : 1;
	u32 frames[PROFILE_MAX_DEPTH];
	size_t depth = key->stack ? split(profile, key->stack, frames, ARRAY_SIZE(frames) - 3) : 0;
	char crowd[48];

	frames[depth++] = profile__frame(profile, wall_state__frame(key->state), 0);
	snprintf(crowd, sizeof(crowd), "[one of %zu idle threads]", nr);
	if (nr > 1)
		frames[depth++] = profile__frame(profile, crowd, 0);
	frames[depth++] = profile__frame(profile, key->comm, 0);
	profile__add(profile, profile__stack(profile, frames, depth), (double)row->ns / (double)nr);
}

static int write_sums(const struct wall_sums *sums, const struct wall_reader *reader,
		      struct export_output *output)
{
	struct profile profile;
	int err;

	profile__init(&profile);
	profile.kind = profile__text(&profile, "wall");
	profile.is_time = true;
	profile.origin = reader->origin;
	profile__cover(&profile, reader->first_selected, reader->last_selected);
	for (size_t i = 0; i < sums->rows.nr; i++)
		add_row(&profile, sums->rows.all[i]);
	err = export_output__write(output, &profile);
	profile__exit(&profile);
	if (sums->roles.nr && sums->roles.all[sums->roles.nr - 1]->totals.is_idle)
		pr_err("Each crowd of idle threads is drawn as one thread; --idle draws them all.\n");
	return err;
}

static int write_profile(struct wall_selection *selection, bool shows_idle,
			 struct export_output *output)
{
	struct wall_reader reader = {};
	struct wall_sums sums = {};
	int err = wall__sum_up(&reader, &sums, selection, (struct wall_question){
		.view = VIEW__STACK, .folds = !shows_idle, .under_symbol = selection->symbol,
	});

	err = err ?: write_sums(&sums, &reader, output);
	wall_sums__exit(&sums);
	wall_reader__exit(&reader);
	return err;
}

int wall__export(struct wall_selection *selection, bool shows_idle, struct export_output *output)
{
	int err = export_output__open(output, selection->path);

	if (err)
		return err;
	if (output->format == EXPORT__TRACE_JSON)
		err = wall__write_trace(selection, output->file);
	else
		err = write_profile(selection, shows_idle, output);
	return export_output__close(output, err);
}
