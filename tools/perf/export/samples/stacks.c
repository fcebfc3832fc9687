// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>
#include "common/compat.h"
#include "export/frames.h"
#include "export/samples/stacks.h"
#include "unwind/walk.h"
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
#define MAX_FRAMES (PROFILE_MAX_DEPTH - 2)

/* The low bits of a space. The rest is a pid and its epoch, or the address of a dso. */
enum space_kind {
	SPACE__PROCESS = 1,
	SPACE__THREADS,
	SPACE__BINARY,
	/* Offsets in a binary, with the calls that are inlined there. */
	SPACE__INLINES,
	SPACE_BITS = 3,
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
static struct known_frames *slot_of(struct stacks *stacks, u64 space, u64 address)
{
	u64 hash = (space * 0xd6e8feb86659fd93ULL + address) * 0x9e3779b97f4a7c15ULL;

	return &stacks->known[hash >> (64 - STACKS_CACHE_BITS)];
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
	struct known_frames *slot = slot_of(stacks, space, sample->tid);
	struct thread *thread;

	if (holds(slot, space, sample->tid))
		return slot->id;
	thread = thread_of(machine, sample);
	stacks->profile->out_of_memory |= !thread;
	*slot = (struct known_frames){ space, sample->tid, 0, 1 };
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

/* A miss in a new process is most often a hit in a binary that another process has too. */
static u32 find_frame(struct stacks *stacks, u8 cpumode, u64 ip)
{
	struct thread *thread = sampled_thread(stacks);
	struct known_frames *slot;
	struct addr_location place;
	u64 space;
	u32 frame;

	addr_location__init(&place);
	if (!thread || !thread__find_map(thread, cpumode, ip, &place)) {
		frame = frame_of(stacks->profile, NULL, NULL);
	} else if (cpumode != PERF_RECORD_MISC_USER) {
		frame = frame_of(stacks->profile, place.map, map__find_symbol(place.map, place.addr));
	} else {
		space = space_of_binary(map__dso(place.map), SPACE__BINARY);
		slot = slot_of(stacks, space, place.addr);
		if (!holds(slot, space, place.addr))
			*slot = (struct known_frames){
				space, place.addr,
				frame_of(stacks->profile, place.map,
					 map__find_symbol(place.map, place.addr)), 1,
			};
		frame = slot->id;
	}
	addr_location__exit(&place);
	return frame;
}

static void push_address(struct stacks *stacks, u8 cpumode, u64 space, u64 ip)
{
	struct known_frames *slot = slot_of(stacks, space, ip);

	if (!holds(slot, space, ip))
		*slot = (struct known_frames){ space, ip, find_frame(stacks, cpumode, ip), 1 };
	push(stacks, slot->id);
}

static u64 space_of_mode(struct stacks *stacks, u8 cpumode)
{
	return space_of(stacks, cpumode == PERF_RECORD_MISC_USER ? stacks->sample->pid : UINT32_MAX,
			SPACE__PROCESS);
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
			push_address(stacks, cpumode, space, ip);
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

/* The frames at an unwound address: the calls that are inlined there, and then its function. */
static void find_inlines(struct stacks *stacks, struct map_symbol *place, struct known_frames *slot)
{
	struct inline_node *calls = NULL;
	const struct inline_list *call;
	u32 frames[64], nr = 0;

	if (place->sym && stacks->expands_inlines)
		calls = dso__parse_addr_inlines(map__dso(place->map),
						map__rip_2objdump(place->map, slot->address),
						place->sym);
	if (calls) {
		list_for_each_entry(call, &calls->val, list) {
			nr -= nr == ARRAY_SIZE(frames);
			frames[nr++] = frame_of(stacks->profile, place->map, call->symbol);
		}
		inline_node__delete(calls);
	}
	slot->id = nr > 1 ? profile__stack(stacks->profile, frames, nr) :
			    frame_of(stacks->profile, place->map, place->sym);
	slot->nr = slot->id && nr > 1 ? nr : 1;
}

static int push_unwound(struct unwind_entry *entry, void *arg)
{
	struct stacks *stacks = arg;
	struct map *map = entry->ms.map;
	struct known_frames *slot;
	u64 space, offset;

	if (!map) {
		push(stacks, frame_of(stacks->profile, NULL, NULL));
		return 0;
	}
	space = space_of_binary(map__dso(map), SPACE__INLINES);
	offset = map__dso_map_ip(map, entry->ip);
	slot = slot_of(stacks, space, offset);
	if (!holds(slot, space, offset)) {
		*slot = (struct known_frames){ .space = space, .address = offset };
		find_inlines(stacks, &entry->ms, slot);
	}
	push_known(stacks, slot);
	return 0;
}

/* Returns false, with no frames, if the sample needs what only perf does. */
static bool push_quickly(struct stacks *stacks, struct perf_sample *sample)
{
	const struct perf_event_attr *attr = &sample->evsel->core.attr;

	if (stacks->needs_perf || (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) ||
	    !push_chain(stacks, sample->callchain))
		return false;
	if (!(attr->sample_type & PERF_SAMPLE_STACK_USER) || !sample->user_stack.size ||
	    !sampled_thread(stacks) ||
	    unwind__walk(push_unwound, stacks, stacks->thread, sample, MAX_FRAMES) >= 0)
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

u32 stacks__resolve(struct stacks *stacks, struct machine *machine, struct perf_sample *sample,
		    u32 comm)
{
	u8 cpumode = sample->cpumode;

	stacks->sample = sample;
	stacks->machine = machine;
	stacks->depth = 0;
	stacks->is_cut = false;
	unwind_was_cut = false;
	if (!push_quickly(stacks, sample))
		push_by_perf(stacks, sample);
	if (!stacks->depth && (cpumode == PERF_RECORD_MISC_USER || cpumode == PERF_RECORD_MISC_KERNEL))
		push_address(stacks, cpumode, space_of_mode(stacks, cpumode), sample->ip);
	else if (!stacks->depth)
		push(stacks, find_frame(stacks, cpumode, sample->ip));
	if (stacks->is_cut || (!stacks->has_marks && perf_sample__lacks_root(sample)))
		stacks->frames[stacks->depth++] = profile__frame(stacks->profile, TRUNCATED_FRAME, 0);
	stacks->frames[stacks->depth++] = comm;
	thread__zput(stacks->thread);
	return profile__stack(stacks->profile, stacks->frames, stacks->depth);
}
