// SPDX-License-Identifier: GPL-2.0
/* A store's entries are added, replaced and removed at random, and read back beside a model. */
#include <stdlib.h>
#include "snapshot/store/crash-store.h"
#include "snapshot/store/entries.h"
#include "tests/unit/unit.h"

#define CAP	(4UL << 20)
#define KEYS	32

struct model {
	u32	handle;
	bool	is_there;
	u64	word;
	size_t	size;
	char	rest[1000];
};

static bool claim(struct crash_store *store __maybe_unused, u64 offset __maybe_unused,
		  u64 size __maybe_unused)
{
	return true;
}

static void change(struct crash_store *store, struct model *model, u64 key)
{
	struct new_entry entry = {
		.type = ENTRY__FILE, .key = key, ENTRY_FIXED(&model->word), .rest = model->rest,
	};

	model->is_there = unit__random(4);
	if (!model->is_there) {
		crash_store__remove(store, &model->handle);
		return;
	}
	model->word = unit__random(1 << 30);
	model->size = unit__random(sizeof(model->rest));
	for (size_t i = 0; i < model->size; i++)
		model->rest[i] = (char)unit__random(256);
	entry.rest_size = model->size;
	CHECK(crash_store__put(store, &model->handle, &entry));
}

static void check_entry(const struct store_entry *entry, const struct model *model)
{
	CHECK_EQ(!!entry, model->is_there);
	if (!entry)
		return;
	CHECK_EQ(entry->header.size, sizeof(model->word) + model->size);
	CHECK(!memcmp(entry->data, &model->word, sizeof(model->word)));
	CHECK(!memcmp(entry->data + sizeof(model->word), model->rest, model->size));
}

UNIT_TEST(store_reads_back_its_latest_entries)
{
	struct crash_store store = { .claim = claim };
	size_t size = crash_store__size(CAP);
	static struct model models[KEYS];
	void *file = calloc(1, size);

	CHECK_EQ(crash_store__init(&store, file, CAP), 0);
	/* Far more cells are written than there are, so freed ones must come back. */
	for (int round = 0; round < 200; round++) {
		struct store_entries entries;

		for (int i = 0; i < 100; i++) {
			u32 key = unit__random(KEYS);

			change(&store, &models[key], key);
		}
		CHECK_EQ(store_entries__read(&entries, file, size), 0);
		CHECK(!entries.damaged);
		for (u32 key = 0; key < KEYS; key++) {
			check_entry(store_entries__find(&entries, ENTRY__FILE, key, 0),
				    &models[key]);
		}
		store_entries__exit(&entries);
	}
	crash_store__exit(&store);
	free(file);
}
