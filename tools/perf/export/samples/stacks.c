// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>
#include "common/compat.h"
#include "export/frames.h"
#include "export/samples/stacks.h"
#include "util/addr_location.h"
#include "util/build-id.h"
#include "util/callchain.h"
#include "util/env.h"
#include "util/evlist.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/srcline.h"
#include "util/thread.h"
#include "wall/format.h"

/* It leaves room for the mark of a cut, and for the thread's name. */
#define MAX_FRAMES	(PROFILE_MAX_DEPTH - 2)
/* Of more at one address, the outer ones are left out, but for their function. */
#define MAX_INLINED	128

/* The low bits of a space. The rest is a pid and its epoch, or the address of a dso. */
enum space_kind {
	SPACE__THREADS = 1,
	/* Addresses from a call chain. */
	SPACE__CHAIN,
	/* Addresses from the unwinder, which have the calls that are inlined there. */
	SPACE__UNWOUND,
	SPACE_BITS = 2,
};

void stacks__learn(struct stacks *stacks, struct evlist *evlist, struct perf_env *env)
{
	const char *arch = perf_env__arch(env) ?: "";
	u64 fields = __evlist__combined_sample_type(evlist);
	bool has_stack_memory = fields & PERF_SAMPLE_STACK_USER;

	stacks->has_marks = evlist__find_evsel_by_str(evlist, WALL_SCHEDULE_EVENT);
	/* It takes a leaf's caller from the link register, or finds that the kernel's is stale. */
	stacks->needs_perf = !strcmp(arch, "powerpc") ||
			     (!strcmp(arch, "arm64") && (fields & PERF_SAMPLE_REGS_USER) &&
			      !has_stack_memory);
	callchain_param.order = ORDER_CALLEE;
	callchain_param.record_mode = has_stack_memory ? CALLCHAIN_DWARF : CALLCHAIN_FP;
	dwarf_callchain_users = fields & PERF_SAMPLE_REGS_USER;
	symbol_conf.inline_name = stacks->expands_inlines && has_stack_memory;
	unwind_follows_jit = true;
}

static u32 *epoch_of(struct stacks *stacks, u32 pid)
{
	return pid == UINT32_MAX ? &stacks->kernel_epoch : &stacks->epochs[pid % STACKS_NR_EPOCHS];
}

void stacks__forget(struct stacks *stacks, u32 pid)
{
	++*epoch_of(stacks, pid);
}

static u64 space_of(struct stacks *stacks, u32 pid, enum space_kind kind)
{
	return (u64)pid << 32 | (u32)(*epoch_of(stacks, pid) << SPACE_BITS) | kind;
}

/* A binary in user space stays for the whole session. */
static u64 space_of_binary(struct dso *dso, enum space_kind kind)
{
	return (uintptr_t)RC_CHK_ACCESS(dso) | kind;
}

/* The only entry that can hold this address. */
static struct known_frames *slot_of(struct known_frames *cache, u64 space, u64 address)
{
	u64 hash = (space * 0xd6e8feb86659fd93ULL + address) * 0x9e3779b97f4a7c15ULL;

	return &cache[hash >> (64 - STACKS_CACHE_BITS)];
}

static bool holds(const struct known_frames *slot, u64 space, u64 address)
{
	return slot->space == space && slot->address == address;
}

static struct thread *thread_of(struct machine *machine, const struct perf_sample *sample)
{
	return machine__findnew_thread(machine, (pid_t)sample->pid, (pid_t)sample->tid);
}

u32 stacks__comm(struct stacks *stacks, struct machine *machine, struct perf_sample *sample)
{
	u64 space = space_of(stacks, sample->pid, SPACE__THREADS);
	struct known_frames *slot = slot_of(stacks->of_processes, space, sample->tid);
	struct thread *thread;

	if (holds(slot, space, sample->tid))
		return slot->id;
	thread = thread_of(machine, sample);
	stacks->profile->out_of_memory |= !thread;
	*slot = (struct known_frames){ .space = space, .address = sample->tid };
	if (thread && !thread__is_filtered(thread))
		slot->id = profile__frame(stacks->profile, thread__comm_str(thread) ?: "", 0);
	thread__put(thread);
	return slot->id;
}

/* Few samples need it. It is NULL if memory is short. */
static struct thread *sampled_thread(struct stacks *stacks)
{
	stacks->thread = stacks->thread ?: thread_of(stacks->machine, stacks->sample);
	stacks->profile->out_of_memory |= !stacks->thread;
	return stacks->thread;
}

static u32 frame_of(struct profile *profile, struct map *map, const struct symbol *symbol)
{
	struct dso *dso = map ? map__dso(map) : NULL;
	char build_id[SBUILD_ID_SIZE] = "";
	u32 binary = 0;

	if (dso && profile->keeps_binaries) {
		if (dso__has_build_id(dso))
			build_id__snprintf(dso__bid(dso), build_id, sizeof(build_id));
		binary = profile__binary(profile, dso__name(dso), build_id);
	}
	return profile__frame(profile, frame__name(dso, symbol), binary);
}

static void push(struct stacks *stacks, u32 frame)
{
	if (stacks->depth < MAX_FRAMES)
		stacks->frames[stacks->depth++] = frame;
	else
		stacks->is_cut = true;
}

static void push_known(struct stacks *stacks, const struct known_frames *known)
{
	const u32 *frames = known->nr == 1 ? &known->id :
			    profile__stack_at(stacks->profile, known->id).frames;

	for (u32 i = 0; i < known->nr; i++)
		push(stacks, frames[i]);
}

/* Puts in @known the calls that are inlined at its address, and then their function. */
static void name_address(struct profile *profile, struct known_frames *known, struct map *map,
			 bool expands_inlines)
{
	struct symbol *symbol = map ? map__find_symbol(map, known->address) : NULL;
	struct inline_node *calls = NULL;
	const struct inline_list *call;
	u32 frames[MAX_INLINED], nr = 0;

	if (symbol && expands_inlines)
		calls = dso__parse_addr_inlines(map__dso(map),
						map__rip_2objdump(map, known->address), symbol);
	if (calls) {
		list_for_each_entry(call, &calls->val, list) {
			nr -= nr == ARRAY_SIZE(frames);
			frames[nr++] = frame_of(profile, map, call->symbol);
		}
		inline_node__delete(calls);
	}
	known->id = nr > 1 ? profile__stack(profile, frames, nr) : frame_of(profile, map, symbol);
	known->nr = known->id && nr > 1 ? nr : 1;
}

/* A miss in a new process is most often a hit in a binary that another process has too. */
static struct known_frames find_frames(struct stacks *stacks, u8 cpumode, u64 ip,
				       enum space_kind kind)
{
	struct thread *thread = sampled_thread(stacks);
	struct known_frames own = {}, *known = &own;
	struct addr_location place;
	u64 space = kind;

	addr_location__init(&place);
	if (thread && thread__find_map(thread, cpumode, ip, &place) &&
	    cpumode == PERF_RECORD_MISC_USER) {
		space = space_of_binary(map__dso(place.map), kind);
		known = slot_of(stacks->of_binaries, space, place.addr);
	}
	if (!holds(known, space, place.addr)) {
		*known = (struct known_frames){ .space = space, .address = place.addr };
		name_address(stacks->profile, known, place.map,
			     kind == SPACE__UNWOUND && stacks->expands_inlines);
		if (kind == SPACE__UNWOUND && place.map)
			known->site = unwind__site(place.map, ip);
	}
	addr_location__exit(&place);
	return *known;
}

static inline const struct known_frames *look_up(struct stacks *stacks, u8 cpumode, u64 space,
						 u64 ip)
{
	struct known_frames *slot = slot_of(stacks->of_processes, space, ip);

	if (!holds(slot, space, ip)) {
		*slot = find_frames(stacks, cpumode, ip, space & ((1 << SPACE_BITS) - 1));
		slot->space = space;
		slot->address = ip;
	}
	return slot;
}

static u64 space_of_mode(struct stacks *stacks, u8 cpumode)
{
	return space_of(stacks, cpumode == PERF_RECORD_MISC_USER ? stacks->sample->pid : UINT32_MAX,
			SPACE__CHAIN);
}

/* Returns false, and adds nothing, for a chain that has more than the host's two parts. */
static bool push_chain(struct stacks *stacks, const struct ip_callchain *chain)
{
	u8 cpumode = PERF_RECORD_MISC_USER;
	u64 space = space_of_mode(stacks, cpumode);

	for (u64 i = 0; chain && i < chain->nr; i++) {
		u64 ip = chain->ips[i];

		if (ip == WALL_CUT_IP && stacks->has_marks) {
			stacks->is_cut = true;
		} else if (ip < PERF_CONTEXT_MAX) {
			push(stacks, look_up(stacks, cpumode, space, ip)->id);
		} else if (ip == PERF_CONTEXT_KERNEL || ip == PERF_CONTEXT_USER) {
			cpumode = ip == PERF_CONTEXT_USER ? PERF_RECORD_MISC_USER :
							    PERF_RECORD_MISC_KERNEL;
			space = space_of_mode(stacks, cpumode);
		} else {
			stacks->depth = 0;
			return false;
		}
	}
	return true;
}

static const struct known_frames *look_up_unwound(struct stacks *stacks, u64 ip)
{
	return look_up(stacks, PERF_RECORD_MISC_USER,
		       space_of(stacks, stacks->sample->pid, SPACE__UNWOUND), ip);
}

static const struct site *find_site(struct site_memo *memo, u64 ip)
{
	return look_up_unwound(container_of(memo, struct stacks, memo), ip)->site;
}

/* Returns false to leave the sample to perf's own unwinder. */
static bool push_unwound(struct stacks *stacks)
{
	u64 ips[UNWIND_MAX_ADDRESSES];
	int nr;

	stacks->memo.find = find_site;
	nr = unwind__recall(&stacks->memo, stacks->thread, stacks->sample, ips);
	for (int i = 0; i < nr; i++)
		push_known(stacks, look_up_unwound(stacks, ips[i]));
	return nr >= 0;
}

/* Returns false, with no frames, if the sample needs what only perf does. */
static bool push_quickly(struct stacks *stacks, struct perf_sample *sample)
{
	const struct perf_event_attr *attr = &sample->evsel->core.attr;

	if (stacks->needs_perf || (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) ||
	    !push_chain(stacks, sample->callchain))
		return false;
	if (!(attr->sample_type & PERF_SAMPLE_STACK_USER) || !sample->user_stack.size ||
	    !sampled_thread(stacks) || push_unwound(stacks))
		return true;
	stacks->depth = 0;
	return false;
}

static void push_by_perf(struct stacks *stacks, struct perf_sample *sample)
{
	struct callchain_cursor *cursor = get_tls_callchain_cursor();
	struct callchain_cursor_node *node;

	if (!sampled_thread(stacks) ||
	    thread__resolve_callchain(stacks->thread, cursor, sample, NULL, NULL, MAX_FRAMES))
		return;
	callchain_cursor_commit(cursor);
	for (; (node = callchain_cursor_current(cursor)); callchain_cursor_advance(cursor))
		push(stacks, frame_of(stacks->profile, node->ms.map, node->ms.sym));
}

static void push_own_address(struct stacks *stacks, u8 cpumode, u64 ip)
{
	if (cpumode == PERF_RECORD_MISC_USER || cpumode == PERF_RECORD_MISC_KERNEL)
		push(stacks, look_up(stacks, cpumode, space_of_mode(stacks, cpumode), ip)->id);
	else
		push(stacks, find_frames(stacks, cpumode, ip, SPACE__CHAIN).id);
}

u32 stacks__resolve(struct stacks *stacks, struct machine *machine, struct perf_sample *sample,
		    u32 comm)
{
	stacks->sample = sample;
	stacks->machine = machine;
	stacks->depth = 0;
	stacks->is_cut = false;
	unwind_was_cut = false;
	if (!push_quickly(stacks, sample))
		push_by_perf(stacks, sample);
	if (!stacks->depth)
		push_own_address(stacks, sample->cpumode, sample->ip);
	if (stacks->is_cut || (!stacks->has_marks && perf_sample__lacks_root(sample)))
		stacks->frames[stacks->depth++] =
			profile__frame(stacks->profile, TRUNCATED_FRAME, 0);
	stacks->frames[stacks->depth++] = comm;
	thread__zput(stacks->thread);
	return profile__stack(stacks->profile, stacks->frames, stacks->depth);
}
