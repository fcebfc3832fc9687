// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>
#include <linux/time64.h>
#include "common/array.h"
#include "common/compat.h"
#include "common/hash.h"
#include "common/text.h"
#include "snapshot/explain/subjects.h"
#include "util/cgroup.h"
#include "util/dso.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/symbol.h"
#include "util/thread.h"

#define NAME_SIZE	1024
/* With less of a program's time than this, no function of a binary can be a culprit. */
#define MIN_NAMED_TIME	(50ULL * NSEC_PER_MSEC)
#define NR_KNOWN_SPOTS	8191

/* After those of enum subject_kind. */
enum {
	/* One program's time in one binary. */
	ENTRY__BINARY = NR_SUBJECT_KINDS,
	/* One process's use of one mapping. */
	ENTRY__MAPPING,
};

/* It has no padding, for memcmp(). */
struct key {
	u64	id;
	u32	kind, owner;
};

struct entry {
	struct key	key;
	/* For a subject: its index. */
	u32		index;
	/* For a binary. */
	u64		time;
	/* For a mapping. @map is a reference, or NULL for the kernel and for no mapping. */
	struct entry	*binary;
	struct map	*map;
};

struct spot {
	/* Within the binary, or the kernel. */
	u64			address;
	const struct entry	*mapping;
};

/* In place of a mapping's address, as a key. */
enum { NO_MAPPING, IN_KERNEL };

static size_t hash_key(long pointer, void *ctx __maybe_unused)
{
	const struct key *key = (const void *)pointer;

	return key->id + 8191UL * key->owner + key->kind;
}

static bool equal_keys(long a, long b, void *ctx __maybe_unused)
{
	return !memcmp((const void *)a, (const void *)b, sizeof(struct key));
}

void subjects__init(struct subjects *subjects, struct usage *usage, struct hashmap *names,
		    struct perf_env *env)
{
	*subjects = (struct subjects){ .usage = usage, .names = names, .env = env };
	hashmap__init(&subjects->entries, hash_key, equal_keys, NULL);
}

void subjects__exit(struct subjects *subjects)
{
	struct hashmap_entry *item;
	size_t bucket;

	hashmap__for_each_entry((&subjects->entries), item, bucket)
		map__put(((struct entry *)item->pvalue)->map);
	idmap__free(&subjects->entries);
	free(subjects->spots);
}

/* From here on, a NULL result or argument means that memory is short. */
static const char *keep_name(struct subjects *subjects, const char *text)
{
	char tamed[NAME_SIZE], *kept = idmap__find(subjects->names, (long)text);

	if (kept)
		return kept;
	strlcpy(tamed, text, sizeof(tamed));
	text__tame(tamed);
	kept = idmap__find(subjects->names, (long)tamed);
	if (kept)
		return kept;
	kept = strdup(tamed);
	if (kept && !hashmap__add(subjects->names, kept, kept))
		return kept;
	free(kept);
	return NULL;
}

static struct entry *find_entry(struct subjects *subjects, struct key key)
{
	return idmap__find(&subjects->entries, (long)&key);
}

static struct entry *add_entry(struct subjects *subjects, struct key key)
{
	struct entry *entry = calloc(1, sizeof(*entry));

	if (!entry)
		return NULL;
	entry->key = key;
	if (!hashmap__add(&subjects->entries, &entry->key, entry))
		return entry;
	free(entry);
	return NULL;
}

static struct entry *add_subject(struct subjects *subjects, struct key key, struct subject subject)
{
	struct usage *usage = subjects->usage;
	struct entry *entry;

	if (!array__make_room(&usage->subjects, &subjects->max_subjects, usage->nr_subjects))
		return NULL;
	entry = add_entry(subjects, key);
	if (!entry)
		return NULL;
	subject.kind = key.kind;
	entry->index = usage->nr_subjects;
	usage->subjects[usage->nr_subjects++] = subject;
	return entry;
}

/* A program has its threads' name, or if they have several, that with a '*' for each number. */
static struct entry *find_program(struct subjects *subjects, const char *comm)
{
	struct usage *usage = subjects->usage;
	char masked[NAME_SIZE];
	const char *pattern = keep_name(subjects, text__mask_numbers(comm, masked));
	struct key key = { .id = (uintptr_t)pattern, .kind = SUBJECT__PROGRAM };
	struct entry *program = find_entry(subjects, key);

	if (program && usage->subjects[program->index].name != comm)
		usage->subjects[program->index].name = pattern;
	if (program || !pattern)
		return program;
	return add_subject(subjects, key,
			   (struct subject){ .program = usage->nr_subjects, .name = comm });
}

static struct entry *find_process(struct subjects *subjects, struct thread *thread,
				  const struct perf_sample *sample)
{
	const char *comm = keep_name(subjects, sample->tid ? thread__comm_str(thread) ?: "" :
							     "[other pid namespace]");
	struct key key = { (uintptr_t)comm, SUBJECT__PROCESS, sample->pid };
	struct entry *process = find_entry(subjects, key), *program;

	if (process || !comm)
		return process;
	program = find_program(subjects, comm);
	return !program ? NULL : add_subject(subjects, key, (struct subject){
		.program = program->index, .pid = (int)sample->pid, .name = comm,
	});
}

static struct entry *find_cgroup(struct subjects *subjects, u64 id)
{
	struct key key = { .id = id, .kind = SUBJECT__CGROUP };

	return find_entry(subjects, key) ?: add_subject(subjects, key, (struct subject){});
}

static struct entry *find_mapping(struct subjects *subjects, struct thread *thread,
				  const struct perf_sample *sample, u32 process)
{
	struct map *map = sample->cpumode == PERF_RECORD_MISC_USER ?
			  maps__find(thread__maps(thread), sample->ip) : NULL;
	u64 other = sample->cpumode == PERF_RECORD_MISC_KERNEL ? IN_KERNEL : NO_MAPPING;
	struct key key = { map ? (uintptr_t)RC_CHK_ACCESS(map) : other, ENTRY__MAPPING, process };
	struct entry *mapping = find_entry(subjects, key), *binary;

	if (!mapping) {
		const struct dso *dso = map ? map__dso(map) : NULL;
		struct key of_binary = {
			dso ? (uintptr_t)dso : other, ENTRY__BINARY,
			subjects->usage->subjects[process].program,
		};

		binary = find_entry(subjects, of_binary) ?: add_entry(subjects, of_binary);
		mapping = binary ? add_entry(subjects, key) : NULL;
		if (mapping)
			*mapping = (struct entry){ key, .binary = binary, .map = map__get(map) };
	}
	map__put(map);
	return mapping;
}

static bool is_like(const struct subjects *subjects, const struct recent_thread *recent,
		    const struct perf_sample *sample)
{
	struct map *map = recent->mapping ? recent->mapping->map : NULL;

	if (!recent->mapping || recent->epoch != subjects->epoch || recent->tid != sample->tid ||
	    recent->pid != sample->pid || recent->cpumode != sample->cpumode ||
	    recent->cgroup_id != sample->cgroup)
		return false;
	return map ? sample->ip >= map__start(map) && sample->ip < map__end(map) :
		     sample->cpumode != PERF_RECORD_MISC_USER;
}

static const struct recent_thread *look_up(struct subjects *subjects, struct machine *machine,
					   const struct perf_sample *sample)
{
	struct recent_thread *recent = &subjects->recent[sample->tid % NR_RECENT_THREADS];
	struct thread *thread;

	if (is_like(subjects, recent, sample))
		return recent;
	thread = machine__findnew_thread(machine, sample->pid, sample->tid);
	*recent = (struct recent_thread){
		subjects->epoch, sample->cgroup, sample->pid, sample->tid, sample->cpumode,
		.process = thread ? find_process(subjects, thread, sample) : NULL,
		.cgroup = find_cgroup(subjects, sample->cgroup),
	};
	if (recent->process && recent->cgroup)
		recent->mapping = find_mapping(subjects, thread, sample, recent->process->index);
	thread__put(thread);
	return recent->mapping ? recent : NULL;
}

bool subjects__add_sample(struct subjects *subjects, struct machine *machine,
			  const struct perf_sample *sample, u64 span)
{
	const struct recent_thread *found = look_up(subjects, machine, sample);
	struct usage *usage = subjects->usage;
	struct map *map;

	if (!found ||
	    !array__make_room(&usage->samples, &subjects->max_samples, usage->nr_samples) ||
	    !array__make_room(&subjects->spots, &subjects->max_spots, usage->nr_samples))
		return false;
	map = found->mapping->map;
	found->mapping->binary->time += span;
	subjects->spots[usage->nr_samples] = (struct spot){
		map ? map__map_ip(map, sample->ip) : sample->ip, found->mapping,
	};
	usage->samples[usage->nr_samples++] = (struct usage_sample){
		.time = sample->time, .span = min_t(u64, span, UINT32_MAX),
		.of[SUBJECT__PROGRAM] = usage->subjects[found->process->index].program,
		.of[SUBJECT__PROCESS] = found->process->index,
		.of[SUBJECT__CGROUP] = found->cgroup->index,
	};
	return true;
}

static struct symbol *find_symbol(struct machine *machine, struct spot spot)
{
	struct map *map = spot.mapping->map ?: machine__kernel_map(machine);

	/* To load the kernel's symbols may change its maps, so that comes first. */
	if (spot.mapping->key.id == NO_MAPPING || !map || map__load(map))
		return NULL;
	if (!spot.mapping->map)
		return machine__find_kernel_symbol(machine, spot.address, NULL);
	return map__find_symbol(map, spot.address);
}

/* All of a binary's code that has no name is one function, such as "[libfoo.so]". */
static struct entry *find_function(struct subjects *subjects, struct machine *machine,
				   struct spot spot)
{
	const struct entry *mapping = spot.mapping, *binary = mapping->binary;
	struct symbol *symbol = binary->time < MIN_NAMED_TIME ? NULL : find_symbol(machine, spot);
	struct subject function = { .program = binary->key.owner };
	struct key key = { .kind = SUBJECT__FUNCTION, .owner = function.program };
	char label[NAME_SIZE];

	if (!symbol) {
		const char *file = mapping->map ? dso__short_name(map__dso(mapping->map)) :
				   mapping->key.id == IN_KERNEL ? "kernel" : "unknown";

		snprintf(label, sizeof(label), *file == '[' ? "%s" : "[%s]", file);
	}
	function.name = keep_name(subjects, symbol ? symbol->name : label);
	key.id = (uintptr_t)function.name;
	return !function.name ? NULL :
	       find_entry(subjects, key) ?: add_subject(subjects, key, function);
}

/* A cgroup's record may come after its first sample, or be missing. */
static bool name_cgroups(struct subjects *subjects)
{
	struct hashmap_entry *item;
	size_t bucket;

	hashmap__for_each_entry((&subjects->entries), item, bucket) {
		const struct entry *entry = item->pvalue;
		const struct cgroup *cgroup;
		const char **name;
		char number[32];

		if (entry->key.kind != SUBJECT__CGROUP || !entry->key.id)
			continue;
		cgroup = cgroup__find(subjects->env, entry->key.id);
		snprintf(number, sizeof(number), "[id %llu]", (unsigned long long)entry->key.id);
		name = &subjects->usage->subjects[entry->index].name;
		*name = keep_name(subjects, cgroup ? cgroup->name : number);
		if (!*name)
			return false;
	}
	return true;
}

bool subjects__finish(struct subjects *subjects, struct machine *machine)
{
	struct known_spot {
		struct spot	spot;
		struct entry	*function;
	} *known = calloc(NR_KNOWN_SPOTS, sizeof(*known));
	bool has_memory = known;

	for (size_t i = 0; has_memory && i < subjects->usage->nr_samples; i++) {
		struct spot spot = subjects->spots[i];
		size_t hash = spot.address + (uintptr_t)spot.mapping->binary;
		struct known_spot *same = &known[hash % NR_KNOWN_SPOTS];

		if (!same->function || same->spot.address != spot.address ||
		    same->spot.mapping->binary != spot.mapping->binary)
			*same = (struct known_spot){ spot, find_function(subjects, machine, spot) };
		has_memory = same->function;
		if (has_memory)
			subjects->usage->samples[i].of[SUBJECT__FUNCTION] = same->function->index;
	}
	free(known);
	return has_memory && name_cgroups(subjects);
}
