// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include "common/array.h"
#include "common/text.h"
#include "snapshot/recover/contents.h"

enum { STRING__TRIGGER, STRING__CAUSE, STRING__LABEL, STRING__GAP, NR_STRINGS };

const struct stored_window *store_entries__window(const struct store_entries *entries)
{
	const struct store_entry *entry = store_entries__find(entries, ENTRY__WINDOW, 0,
							      sizeof(struct stored_window));

	return entry ? (const void *)entry->data : NULL;
}

static struct snapshot *add(struct store_contents *contents, const struct chunk_loader *loader,
			    const struct stored_view *view, const char *gap)
{
	struct found_snapshot *found;
	struct snapshot *snap;

	if (!array__make_room(&contents->all, &contents->capacity, contents->nr))
		return NULL;
	found = &contents->all[contents->nr++];
	snap = &found->snap;
	found->nr_missing = chunk_loader__view(loader, view, &snap->view);
	if (found->nr_missing)
		snprintf(snap->gap, sizeof(snap->gap), "%" PRIu64 " chunks that its store lacked%s",
			 found->nr_missing, *gap ? "; " : "");
	strlcpy(snap->gap + strlen(snap->gap), gap, sizeof(snap->gap) - strlen(snap->gap));
	text__tame(snap->gap);
	return snap;
}

static int add_snapshot(struct store_contents *contents, const struct chunk_loader *loader,
			struct store_entry *entry)
{
	const struct stored_snapshot *stored = (const void *)entry->data;
	const char *strings[NR_STRINGS];
	struct snapshot *snap;

	if (!store_entry__strings(entry, sizeof(*stored), strings, NR_STRINGS) ||
	    strlen(strings[STRING__TRIGGER]) > TRIGGER_MAX) {
		loader->entries->damaged = true;
		return 0;
	}
	snap = add(contents, loader, &stored->view, strings[STRING__GAP]);
	if (!snap)
		return -ENOMEM;
	snap->id = entry->header.key;
	snap->time = stored->time;
	snap->wall_time = stored->wall_time;
	snap->take.by_group = stored->by_group;
	snap->take.trigger = strings[STRING__TRIGGER];
	text__tame(entry->data + sizeof(*stored));
	strlcpy(snap->take.cause, strings[STRING__CAUSE], sizeof(snap->take.cause));
	text__tame(snap->take.cause);
	label__mend(strings[STRING__LABEL], snap->take.label);
	return 0;
}

static int add_window(struct store_contents *contents, const struct chunk_loader *loader,
		      const struct stored_window *window, int pid)
{
	u64 last_id = contents->nr ? contents->all[contents->nr - 1].snap.id : 0;
	struct snapshot *snap = add(contents, loader, &window->view, "");

	if (!snap)
		return -ENOMEM;
	snap->id = max(last_id, window->last_id) + 1;
	snap->time = window->view.end;
	snap->wall_time = window->wall_time;
	snap->take = (struct take){ .trigger = WINDOW_TRIGGER, .label = WINDOW_LABEL };
	snprintf(snap->take.cause, sizeof(snap->take.cause), "recorder %d", pid);
	return 0;
}

int store_contents__find(struct store_contents *contents, const struct chunk_loader *loader,
			 int pid)
{
	const struct stored_window *window = store_entries__window(loader->entries);
	struct store_entry *entry;
	int err = 0;

	*contents = (struct store_contents){ .nr_misses = window ? window->nr_misses : 0 };
	store_entries__for_each(loader->entries, entry, ENTRY__SNAPSHOT)
		err = err ?: add_snapshot(contents, loader, entry);
	if (!err && window && window->view.first)
		err = add_window(contents, loader, window, pid);
	return err;
}
