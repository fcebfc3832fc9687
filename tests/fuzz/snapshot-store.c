// SPDX-License-Identifier: GPL-2.0
/*
 * A dead recorder's store, as far as a dump reads it. The input is a list of changes to a small
 * store that a simulated recorder has left. Checksums always match in this build.
 */
#include <sanitizer/asan_interface.h>
#include "fuzz.h"
#include "snapshot/dump/replay.h"
#include "snapshot/dump/stored-config.h"
#include "snapshot/recover/contents.h"
#include "tests/unit/rig.h"

#define CAP		(2UL << 20)
/* The parts of the file that are in use: the cells, and the start of a few slots. */
#define NR_PARTS	4
#define PART_SIZE	4096UL

static struct rig rig;
static char *pristine, *file;
static size_t parts[NR_PARTS];

/* For the rig. */
void unit__check_equal(long long got, long long want, const char *source __maybe_unused,
		       int line __maybe_unused, const char *what __maybe_unused)
{
	CHECK(got == want);
}

void unit__check(bool ok, const char *source __maybe_unused, int line __maybe_unused,
		 const char *what __maybe_unused)
{
	CHECK(ok);
}

static bool claim(struct crash_store *store __maybe_unused, u64 offset __maybe_unused,
		  u64 size __maybe_unused)
{
	return true;
}

static void store_config(void)
{
	struct {
		struct perf_file_header		header;
		struct perf_file_section	section;
		u64				contents;
	} image = {
		.header.data.offset = sizeof(image.header), .section = { sizeof(image) - 8, 8 },
	};
	struct perf_event_header preamble[8] = { { PERF_RECORD_MMAP, 0, sizeof(preamble) } };
	struct dump_config config = {
		.dir = (char *)"/a/", .base = (char *)"b", .layout = &rig.store.history.layout,
		.template.image = { .buf = (char *)&image, .len = sizeof(image) },
		.template.preamble = { .buf = (char *)preamble, .len = sizeof(preamble) },
	};

	image.header.adds_features[0] = 1 << HEADER_CMDLINE;
	dump_config__store(&config, &(struct recorder_setup){ .cache = "", .boot_id = "" },
			   &rig.crash);
}

static void record(void)
{
	struct snapshot *snap;

	pristine = calloc(1, crash_store__size(CAP));
	file = calloc(1, crash_store__size(CAP));
	rig__init(&rig, CAP, SEC, 8, QUEUE_FULL__REFUSE);
	rig.crash.claim = claim;
	CHECK(pristine && file && !crash_store__init(&rig.crash, pristine, CAP));
	store_config();

	for (u32 i = 1; i < NR_PARTS; i++) {
		parts[i] = rig.crash.slots - pristine + (i - 1) * SLOT_SIZE;
		CHECK(!history__grow(&rig.store.history));
		rig.store.history.packs = i > 1;
		rig__ksymbol(&rig, i, false);
		rig__comm(&rig, i, i, i, true);
		rig__mmap(&rig, i, i, 0, 8, i);
		rig__task(&rig, PERF_RECORD_FORK, i, 10 + i, i, i);
		rig__sample(&rig, i, 10 + i, 1, 0);
		rig__lost(&rig, 1);
		rig__task(&rig, PERF_RECORD_EXIT, i, i, 1, 1);
		history__store(&rig.store.history, rig.now);
		snap = rig__take(&rig);
		snap->take = (struct take){ .trigger = "event", .cause = "a:b", .label = "c" };
		snapshot__store(snap, &rig.store.history);
	}
}

static struct binary *no_binary(struct chunk_loader *loader __maybe_unused, u64 key __maybe_unused,
				const struct map_note *note __maybe_unused)
{
	return NULL;
}

static int on_record(void *ctx __maybe_unused, const union perf_event *event)
{
	static char copy[1 << 16];

	CHECK(event->header.size >= sizeof(event->header));
	memcpy(copy, event, event->header.size);
	return 0;
}

static bool describe(void *ctx __maybe_unused, const struct map_note *note,
		     struct perf_record_mmap2 *mmap2 __maybe_unused)
{
	return *note[note->to_lead].map.file->name;
}

static void progress(void *view, u64 bytes)
{
	CHECK(bytes <= view__bytes(view) && view__bytes(view));
}

static void replay_all(struct chunk_loader *loader)
{
	static const struct replay_ops ops = { on_record, describe, progress };
	struct store_contents contents;

	CHECK(!chunk_loader__load(loader) && !store_contents__find(&contents, loader, 1));
	for (size_t i = 0; i < contents.nr; i++) {
		struct view *view = &contents.all[i].snap.view;

		CHECK(!view__replay(view, loader->layout, &ops, view));
	}
	free(contents.all);
	chunk_loader__exit(loader);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct store_entries entries;
	struct recorder_setup setup;
	struct dump_config config;
	size_t file_size;

	if (!pristine)
		record();
	for (int i = 0; i < NR_PARTS; i++)
		memcpy(file + parts[i], pristine + parts[i], PART_SIZE);
	for (; size >= 3; data += 3, size -= 3)
		file[parts[*data / 16 % NR_PARTS] + *data % 16 * 256UL + data[1]] = (char)data[2];
	file_size = size ? parts[*data % NR_PARTS] + *data * 16UL : parts[NR_PARTS - 1] + PART_SIZE;
	ASAN_POISON_MEMORY_REGION(file + file_size, PART_SIZE);

	if (!store_entries__read(&entries, file, file_size)) {
		if (dump_config__restore(&config, &setup, &entries))
			replay_all(&(struct chunk_loader){
				.entries = &entries, .layout = &setup.layout,
				.file = file, .size = file_size, .bind = no_binary,
			});
		strbuf_release(&config.template.image);
		strbuf_release(&config.template.preamble);
		free(config.dir);
		free(config.base);
	}
	store_entries__exit(&entries);
	ASAN_UNPOISON_MEMORY_REGION(file + file_size, PART_SIZE);
	return 0;
}
