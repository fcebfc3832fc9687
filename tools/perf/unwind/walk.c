// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/callchain.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "common/compat.h"
#include "unwind/arch.h"
#include "unwind/binary.h"
#include "unwind/rule.h"
#include "unwind/walk.h"

#define CACHE_LINE	64
#define PREFETCH_SIZE	2048

bool unwind_follows_jit;
__thread bool unwind_was_cut;

struct walk {
	struct task_memory memory;
	const struct unwind_arch *arch;
	struct maps *maps;
	const struct stack_dump *stack;
	/* The frames so far. Each holds its map. */
	struct unwind_entry *entries;
	int nr_entries;
	/* Only for unwind__addresses(), which loads no symbols and opens no file itself. */
	struct code_source *live;
	/* Only for unwind__recall(). The entries then have no maps. */
	struct site_memo *memo;
	/* The last step lacked memory, or led to no code. */
	bool is_cut;
};

static bool read_mapped_file(struct walk *walk, u64 address, void *bytes, ssize_t size)
{
	struct map *map = walk->live ? NULL : maps__find(walk->maps, address);
	bool ok = map && map__dso(map) &&
		  dso__data_read_addr(map__dso(map), map, maps__machine(walk->maps), address,
				      bytes, size) == size;

	map__put(map);
	/* A frame pointer of 0 ends a stack. */
	walk->is_cut |= !ok && address;
	return ok;
}

static bool read_word(const struct task_memory *memory, u64 address, u64 *word)
{
	struct walk *walk = (struct walk *)container_of(memory, struct walk, memory);
	u32 narrow;

	if (memory->word_size == sizeof(*word))
		return read_mapped_file(walk, address, word, sizeof(*word));
	if (!read_mapped_file(walk, address, &narrow, sizeof(narrow)))
		return false;
	*word = narrow;
	return true;
}

/* A sample has only the registers of its mask. perf_reg_value() would count them for each. */
static bool load_registers(struct walk *walk, const struct regs_dump *regs, struct frame *frame)
{
	const struct unwind_arch *arch = walk->arch;
	const u64 *next = regs->regs;
	u64 values[64];

	for (u64 left = regs->mask; left; left &= left - 1)
		values[__builtin_ctzll(left)] = *next++;
	frame->known = 0;
	for (int reg = 0; reg < arch->nr_regs; reg++) {
		int sampled = arch->sampled_regs ? arch->sampled_regs[reg] : reg;

		if (regs->mask >> sampled & 1)
			frame__set(frame, reg, task_memory__wrap(&walk->memory, values[sampled]));
	}
	if (!(regs->mask >> arch->sampled_pc & 1))
		return false;
	frame->pc = values[arch->sampled_pc];
	return frame__get(frame, arch->sp, &walk->memory.stack_start);
}

/* Most callers are in the same mapping as their callee. */
static struct map *get_map(const struct walk *walk, u64 ip)
{
	struct map *last = walk->nr_entries ? walk->entries[walk->nr_entries - 1].ms.map : NULL;

	if (last && ip >= map__start(last) && ip < map__end(last))
		return map__get(last);
	return maps__find(walk->maps, ip);
}

/* Code that has no tables. Frame pointers may lead on from there. */
static const struct site bare_code = { .kind = SITE_CODE };

static const struct site *find_site(const struct walk *walk, struct map *map, u64 ip)
{
	const struct site *site;

	if (!walk->live)
		return binary__site(map, ip);
	site = binary__bare_site(map, ip, walk->live);
	return site->kind == SITE_UNKNOWN ? &bare_code : site;
}

/* A flight recorder's snapshots have names of their own for generated code. */
static bool is_generated(struct map *map, bool follows_jit)
{
	struct dso *dso = follows_jit && map ? map__dso(map) : NULL;

	return dso && (is_perf_pid_map_name(dso__long_name(dso)) ||
		       strstarts(dso__long_name(dso), "//anon/"));
}

const struct site *unwind__site(struct map *map, u64 ip)
{
	return !map__dso(map) || is_generated(map, unwind_follows_jit) ? &bare_code :
									 binary__site(map, ip);
}

static const struct site *add_recalled_entry(struct walk *walk, u64 ip)
{
	const struct site *site = walk->memo->find(walk->memo, ip);

	if (site ? site->kind == SITE_UNKNOWN : !walk->nr_entries)
		return NULL;
	walk->entries[walk->nr_entries++].ip = ip;
	return site ?: &bare_code;
}

/* Returns NULL, and adds nothing, if @ip cannot be shown to be in a frame. */
static const struct site *add_entry(struct walk *walk, u64 ip)
{
	struct map *map = get_map(walk, ip);
	struct dso *dso = map ? map__dso(map) : NULL;
	bool is_jit = is_generated(map, unwind_follows_jit || walk->live);
	const struct site *site = dso && !is_jit ? find_site(walk, map, ip) : &bare_code;

	/* In a file, the record of a mapping may have been lost. */
	if (site->kind == SITE_UNKNOWN || (!map && (!walk->nr_entries || walk->live))) {
		map__put(map);
		return NULL;
	}
	walk->entries[walk->nr_entries++] = (struct unwind_entry){
		.ip = ip,
		.ms = {
			.map = map,
			.sym = is_jit && !walk->live ? map__find_symbol(map, ip) : site->symbol,
		},
	};
	return site;
}

static bool find_caller(const struct walk *walk, const struct site *site,
			const struct frame *frame, struct frame *caller)
{
	const struct unwind_arch *arch = walk->arch;
	bool found;

	if (site->rule)
		found = rule__apply(site->rule, frame, &walk->memory, caller);
	else
		found = site->kind == SITE_CODE && arch->follow_frame_pointer &&
			arch->follow_frame_pointer(frame, &walk->memory, caller);
	if (found)
		caller->pc &= ~arch->mode_bits;
	return found;
}

/* No call leads to a signal's return code, so it is named by its own address. */
static void rename_last_entry(struct walk *walk, u64 ip)
{
	struct unwind_entry *entry = &walk->entries[walk->nr_entries - 1];

	entry->ip = ip;
	if (!walk->memo)
		entry->ms.sym = find_site(walk, entry->ms.map, ip)->symbol;
}

static void collect_entries(struct walk *walk, struct frame *frame, int max_stack)
{
	struct frame spare, *caller = &spare, *callee;
	bool was_interrupted = true;

	while (walk->nr_entries < max_stack) {
		/* A call may be a function's last instruction, so look inside it, not after it. */
		u64 ip = frame->pc - !was_interrupted;
		const struct site *site = walk->memo ? add_recalled_entry(walk, ip) :
						       add_entry(walk, ip);

		walk->is_cut = !site && frame->pc;
		if (!site || !find_caller(walk, site, frame, caller))
			return;
		was_interrupted = site->rule && rule__is_signal_return(site->rule);
		if (was_interrupted)
			rename_last_entry(walk, frame->pc);
		callee = frame;
		frame = caller;
		caller = callee;
	}
	walk->is_cut = true;
}

static void deliver_entries(struct walk *walk, struct thread *thread, unwind_entry_cb_t cb,
			    void *arg)
{
	bool reverse = callchain_param.order == ORDER_CALLER;
	int err = 0;

	for (int i = 0; i < walk->nr_entries; i++) {
		struct unwind_entry *entry = &walk->entries[reverse ? walk->nr_entries - 1 - i : i];

		if (verbose > 0)
			pr_debug("unwind: %#" PRIx64 " in %s\n", entry->ip,
				 entry->ms.sym ? entry->ms.sym->name : "[unknown]");
		COMPAT_SET_THREAD(entry->ms, thread);
		if (!err && entry->ip)
			err = cb(entry, arg);
		map__put(entry->ms.map);
	}
}

static bool begin_walk(struct walk *walk, const struct regs_dump *regs)
{
	if (!regs || !regs->regs)
		return false;
	walk->arch = unwind_arch__find(perf_env__arch(maps__machine(walk->maps)->env),
				       regs->abi == PERF_SAMPLE_REGS_ABI_32);
	if (walk->arch)
		walk->memory = (struct task_memory){
			.word_size = walk->arch->word_size, .read_word = read_word,
			.stack = walk->stack->data, .stack_size = walk->stack->size,
		};
	return walk->arch;
}

int unwind__walk(unwind_entry_cb_t cb, void *arg, struct thread *thread,
		 struct perf_sample *sample, int max_stack)
{
	struct regs_dump *regs = perf_sample__user_regs(sample);
	struct walk walk = { .maps = thread__maps(thread), .stack = &sample->user_stack };
	struct frame frame;

	if (!begin_walk(&walk, regs))
		return -1;
	if (max_stack <= 0 || !load_registers(&walk, regs, &frame))
		return 0;

	walk.entries = reallocarray(NULL, max_stack, sizeof(*walk.entries));
	if (!walk.entries)
		return -1;
	collect_entries(&walk, &frame, max_stack);
	unwind_was_cut = walk.is_cut;
	deliver_entries(&walk, thread, cb, arg);
	free(walk.entries);
	return walk.nr_entries;
}

int unwind__recall(struct site_memo *memo, struct thread *thread, struct perf_sample *sample,
		   u64 ips[UNWIND_MAX_ADDRESSES])
{
	struct regs_dump *regs = perf_sample__user_regs(sample);
	struct unwind_entry entries[UNWIND_MAX_ADDRESSES];
	struct walk walk = {
		.maps = thread__maps(thread), .stack = &sample->user_stack, .entries = entries,
		.memo = memo,
	};
	struct frame frame;

	if (!begin_walk(&walk, regs))
		return -1;
	/* Each step depends on the one before, so their cache misses would come one by one. */
	for (u64 at = 0; at < min_t(u64, walk.stack->size, PREFETCH_SIZE); at += CACHE_LINE)
		__builtin_prefetch(walk.stack->data + at);
	if (load_registers(&walk, regs, &frame))
		collect_entries(&walk, &frame, UNWIND_MAX_ADDRESSES);
	for (int i = 0; i < walk.nr_entries; i++)
		ips[i] = entries[i].ip;
	unwind_was_cut = walk.is_cut;
	return walk.nr_entries;
}

int unwind__addresses(struct maps *maps, struct regs_dump *regs, const struct stack_dump *stack,
		      struct code_source *source, u64 ips[UNWIND_MAX_ADDRESSES], bool *is_cut)
{
	struct unwind_entry entries[UNWIND_MAX_ADDRESSES];
	struct walk walk = { .maps = maps, .stack = stack, .entries = entries, .live = source };
	struct frame frame;

	if (begin_walk(&walk, regs) && load_registers(&walk, regs, &frame))
		collect_entries(&walk, &frame, UNWIND_MAX_ADDRESSES);
	for (int i = 0; i < walk.nr_entries; i++) {
		ips[i] = entries[i].ip;
		map__put(entries[i].ms.map);
	}
	*is_cut = walk.is_cut;
	return walk.nr_entries;
}
