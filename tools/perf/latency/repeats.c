// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/hash.h>
#include <linux/string.h>
#include "common/hash.h"
#include "latency/repeats.h"
#include "latency/weights.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/evsel.h"
#include "util/hist.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/sort.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "util/tool.h"

/* The sizes of the tables. In each, a newcomer replaces whatever has its hash. */
#define MIN_PLACE_BITS	12
#define PLACE_BITS	16
#define THREAD_BITS	12
#define PROCESS_BITS	12

/*
 * A stamp counts the changes before its entry was made, and the entry is good only while neither
 * its process nor the kernel has changed since. Only a place's map is a reference. Threads and DSOs
 * are known by RC_CHK_ACCESS(), as in a build that checks references each has many pointers.
 */
struct known_thread {
	u32			pid, tid, stamp;
	const struct maps	*maps;
	/* Its interned name; or the thread itself, in a report that tells threads apart. */
	const void		*name;
};

struct known_place {
	/* Which samples go here. @tag has the rest: see tag_of(). */
	u64			ip;
	const struct maps	*maps;
	const void		*name;
	u32			pid, tag, stamp;

	struct hist_entry	*entry;
	struct map		*map;
	struct symbol		*symbol;
};

struct tables {
	struct known_place	places[1 << PLACE_BITS];
	struct known_thread	threads[1 << THREAD_BITS];
	u32			process_changed[1 << PROCESS_BITS];
};

/* Global, since perf gives a tool's handlers no state of ours. */
static struct {
	/* Set at the first sample, when the sort keys are known. NULL if the short cut is off. */
	struct tables	*tables;
	bool		is_decided, by_thread, by_cpu, by_parallelism;
	u32		nr_changes, kernel_changed;
	/* The part of the places that is in use grows, so a short file touches little memory. */
	u32		place_bits, nr_learned;
	/* The kernel's DSOs, and the threads with no name yet, that have had a sample. */
	struct hashmap	sampled;
	/* perf's own handlers, and its callback for the sample that is being added. */
	struct perf_tool plain;
	int		(*callback)(struct hist_entry_iter *iter, struct addr_location *al,
				    bool single, void *arg);
} repeats;

/*
 * Also for when perf's tree of entries falls out of order, as noted below. Which entry a sample
 * finds then depends on the tree's shape, and only perf's own search gives perf's result.
 */
static void turn_off(void)
{
	for (u32 i = 0; repeats.tables && i < 1U << repeats.place_bits; i++)
		map__put(repeats.tables->places[i].map);
	free(repeats.tables);
	repeats.tables = NULL;
}

/* Returns false for a key that can differ between two samples of one place. */
static bool admit_key(struct perf_hpp_fmt *key)
{
	if (!perf_hpp__is_sort_entry(key))
		return !perf_hpp__is_dynamic_entry(key);
	if (perf_hpp__is_thread_entry(key))
		repeats.by_thread = true;
	else if (!strcmp(key->name, "CPU"))
		repeats.by_cpu = true;
	else if (!strcmp(key->name, "Parallelism") && latency_weights.are_tracked)
		repeats.by_parallelism = true;
	else
		return perf_hpp__is_comm_entry(key) || perf_hpp__is_dso_entry(key) ||
		       perf_hpp__is_sym_entry(key) || strstarts(key->name, "IPC ");
	return true;
}

static bool suits_report(struct hists *hists)
{
	struct perf_hpp_fmt *key;

	/* These need more of a sample than its entry, or drop it only after it is resolved. */
	if (symbol_conf.use_callchain || symbol_conf.cumulate_callchain || perf_hpp_list.parent ||
	    symbol_conf.show_branchflag_count || symbol_conf.res_sample || dump_trace ||
	    symbol_conf.hide_unresolved || symbol_conf.parallelism_list_str)
		return false;
	/* perf goes by each sample to decide whether to keep a column that nobody asked for. */
	if (symbol_conf.enable_latency &&
	    !(latency_weights.are_wanted && latency_weights.are_tracked))
		return false;
	hists__for_each_sort_list(hists, key) {
		if (!admit_key(key))
			return false;
	}
	return true;
}

static u32 *process_changed(u32 pid)
{
	return &repeats.tables->process_changed[hash_32(pid, PROCESS_BITS)];
}

static void note_change(u32 *changed)
{
	*changed = ++repeats.nr_changes;
}

/* After lost records, perf may have the thread in another process than the record says. */
static void forget_thread(struct machine *machine, u32 pid, u32 tid)
{
	struct thread *thread = machine__find_thread(machine, -1, (pid_t)tid);

	note_change(process_changed(pid));
	if (thread)
		note_change(process_changed(thread__pid(thread)));
	thread__put(thread);
}

/* A thread's first name replaces the made-up one in its entries, which puts them out of order. */
static bool renames_entries(const union perf_event *event, struct machine *machine)
{
	struct thread *thread = machine__find_thread(machine, -1, (pid_t)event->comm.tid);
	bool renames = thread && !thread__comm_set(thread) &&
		       hashmap__find(&repeats.sampled, RC_CHK_ACCESS(thread), NULL);

	thread__put(thread);
	return renames;
}

static void forget(const union perf_event *event, struct machine *machine)
{
	u8 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

	switch (event->header.type) {
	case PERF_RECORD_FORK:
		forget_thread(machine, event->fork.pid, event->fork.tid);
		forget_thread(machine, event->fork.ppid, event->fork.ptid);
		break;
	case PERF_RECORD_EXIT:
		forget_thread(machine, event->fork.pid, event->fork.tid);
		break;
	case PERF_RECORD_COMM:
		forget_thread(machine, event->comm.pid, event->comm.tid);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		forget_thread(machine, event->mmap.pid, event->mmap.tid);
		if (cpumode == PERF_RECORD_MISC_KERNEL)
			note_change(&repeats.kernel_changed);
		break;
	default:
		note_change(&repeats.kernel_changed);
		break;
	}
	/* The stamps must not wrap. */
	if (repeats.nr_changes > INT32_MAX ||
	    (event->header.type == PERF_RECORD_COMM && renames_entries(event, machine)))
		turn_off();
}

#define DEFINE_HANDLER(kind)									\
	static int handle_##kind(const struct perf_tool *tool, union perf_event *event,		\
				 struct perf_sample *sample, struct machine *machine)		\
	{											\
		if (repeats.tables && machine)							\
			forget(event, machine);							\
		return repeats.plain.kind(tool, event, sample, machine);			\
	}

DEFINE_HANDLER(fork)
DEFINE_HANDLER(exit)
DEFINE_HANDLER(comm)
DEFINE_HANDLER(mmap)
DEFINE_HANDLER(mmap2)
DEFINE_HANDLER(ksymbol)
DEFINE_HANDLER(bpf)
DEFINE_HANDLER(text_poke)

void repeats__init(struct perf_tool *tool)
{
	idmap__init(&repeats.sampled);
	repeats.place_bits = MIN_PLACE_BITS;
	repeats.plain = *tool;
	tool->fork = handle_fork;
	tool->exit = handle_exit;
	tool->comm = handle_comm;
	tool->mmap = handle_mmap;
	tool->mmap2 = handle_mmap2;
	tool->ksymbol = handle_ksymbol;
	tool->bpf = handle_bpf;
	tool->text_poke = handle_text_poke;
}

void repeats__exit(void)
{
	turn_off();
	hashmap__clear(&repeats.sampled);
	memset(&repeats, 0, sizeof(repeats));
}

/* One bit of mode, 15 of parallelism and 16 of CPU. 0 if the sample takes no short cut. */
static u32 tag_of(const struct perf_sample *sample)
{
	u32 cpu = repeats.by_cpu ? sample->cpu + 1 : 0;
	u32 parallelism = 1 + (repeats.by_parallelism ? latency_weights.parallelism : 0);
	bool is_user = sample->cpumode == PERF_RECORD_MISC_USER;

	if ((!is_user && sample->cpumode != PERF_RECORD_MISC_KERNEL) || cpu >> 16 ||
	    parallelism >> 15)
		return 0;
	return cpu << 16 | parallelism << 1 | is_user;
}

/* Threads that run together tend to have ids in a row, which thus never collide. */
static struct known_thread *thread_of(const struct perf_sample *sample)
{
	return &repeats.tables->threads[sample->tid % (1 << THREAD_BITS)];
}

static struct known_place *place_of(const struct known_thread *thread, const struct hists *hists,
				    u64 ip, u32 tag)
{
	u64 owner = (uintptr_t)thread->maps * 31 + (uintptr_t)thread->name + (uintptr_t)hists;
	u32 hash = hash_64(ip ^ (owner + tag) * GOLDEN_RATIO_64, PLACE_BITS);

	return &repeats.tables->places[hash & ((1U << repeats.place_bits) - 1)];
}

/* To load the symbols of the kernel or a module can change the maps, so it counts as a change. */
static bool has_loaded_kernel(const struct addr_location *al)
{
	struct dso *dso = al->map ? map__dso(al->map) : NULL;

	if (!dso || (al->cpumode == PERF_RECORD_MISC_USER && !dso__kernel(dso)) ||
	    hashmap__add(&repeats.sampled, RC_CHK_ACCESS(dso), NULL) == -EEXIST)
		return false;
	note_change(&repeats.kernel_changed);
	return true;
}

static void remember(const struct perf_sample *sample, const struct addr_location *al,
		     struct hist_entry *entry)
{
	struct known_thread *thread = thread_of(sample);
	u32 tag = tag_of(sample);
	struct known_place *place;

	if (has_loaded_kernel(al) || !tag || thread__pid(al->thread) != (pid_t)sample->pid ||
	    (hists__has(entry->hists, sym) && entry->ms.sym != al->sym))
		return;
	if (repeats.place_bits < PLACE_BITS && ++repeats.nr_learned >> repeats.place_bits > 1)
		repeats.place_bits++;
	*thread = (struct known_thread){
		sample->pid, sample->tid, repeats.nr_changes, thread__maps(al->thread),
		repeats.by_thread ? (const void *)RC_CHK_ACCESS(al->thread) :
				    thread__comm_str(al->thread),
	};
	place = place_of(thread, entry->hists, sample->ip, tag);
	map__put(place->map);
	*place = (struct known_place){
		sample->ip, thread->maps, thread->name, sample->pid, tag, repeats.nr_changes,
		entry, map__get(al->map), entry->ms.sym,
	};
}

/*
 * With no key of DSOs, perf compares two raw addresses by value, but all else by DSO first. And
 * among symbols that overlap, an entry can get another one when it changes maps.
 */
static bool is_in_order(const struct hist_entry *entry, const struct symbol *symbol)
{
	const struct symbol *own = entry->ms.sym;

	if (!hists__has(entry->hists, sym))
		return true;
	if (!symbol)
		return hists__has(entry->hists, dso);
	return own && own->start == symbol->start && own->end == symbol->end;
}

static int learn(struct hist_entry_iter *iter, struct addr_location *al, bool single, void *arg)
{
	bool is_noted = thread__comm_set(al->thread) ||
			!hashmap__set(&repeats.sampled, RC_CHK_ACCESS(al->thread), NULL,
				      NULL, NULL);

	if (is_noted && iter->ops == &hist_iter_normal && is_in_order(iter->he, al->sym))
		remember(iter->sample, al, iter->he);
	else
		turn_off();
	return repeats.callback(iter, al, single, arg);
}

static const struct known_place *recall(const struct perf_sample *sample, const struct hists *hists)
{
	const struct known_thread *thread = thread_of(sample);
	u32 changed = max(*process_changed(sample->pid), repeats.kernel_changed);
	const struct known_place *place;
	u32 tag = tag_of(sample);

	if (!tag || thread->tid != sample->tid || thread->pid != sample->pid ||
	    thread->stamp < changed)
		return NULL;
	place = place_of(thread, hists, sample->ip, tag);
	if (place->ip != sample->ip || place->maps != thread->maps || place->name != thread->name ||
	    place->pid != sample->pid || place->tag != tag || place->stamp < changed)
		return NULL;
	return place->entry->hists == hists && place->entry->ms.sym == place->symbol ? place : NULL;
}

/*
 * Processes that share an entry have a map each, and the entry has the latest sample's. Returns
 * false if that would change its symbol, which is left to perf.
 */
static bool update_map(struct hist_entry *entry, struct map *map)
{
	if (RC_CHK_EQUAL(entry->ms.map, map) || !hists__has(entry->hists, sym))
		return true;
	if (entry->ms.sym && map__find_symbol(map, entry->ms.sym->start) != entry->ms.sym)
		return false;
	map__put(entry->ms.map);
	entry->ms.map = map__get(map);
	return true;
}

static void count(struct hist_entry *entry, const struct perf_sample *sample)
{
	struct he_stat *stat = &entry->stat;

	stat->nr_events++;
	stat->period += sample->period;
	*(sample->cpumode == PERF_RECORD_MISC_USER ? &stat->period_us : &stat->period_sys) +=
		sample->period;
	if (latency_weights.are_tracked)
		stat->latency += latency_weights.latency;
	hists__inc_nr_samples(entry->hists, entry->filtered);
}

bool repeats__add(struct hist_entry_iter *iter, struct evsel *evsel, struct machine *machine,
		  const char *cpu_list, void *arg)
{
	const struct perf_sample *sample = iter->sample;
	struct hists *hists = evsel__hists(evsel);
	const struct known_place *place;
	struct addr_location al = {};

	if (!repeats.is_decided && !cpu_list && suits_report(hists))
		repeats.tables = calloc(1, sizeof(*repeats.tables));
	repeats.is_decided = true;
	if (!repeats.tables)
		return false;
	if (sample->branch_stack || (evsel->core.attr.sample_type & PERF_SAMPLE_WEIGHT_TYPE) ||
	    !machine__is_host(machine)) {
		turn_off();
		return false;
	}

	place = recall(sample, hists);
	if (!place || !update_map(place->entry, place->map)) {
		repeats.callback = iter->add_entry_cb;
		iter->add_entry_cb = learn;
		return false;
	}
	/* The callback counts the address, for annotation. If it fails, perf's own path says so. */
	iter->he = place->entry;
	al.addr = place->map ? map__map_ip(place->map, sample->ip) : sample->ip;
	if (iter->add_entry_cb(iter, &al, true, arg))
		return false;
	count(place->entry, sample);
	return true;
}
