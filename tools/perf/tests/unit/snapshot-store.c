// SPDX-License-Identifier: GPL-2.0
/*
 * A simulated recorder is stopped at random instructions, and its store must then have all that
 * it has acknowledged. Each sample carries the name of the file that it hits.
 */
#include <linux/kernel.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include "snapshot/recover/contents.h"
#include "tests/unit/rig.h"
#include "tests/unit/unit.h"

#define CAP	(4UL << 20)
#define PLACES	4
#define PAGES	8

/* What the recorder has told the world. */
struct promises {
	u64	last_sample;
	struct {
		u64	id, nr_samples;
	} held[PLACES];
};

struct recorder {
	struct rig		rig;
	struct promises		*promises;
	void			*file;
	struct snapshot		*held[PLACES];
	u32			file_at[PAGES];
};

static u64 room = ULLONG_MAX;

static bool claim(struct crash_store *store __maybe_unused, u64 offset __maybe_unused, u64 size)
{
	if (size > room)
		return false;
	room -= size;
	return true;
}

static void release(struct crash_store *store, u64 offset, u64 size)
{
	memset((char *)store->cells + offset, 0, size);
	room += size;
}

static void *shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	CHECK(memory != MAP_FAILED);
	return memory;
}

static void remap(struct recorder *recorder, u32 page)
{
	recorder->file_at[page] = 1 + unit__random(100000);
	rig__mmap(&recorder->rig, 1, 1, page, 1, recorder->file_at[page]);
}

static struct recorder new_recorder(void)
{
	return (struct recorder){
		.promises = shared(sizeof(struct promises)), .file = shared(crash_store__size(CAP)),
	};
}

static void recorder__start(struct recorder *recorder)
{
	struct rig *rig = &recorder->rig;

	rig__init(rig, CAP, 8 * MS, PLACES, QUEUE_FULL__REFUSE);
	rig->crash = (struct crash_store){ .claim = claim, .release = release };
	CHECK_EQ(crash_store__init(&rig->crash, recorder->file, CAP), 0);
	rig__comm(rig, 1, 1, 1, true);
	for (u32 page = 0; page < PAGES; page++)
		remap(recorder, page);
}

static void promise(u64 *where, u64 what)
{
	__atomic_store_n(where, what, __ATOMIC_SEQ_CST);
}

static void drain(struct recorder *recorder)
{
	struct rig *rig = &recorder->rig;

	rig->store.history.packs = unit__random(2);
	for (u32 nr = 1 + unit__random(1000); nr; nr--) {
		u32 page = unit__random(PAGES), dice = unit__random(1000);

		if (dice < 20)
			remap(recorder, page);
		else if (dice == 20)
			rig__ksymbol(rig, page, unit__random(2));
		rig->now += 1000;
		rig__sample(rig, 1, 1, page, recorder->file_at[page]);
	}
	history__store(&rig->store.history, rig->now);
	promise(&recorder->promises->last_sample, rig->now);
	memory_store__age(&rig->store, rig->now);
}

static void take_or_drop(struct recorder *recorder, int place)
{
	struct memory_store *store = &recorder->rig.store;
	struct snapshot *snap = recorder->held[place];

	if (snap) {
		promise(&recorder->promises->held[place].id, 0);
		snapshot_queue__remove(&store->queue, snap);
		recorder->held[place] = NULL;
		return;
	}
	snap = rig__take(&recorder->rig);
	if (!snap)
		return;
	snap->take = (struct take){ .trigger = "command", .label = "a label" };
	snapshot__store(snap, &store->history);
	recorder->held[place] = snap;
	promise(&recorder->promises->held[place].nr_samples,
		view__counts(&snap->view, &store->history.layout).samples);
	promise(&recorder->promises->held[place].id, snap->id);
}

static void step(struct recorder *recorder)
{
	drain(recorder);
	if (!unit__random(4))
		take_or_drop(recorder, (int)unit__random(PLACES));
}

static void recorder__stop(struct recorder *recorder)
{
	rig__exit(&recorder->rig);
	crash_store__exit(&recorder->rig.crash);
}

struct reading {
	struct store_entries	entries;
	struct record_layout	layout;
	struct chunk_loader	loader;
	struct store_contents	contents;
};

static struct binary *no_binary(struct chunk_loader *loader __maybe_unused, u64 key __maybe_unused,
				const struct map_note *note __maybe_unused)
{
	return NULL;
}

static char *copy_of(const struct recorder *recorder)
{
	static char *copy;

	copy = copy ?: shared(crash_store__size(CAP));
	return memcpy(copy, recorder->file, crash_store__size(CAP));
}

static void reading__start(struct reading *reading, char *file, size_t size)
{
	layout__init(&reading->layout, RIG_SAMPLE_TYPE);
	reading->loader = (struct chunk_loader){
		.entries = &reading->entries, .layout = &reading->layout, .file = file,
		.size = size, .bind = no_binary,
	};
	CHECK_EQ(store_entries__read(&reading->entries, file, size), 0);
	CHECK_EQ(chunk_loader__load(&reading->loader), 0);
	CHECK_EQ(store_contents__find(&reading->contents, &reading->loader, 1), 0);
}

static void reading__end(struct reading *reading)
{
	free(reading->contents.all);
	chunk_loader__exit(&reading->loader);
	store_entries__exit(&reading->entries);
}

/* Counts the samples. Each must have a note of its own file, unless @may_lack_files. */
static u64 check_samples(const struct view *view, bool may_lack_files, u64 *last)
{
	struct view_cursor cursor = VIEW_CURSOR(view);
	const struct mapped_file *file_at[PAGES] = {};
	const union perf_event *event;
	u64 nr = 0;

	*last = 0;
	while ((event = view_cursor__next(&cursor))) {
		const struct rig_sample *sample = (const void *)event;
		const struct map_note *note = (const void *)event;
		const struct mapped_file *file;

		if (event->header.type == RECORD_MAP_NOTE)
			file_at[note->map.start] = note->map.file;
		if (event->header.type != PERF_RECORD_SAMPLE)
			continue;
		file = file_at[sample->ip];
		CHECK(file && sample->from.time > *last);
		if (file && (file->id.ino || !may_lack_files))
			CHECK_EQ(strtoul(file->name + strlen("/lib/"), NULL, 10), sample->truth);
		*last = sample->from.time;
		nr += sample->from.time >= view->start;
	}
	return nr;
}

/* Returns how many promises the store has not kept. */
static int count_broken(const struct reading *reading, const struct promises *promises)
{
	const struct store_contents *contents = &reading->contents;
	int nr_broken = !!promises->last_sample;

	for (int place = 0; place < PLACES; place++)
		nr_broken += !!promises->held[place].id;
	for (size_t i = 0; i < contents->nr; i++) {
		const struct snapshot *snap = &contents->all[i].snap;
		u64 last, nr = check_samples(&snap->view, reading->entries.damaged, &last);

		if (!strcmp(snap->take.trigger, WINDOW_TRIGGER)) {
			nr_broken -= promises->last_sample && last >= promises->last_sample &&
				     !contents->all[i].nr_missing;
			continue;
		}
		CHECK_STR(snap->take.label, "a label");
		for (int place = 0; place < PLACES; place++)
			nr_broken -= promises->held[place].id == snap->id &&
				     promises->held[place].nr_samples == nr;
	}
	return nr_broken;
}

UNIT_TEST(store_is_valid_at_every_instruction)
{
	struct recorder recorder = new_recorder();
	u64 nr_snapshots = 0;
	pid_t child;
	int status;

	child = fork();
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		recorder__start(&recorder);
		for (;;)
			step(&recorder);
	}
	while (!__atomic_load_n(&recorder.promises->last_sample, __ATOMIC_SEQ_CST))
		usleep(100);
	for (int i = 0; i < 500 || !nr_snapshots; i++) {
		struct reading reading;

		usleep(unit__random(300));
		kill(child, SIGSTOP);
		CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
		reading__start(&reading, copy_of(&recorder), crash_store__size(CAP));
		CHECK(!reading.entries.damaged);
		CHECK_EQ(count_broken(&reading, recorder.promises), 0);
		nr_snapshots += reading.contents.nr > 1;
		reading__end(&reading);
		kill(child, SIGCONT);
	}
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

static bool is_short(const struct reading *reading)
{
	for (size_t i = 0; i < reading->contents.nr; i++) {
		if (reading->contents.all[i].nr_missing)
			return true;
	}
	return false;
}

UNIT_TEST(store_tells_of_damage_and_gives_the_rest)
{
	size_t size = crash_store__size(CAP);
	int nr_told = 0, nr_partial = 0;
	struct recorder recorder = new_recorder();

	recorder__start(&recorder);
	while (recorder.rig.store.queue.nr_taken < 8 || recorder.rig.store.queue.length < 2)
		step(&recorder);

	for (int i = 0; i < 200; i++) {
		const struct crash_store *crash = &recorder.rig.crash;
		size_t slots = crash->slots - (char *)crash->cells, cut = size;
		size_t at = i % 2 ? unit__random(crash->nr_cells * sizeof(struct cell)) :
				    slots + unit__random(4 * SLOT_SIZE);
		char *copy = copy_of(&recorder);
		struct reading reading;
		int nr_broken;

		if (i % 10 < 2)
			cut = at;
		else if (i % 10 < 6)
			memset(copy + at, 0, 1 + unit__random(512));
		else
			copy[at] = (char)(copy[at] ^ 1 << unit__random(8));
		reading__start(&reading, copy, cut);
		nr_broken = count_broken(&reading, recorder.promises);
		CHECK(!nr_broken || reading.entries.damaged);
		nr_told += reading.entries.damaged;
		nr_partial += reading.entries.damaged && reading.contents.nr >= 2;
		reading__end(&reading);
	}
	CHECK(nr_told > 100 && nr_partial > nr_told / 2);
	recorder__stop(&recorder);
}

UNIT_TEST(store_without_room_counts_it_and_catches_up)
{
	struct recorder recorder = new_recorder();
	struct reading reading;

	room = SLOT_SIZE + SLOT_SIZE / 2;
	recorder__start(&recorder);
	while (recorder.rig.store.history.last_seq < 3)
		drain(&recorder);
	reading__start(&reading, copy_of(&recorder), crash_store__size(CAP));
	CHECK(is_short(&reading) && reading.contents.nr_misses && !reading.entries.damaged);
	reading__end(&reading);

	room = CAP;
	while (recorder.rig.store.history.last_seq < 12)
		drain(&recorder);
	reading__start(&reading, copy_of(&recorder), crash_store__size(CAP));
	CHECK_EQ(count_broken(&reading, recorder.promises), 0);
	reading__end(&reading);
	recorder__stop(&recorder);
}
