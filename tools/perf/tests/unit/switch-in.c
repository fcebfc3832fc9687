// SPDX-License-Identifier: GPL-2.0
/* The picker on the rings of a simulated machine; the table of members; the sizes of rings. */
#include <internal/lib.h>
#include <perf/event.h>
#include "common/hash.h"
#include "sched/switch-in/members.h"
#include "sched/switch-in/memlock.h"
#include "sched/switch-in/picker.h"
#include "tests/unit/unit.h"

#define CPUS		5
#define NR_TIDS		16
#define RING_SIZE	8192
#define MAX_PICKS	4000
#define WAKEUP_ID	2
/* What a PID namespace adds to the ids in records, but not to those in payloads. */
#define NAMESPACE_SHIFT	1000

/* The tracepoint's payload, in a layout that differs from BPF's. */
struct switch_payload {
	u32			common[2];
	struct task_switch	change;
};

struct wakeup_payload {
	u8	type[2], flags, preempt_count;
	s32	common_pid, pid;
};

/* @value is the next or the woken thread, or the number lost. */
struct expected {
	enum pick_type	type;
	u32		tid;
	u64		time, value;
};

struct cpu {
	struct perf_event_mmap_page	page;
	char				data[RING_SIZE] __aligned(8);
	int				tid;
	u32				named_tid;
	struct expected			picks[MAX_PICKS];
	size_t				nr_picks, nr_taken;
};

static struct cpu cpus[CPUS];
static struct picker picker;
static bool may_refuse;
static u64 now, nr_by_type[PICK__LOST + 1];
/* Which tids are of the target, and which of those have run yet. 0 is idle. */
static bool is_target[NR_TIDS], has_run[NR_TIDS], is_running[NR_TIDS];

static u32 id_in_records(int tid)
{
	return tid && !picker.sees_real_tids ? tid + NAMESPACE_SHIFT : tid;
}

static void put(struct cpu *cpu, const void *bytes, size_t size)
{
	size_t at = cpu->page.data_head % RING_SIZE, first = min(size, RING_SIZE - at);

	CHECK(cpu->page.data_head + size - cpu->page.data_tail <= RING_SIZE);
	memcpy(cpu->data + at, bytes, first);
	memcpy(cpu->data, bytes + first, size - first);
	cpu->page.data_head += size;
}

static void put_sample(struct cpu *cpu, u64 id, const void *payload, u32 size)
{
	const size_t start = offsetof(struct source_sample, payload);
	const struct source_sample sample = {
		{ PERF_RECORD_SAMPLE, 0, round_up(start + size, 8) },
		id_in_records(cpu->tid), id_in_records(cpu->tid), ++now, id, size,
	};

	put(cpu, &sample, start);
	put(cpu, payload, size);
	put(cpu, &(u64){ 0 }, sample.header.size - start - size);
}

/* A LOST record has an id and a count, and an EXIT as much and more, which nobody reads. */
static void put_other(struct cpu *cpu, u32 type, u16 misc, u64 nr_lost)
{
	const struct source_id id = { id_in_records(cpu->tid), id_in_records(cpu->tid), ++now, 3 };
	const u64 body[] = { 1, nr_lost };
	size_t size = type == PERF_RECORD_SWITCH ? 0 : sizeof(body);
	struct perf_event_header header = { type, misc, sizeof(header) + size + sizeof(id) };

	put(cpu, &header, sizeof(header));
	put(cpu, body, size);
	put(cpu, &id, sizeof(id));
}

static void expect(struct cpu *cpu, enum pick_type type, u32 tid, u64 value)
{
	CHECK(cpu->nr_picks < MAX_PICKS);
	cpu->picks[cpu->nr_picks++] = (struct expected){ type, tid, now, value };
}

/* While the source is disabled, or a record does not fit, only the markers are written. */
static void switch_to(struct cpu *cpu, int next, bool has_sample)
{
	struct switch_payload payload = {
		.common[1] = cpu->tid,
		.change = { .prev_pid = cpu->tid, .next_pid = next,
			    .is_from_target = is_target[cpu->tid] },
	};
	bool has_markers = !picker.source->filter || picker.source->wakeup_config;

	if (has_sample && picker.source->filter && is_target[next])
		put_sample(cpu, 1, &payload.change, sizeof(payload.change));
	else if (has_sample && !picker.source->filter && next)
		put_sample(cpu, 1, &payload, sizeof(payload));
	if (has_sample && is_target[next] && !is_target[cpu->tid])
		expect(cpu, PICK__SWITCH_IN, id_in_records(cpu->tid), next);
	if (has_markers && is_target[cpu->tid])
		put_other(cpu, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, 0);
	is_running[cpu->tid] = false;
	cpu->tid = next;
	is_running[next] = next;
	has_run[next] = is_target[next];
	if (has_markers && is_target[next])
		put_other(cpu, PERF_RECORD_SWITCH, 0, 0);
}

/* A thread that has not run yet cannot be asleep. */
static void wake(struct cpu *cpu, int tid, bool in_interrupt)
{
	struct wakeup_payload payload = { .flags = in_interrupt ? 0x08 : 0x01, .pid = tid };
	u32 waker = in_interrupt ? 0 : id_in_records(cpu->tid);

	if (is_target[tid] && !has_run[tid])
		return;
	put_sample(cpu, WAKEUP_ID, &payload, sizeof(payload));
	if (!is_target[tid])
		return;
	if (picker.names_wakers && waker && !is_target[waker] && waker != cpu->named_tid) {
		expect(cpu, PICK__WAKER, waker, tid);
		cpu->named_tid = waker;
	}
	expect(cpu, PICK__WAKEUP, waker, tid);
}

static void step(void)
{
	struct cpu *cpu = &cpus[unit__random(CPUS)];
	int luck = (int)unit__random(1000), tid = (int)unit__random(NR_TIDS);

	if (luck < 10) {
		put_other(cpu, PERF_RECORD_LOST, 0, luck + 1);
		expect(cpu, PICK__LOST, -1, luck + 1);
	} else if (luck < 12 && is_target[cpu->tid] && cpu->tid > 4) {
		/* It exits, and from then on its id is that of a task outside the target. */
		if (picker.source->wakeup_config)
			put_other(cpu, PERF_RECORD_EXIT, 0, 0);
		is_target[cpu->tid] = false;
	} else if (luck < 400 && picker.source->wakeup_config) {
		wake(cpu, tid, luck % 3 == 0);
	} else if (!is_running[tid] && tid != cpu->tid) {
		bool has_sample = luck < 980 || picker.source->wakeup_config;

		now += has_sample ? 0 : 20000000;
		switch_to(cpu, tid, has_sample);
	}
}

static bool take(struct picker *from __maybe_unused, int ring, const struct pick *pick)
{
	const struct expected *want = &cpus[ring].picks[cpus[ring].nr_taken];
	struct switch_payload as_switch;
	struct wakeup_payload as_wakeup;

	if (may_refuse && !unit__random(8))
		return false;
	CHECK(cpus[ring].nr_taken++ < cpus[ring].nr_picks);
	CHECK_EQ(pick->type, want->type);
	CHECK_EQ(pick->time, want->time);
	CHECK_EQ(pick->tid, want->tid);
	if (pick->type == PICK__LOST) {
		CHECK_EQ(pick->nr_lost, want->value);
	} else if (pick->type == PICK__SWITCH_IN) {
		CHECK_EQ(pick->size, picker.format.size);
		memcpy(&as_switch, pick->payload, sizeof(as_switch) - sizeof(u32));
		CHECK_EQ(as_switch.change.next_pid, want->value);
		CHECK_EQ(id_in_records(as_switch.change.prev_pid), want->tid);
	} else {
		memcpy(&as_wakeup, pick->payload, sizeof(as_wakeup));
		CHECK_EQ(as_wakeup.pid, want->value);
	}
	nr_by_type[pick->type]++;
	return true;
}

static void read_rings(bool refuses_some)
{
	may_refuse = refuses_some;
	picker__begin_round(&picker);
	for (int ring = 0; ring < CPUS; ring++)
		picker__read_ring(&picker, ring);
}

static struct payload_field find_field(void *ctx __maybe_unused, const char *name)
{
	static const char *const numbers[] = {
		"prev_pid", "prev_prio", "next_pid", "next_prio", "prev_state",
	};

	if (strstr(name, "_comm"))
		return (struct payload_field){ *name == 'p' ? 8 : 24, SWITCH_COMM_LEN };
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		if (!strcmp(name, numbers[i]))
			return (struct payload_field){ 40 + 4 * i, 4 };
	}
	return (struct payload_field){ 4, 4 };
}

static u64 true_nr_lost(const struct cpu *cpu)
{
	u64 nr = 0;

	for (size_t i = 0; i < cpu->nr_picks; i++)
		nr += cpu->picks[i].type == PICK__LOST ? cpu->picks[i].value : 0;
	return nr;
}

static void simulate(bool with_bpf, bool with_wakeups, bool in_namespace)
{
	struct source_cpu source_cpus[CPUS];
	struct picker_ring rings[CPUS] = {};
	struct source_events source = {
		.filter = with_bpf ? (void *)&source : NULL, .cpus = source_cpus,
		.nr_cpus = CPUS, .wakeup_config = with_wakeups,
	};

	picker = (struct picker){
		.take = take, .source = &source, .rings = rings, .sees_real_tids = !in_namespace,
		.names_wakers = !in_namespace, .woken_pid_at = offsetof(struct wakeup_payload, pid),
	};
	CHECK(payload_format__init(&picker.format, 1, find_field, NULL));
	idmap__init(&picker.members);
	memset(cpus, 0, sizeof(cpus));
	memset(nr_by_type, 0, sizeof(nr_by_type));
	for (int tid = 0; tid < NR_TIDS; tid++) {
		is_target[tid] = tid && tid <= NR_TIDS / 2;
		has_run[tid] = false;
		is_running[tid] = false;
	}
	for (int i = 0; i < CPUS; i++)
		source_cpus[i] = (struct source_cpu){
			.wakeup_id = WAKEUP_ID,
			.cursor = { &cpus[i].page, cpus[i].data, RING_SIZE, 0, 0 },
		};

	/* As in the snapshot queue, a round that was cut short is followed by another at once. */
	for (int round = 0; round < 300; round++) {
		for (u32 nr = unit__random(60); nr--;)
			step();
		read_rings(true);
		read_rings(false);
	}
	for (int i = 0; i < CPUS; i++) {
		CHECK(cpus[i].nr_taken == cpus[i].nr_picks && cpus[i].page.data_tail > RING_SIZE);
		CHECK_EQ(rings[i].nr_lost, true_nr_lost(&cpus[i]));
	}
	CHECK(nr_by_type[PICK__SWITCH_IN] > 300 && nr_by_type[PICK__LOST] > 30);
	CHECK_EQ(nr_by_type[PICK__WAKEUP] > 300, with_wakeups);
	CHECK_EQ(nr_by_type[PICK__WAKER] > 100, with_wakeups && !in_namespace);
	idmap__free(&picker.members);
}

UNIT_TEST(switch_in_picks_the_switches_to_the_target)
{
	for (int i = 0; i < 4; i++)
		simulate(i & 1, false, i & 2);
}

UNIT_TEST(switch_in_picks_the_wakeups_of_the_target)
{
	for (int i = 0; i < 4; i++)
		simulate(i & 1, true, i & 2);
}

UNIT_TEST(switch_in_members_come_in_any_order)
{
	struct hashmap members;

	idmap__init(&members);
	/* Thread 1 exits at 20. Thread 2 does too, but another member then gets its id. */
	members__note(&members, 1, MEMBER__EXITED, 20);
	members__note(&members, 1, MEMBER__SEEN, 10);
	members__note(&members, 2, MEMBER__SEEN, 30);
	members__note(&members, 2, MEMBER__EXITED, 20);
	members__note(&members, 2, MEMBER__SEEN, 10);

	/* A wake-up from before the exit may still be in a ring for one more round. */
	for (int round = 0; round < 2; round++) {
		CHECK(members__has(&members, 1, 15) && !members__has(&members, 1, 25));
		CHECK(members__has(&members, 2, 35) && !members__has(&members, 3, 35));
		members__prune(&members);
	}
	CHECK(members__has(&members, 2, 35));
	CHECK_EQ(hashmap__size(&members), 1);
	idmap__free(&members);
}

static size_t allowance;

static bool exceeds_allowance(const struct ring_set *sets, int nr_sets)
{
	size_t sum = 0;

	for (int i = 0; i < nr_sets; i++)
		sum += sets[i].nr * sets[i].size;
	return sum > allowance;
}

UNIT_TEST(switch_in_rings_shrink_no_more_than_they_must)
{
	page_size = 4096;
	for (int i = 0; i < 3000; i++) {
		struct ring_set wanted[3], sets[3], one_step_back[3];
		size_t largest_left = 0;
		bool has_shrunk = false;

		for (int j = 0; j < 3; j++) {
			wanted[j].nr = 1 + (int)unit__random(256);
			wanted[j].least = (size_t)page_size << unit__random(4);
			wanted[j].size = wanted[j].least << unit__random(8);
		}
		allowance = (size_t)1 << (20 + unit__random(10));
		memcpy(sets, wanted, sizeof(sets));
		ring_sets__shrink(sets, 3, exceeds_allowance);

		for (int j = 0; j < 3; j++) {
			CHECK(sets[j].size >= sets[j].least && sets[j].size <= wanted[j].size);
			if (sets[j].size > sets[j].least)
				largest_left = max(largest_left, sets[j].size);
			one_step_back[j] = sets[j];
			one_step_back[j].size = min(2 * sets[j].size, wanted[j].size);
			has_shrunk |= sets[j].size < wanted[j].size;
		}
		CHECK(!exceeds_allowance(sets, 3) || !largest_left);
		CHECK(!has_shrunk || exceeds_allowance(one_step_back, 3));
		/* No set was halved while a larger one could have been. */
		for (int j = 0; j < 3; j++)
			CHECK(sets[j].size == wanted[j].size || 2 * sets[j].size >= largest_left);
	}
}
