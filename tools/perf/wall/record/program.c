// SPDX-License-Identifier: GPL-2.0
#include <bpf/btf.h>
#include <errno.h>
#include <linux/string.h>
#include <symbol/kallsyms.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include "common/clock.h"
#include "util/cpumap.h"
#include "util/debug.h"
#include "wall/record/program.h"

/* The kernel's limit on thread ids. */
#define MAX_TID			(1U << 22)
/* Short waits get about so many stacks a second, but at most one for each LEAST_PERIOD waited. */
#define SHORT_STACK_RATE	1000
#define LEAST_PERIOD		(1ULL * NSEC_PER_MSEC)
#define MOST_PERIOD		(1ULL * NSEC_PER_SEC)
#define ADJUST_INTERVAL		(20ULL * NSEC_PER_MSEC)

#define SWITCH_FUNCTION		"finish_task_switch"

/* The place of a per-CPU variable, or -1. */
static s64 per_cpu_offset(const struct btf *btf, const char *name)
{
	int section = btf__find_by_name_kind(btf, ".data..percpu", BTF_KIND_DATASEC);
	int variable = btf__find_by_name_kind(btf, name, BTF_KIND_VAR);
	const struct btf_type *type = section > 0 ? btf__type_by_id(btf, section) : NULL;

	for (u32 i = 0; type && i < btf_vlen(type); i++) {
		if (btf_var_secinfos(type)[i].type == (u32)variable)
			return btf_var_secinfos(type)[i].offset;
	}
	return -1;
}

/*
 * BPF has no call that tells an interrupt from the task that it found running, so the programs
 * read the preemption count. Where that is on x86, and what its bits mean, varies by release.
 */
static bool describe_preemption_count(struct sched_bpf *bpf, const struct btf *btf)
{
	s64 queue = per_cpu_offset(btf, "runqueues");
	s64 count = per_cpu_offset(btf, "__preempt_count");
	s64 hot = per_cpu_offset(btf, "pcpu_hot");
	bool counts_disabling = per_cpu_offset(btf, "local_interrupt_disable_state") >= 0;

	/* From Linux 6.2 to 6.14 it follows a pointer in that struct. */
	if (count < 0 && hot >= 0)
		count = hot + sizeof(u64);
	bpf->rodata->count_offset = count - queue;
	/* The highest bit is for rescheduling. */
	bpf->rodata->interrupt_bits = counts_disabling ? 0x7f000000 : 0x7fff0000;
#ifdef __x86_64__
	return queue >= 0 && count >= 0;
#else
	return true;
#endif
}

static bool fit_to_kernel(struct sched_bpf *bpf)
{
	struct btf *btf = btf__load_vmlinux_btf();
	bool is_known = btf && describe_preemption_count(bpf, btf);
	bool has_exit = btf && btf__find_by_name_kind(btf, "btf_trace_sched_exit_tp",
						      BTF_KIND_TYPEDEF) > 0;

	btf__free(btf);
	bpf_program__set_autoload(has_exit ? bpf->progs.after_switch :
				  bpf->progs.after_switch_probe, true);
	return is_known;
}

static bool set_up(struct sched_bpf *bpf, void *ctx)
{
	struct bpf_program *const wanted[] = {
		bpf->progs.calibrate, bpf->progs.on_switch, bpf->progs.on_waking,
		bpf->progs.on_migration, bpf->progs.on_new_task, bpf->progs.on_exec,
		bpf->progs.on_softirq_raise, bpf->progs.on_clock, bpf->progs.roll_call,
	};
	const struct program *program = ctx;
	const struct wall_target *target = program->config.target;
	u32 nr_cpus = program->nr_cpus;

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		bpf_program__set_autoload(wanted[i], true);
	bpf_program__set_autoload(bpf->progs.on_cgroup_move, *target->cgroup);
	bpf->rodata->takes_all = target->takes_all;
	bpf->rodata->takes_cgroup = *target->cgroup;
	bpf->rodata->takes_heirs = target->takes_heirs;
	bpf->rodata->copies_stacks = program->config.copies_stacks;
	bpf->rodata->ring_length = program->ring_length;
	bpf->bss->period = program->config.takes_every_stack ? 0 : LEAST_PERIOD;
	return fit_to_kernel(bpf) && !bpf_map__set_max_entries(bpf->maps.cpus, nr_cpus) &&
	       !bpf_map__set_max_entries(bpf->maps.rings, nr_cpus * program->ring_length) &&
	       !bpf_map__set_max_entries(bpf->maps.outputs, nr_cpus * SCHED_NR_OUTPUTS) &&
	       !bpf_map__set_max_entries(bpf->maps.marks, MAX_TID / 64) &&
	       !bpf_map__set_max_entries(bpf->maps.named, bpf_map__max_entries(bpf->maps.threads));
}

static size_t bytes_of(const struct bpf_map *map)
{
	return (size_t)bpf_map__value_size(map) * bpf_map__max_entries(map);
}

static void *map_array(const struct bpf_map *map)
{
	void *array = mmap(NULL, bytes_of(map), PROT_READ | PROT_WRITE, MAP_SHARED,
			   bpf_map__fd(map), 0);

	return array == MAP_FAILED ? NULL : array;
}

static bool calibrate(struct program *program)
{
	LIBBPF_OPTS(bpf_test_run_opts, run);
	u64 before = clock__ns(CLOCK_MONOTONIC), after, then;

	if (bpf_prog_test_run_opts(bpf_program__fd(program->bpf->progs.calibrate), &run))
		return false;
	after = clock__ns(CLOCK_MONOTONIC);
	then = program->bpf->bss->calibrated_at;
	if (then < before || then > after)
		program->clock_offset = (s64)(after - then);
	for (int i = 0; i < program->nr_cpus; i++)
		program->cpus[i].random = (u32)(after * 2654435761U + 2UL * i * 40503) | 1;
	return true;
}

/* The compiler may have given the function a suffix. Returns 1 once it is attached. */
static int probe_switch_function(void *ctx, const char *name, char type __maybe_unused,
				 u64 address __maybe_unused)
{
	struct sched_bpf *bpf = ctx;

	if (!strstarts(name, SWITCH_FUNCTION) || strstr(name, ".cold"))
		return 0;
	bpf->links.after_switch_probe =
		bpf_program__attach_kprobe(bpf->progs.after_switch_probe, false, name);
	return !!bpf->links.after_switch_probe;
}

static bool attach(struct sched_bpf *bpf)
{
	if (bpf_program__autoload(bpf->progs.after_switch_probe) &&
	    kallsyms__parse("/proc/kallsyms", bpf, probe_switch_function) != 1) {
		pr_debug("There is no sched_exit_tp, and no probe for %s\n", SWITCH_FUNCTION);
		return false;
	}
	return !sched_bpf__attach(bpf);
}

int program__init(struct program *program, const struct program_config *config)
{
	*program = (struct program){
		.config = *config, .nr_cpus = cpu__max_present_cpu().cpu,
		.ring_length = config->ring_size / sizeof(struct sched_event),
	};
	program->bpf = sched_bpf__new(set_up, program);
	if (!program->bpf)
		return -EOPNOTSUPP;
	program->cpus = map_array(program->bpf->maps.cpus);
	program->events = map_array(program->bpf->maps.rings);
	if (program->cpus && program->events && calibrate(program)) {
		program__cgroup_has_changed(program);
		if (attach(program->bpf))
			return 0;
	}
	program__exit(program);
	return -EOPNOTSUPP;
}

void program__exit(struct program *program)
{
	if (program->cpus)
		munmap(program->cpus, bytes_of(program->bpf->maps.cpus));
	if (program->events)
		munmap(program->events, bytes_of(program->bpf->maps.rings));
	sched_bpf__destroy(program->bpf);
}

u64 program__now(const struct program *program)
{
	return clock__ns(CLOCK_MONOTONIC) - program->clock_offset;
}

int program__name(struct program *program, u32 key, bool awaits_exec)
{
	u8 value = awaits_exec;

	program->bpf->bss->takes_named = true;
	return bpf_map_update_elem(bpf_map__fd(program->bpf->maps.named), &key, &value, BPF_ANY);
}

/* The period rises at once, and falls slowly. */
static u64 next_period(u64 period, u64 nr_stacks, u64 ns)
{
	u64 wanted = period * nr_stacks / (ns / (NSEC_PER_SEC / SHORT_STACK_RATE));

	wanted = max(wanted, period / 4 * 3);
	return clamp(wanted, (u64)LEAST_PERIOD, (u64)MOST_PERIOD);
}

bool program__cgroup_has_changed(struct program *program)
{
	const char *cgroup = program->config.target->cgroup;
	struct sched_bpf__bss *shared = program->bpf->bss;
	struct stat folder;

	if (*cgroup && !stat(cgroup, &folder) && shared->cgroup_id != folder.st_ino) {
		shared->cgroup_id = folder.st_ino;
		shared->has_moves = true;
	}
	return __atomic_exchange_n(&shared->has_moves, false, __ATOMIC_RELAXED);
}

void program__adjust(struct program *program, u64 now)
{
	u32 *period = &program->bpf->bss->period;
	u64 ns = now - program->counted_since;

	if (ns < ADJUST_INTERVAL)
		return;
	if (*period)
		*period = next_period(*period, program->nr_short, ns);
	program->nr_short = 0;
	program->counted_since = now;
}
