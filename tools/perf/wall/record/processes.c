// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/time64.h>
#include <signal.h>
#include <sys/utsname.h>
#include "common/array.h"
#include "common/compat.h"
#include "util/event.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/synthetic-events.h"
#include "util/thread.h"
#include "util/vdso.h"
#include "wall/alloc.h"
#include "wall/format.h"
#include "wall/record/processes.h"

/* perf frees no dso, and each JIT process has one. So a machine with this many is made anew. */
#define MANY_DSOS	4096
#define RENEW_INTERVAL	(60ULL * NSEC_PER_SEC)

struct process {
	/* In which its mappings were known to be right. */
	unsigned int	epoch;
};

static void make_machine(struct processes *processes)
{
	wall__need_memory(!machine__init(&processes->machine, "", HOST_KERNEL_ID));
	processes->machine.env = &processes->env;
	processes->epoch++;
}

void processes__init(struct processes *processes, struct output *output)
{
	struct utsname system;

	*processes = (struct processes){ .output = output };
	perf_env__init(&processes->env);
	uname(&system);
	processes->env.arch = wall__or_exit(strdup(system.machine));
	make_machine(processes);
	idmap__init(&processes->by_pid);
	binaries__init(&processes->binaries);
}

void processes__exit(struct processes *processes)
{
	if (!processes->output)
		return;
	idmap__free(&processes->by_pid);
	free(processes->ending);
	binaries__exit(&processes->binaries);
	machine__exit(&processes->machine);
	perf_env__exit(&processes->env);
}

static struct process *add_process(struct processes *processes, int pid)
{
	return wall__or_exit(idmap__find_or_add(&processes->by_pid, pid, sizeof(struct process)));
}

static void add_mapping(struct processes *processes, const union perf_event *event, size_t size,
			u64 time)
{
	struct perf_sample user = { .cpumode = PERF_RECORD_MISC_USER };
	union perf_event copy;

	memcpy(&copy, event, min(size, sizeof(copy)));
	copy.mmap2.tid = copy.mmap2.pid;
	if (is_vdso_map(copy.mmap2.filename))
		binaries__rename_vdso(&processes->binaries, &copy.mmap2);
	machine__process_mmap2_event(&processes->machine, &copy, &user);
	output__record(processes->output, event, size, event->mmap2.pid, event->mmap2.tid, time);
}

static int on_read_mapping(const struct perf_tool *tool, union perf_event *event,
			   struct perf_sample *sample __maybe_unused,
			   struct machine *machine __maybe_unused)
{
	struct processes *processes = container_of(tool, struct processes, tool);

	add_mapping(processes, event, event->header.size, processes->time);
	return 0;
}

static void read_mappings(struct processes *processes, int pid, int tid, u64 time)
{
	struct process *process = add_process(processes, pid);
	union perf_event event;

	if (process->epoch == processes->epoch)
		return;
	process->epoch = processes->epoch;
	processes->time = time;
	memset(&event.mmap2, 0, sizeof(event.mmap2));
	perf_event__synthesize_mmap_events(&processes->tool, &event, tid, pid, on_read_mapping,
					   &processes->machine, false);
}

void processes__introduce(struct processes *processes, const struct sched_task *task,
			  bool has_maps, u64 time)
{
	struct perf_record_comm comm = { { .type = PERF_RECORD_COMM }, task->pid, task->tid, "" };

	memcpy(comm.comm, task->comm, strnlen(task->comm, sizeof(comm.comm) - 1));
	output__record(processes->output, (const void *)&comm, sizeof(comm), task->pid, task->tid,
		       time);
	if (has_maps)
		read_mappings(processes, task->pid, task->tid, time);
	else
		add_process(processes, task->pid)->epoch = processes->epoch;
}

void processes__forget(struct processes *processes, int pid)
{
	struct thread *thread = machine__find_thread(&processes->machine, pid, pid);
	void *process;

	if (thread)
		machine__remove_thread(&processes->machine, thread);
	thread__put(thread);
	if (hashmap__delete(&processes->by_pid, pid, NULL, &process))
		free(process);
}

void processes__sweep(struct processes *processes, u64 now)
{
	size_t nr = 0;

	for (size_t i = 0; i < processes->nr_ending; i++) {
		struct ending_process ending = processes->ending[i];
		bool is_gone = kill(ending.pid, 0) && errno == ESRCH;

		/* If it is there again, its pid has been reused. */
		if (ending.was_gone && is_gone)
			processes__forget(processes, ending.pid);
		if (!ending.was_gone)
			processes->ending[nr++] = (struct ending_process){ ending.pid, is_gone };
	}
	processes->nr_ending = nr;
	binaries__tick(&processes->binaries);
	if (processes->machine.dsos.cnt > MANY_DSOS &&
	    now - processes->renewed_at > RENEW_INTERVAL) {
		machine__exit(&processes->machine);
		make_machine(processes);
		processes->renewed_at = now;
	}
}

void processes__fork(struct processes *processes, const struct sched_task *parent,
		     const struct sched_task *child, u64 time)
{
	const struct process *known = idmap__find(&processes->by_pid, parent->pid);
	struct perf_sample none = {};
	union perf_event event;

	event.fork = (struct perf_record_fork){
		{ .type = PERF_RECORD_FORK }, child->pid, parent->pid, child->tid, parent->tid,
		time + processes->output->offset,
	};
	output__record(processes->output, &event, sizeof(event.fork), parent->pid, parent->tid,
		       time);
	if (child->pid != child->tid)
		return;
	add_process(processes, child->pid)->epoch = known ? known->epoch : 0;
	event.fork.ptid = parent->pid;
	if (known)
		machine__process_fork_event(&processes->machine, &event, &none);
}

static void note_new_mapping(struct processes *processes, const struct perf_record_mmap2 *mapping)
{
	struct thread *thread = machine__find_thread(&processes->machine, mapping->pid,
						     mapping->pid);
	struct map *map = thread ? maps__find(thread__maps(thread), mapping->start) : NULL;

	if (map && map__dso(map))
		binaries__note_mapping(&processes->binaries, map__dso(map));
	map__put(map);
	thread__put(thread);
}

void processes__follow(struct processes *processes, const union perf_event *event, size_t size,
		       u64 time)
{
	u32 type = event->header.type;
	bool is_task = type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT;
	/* Each of these records starts with the pid. */
	u32 pid = event->comm.pid, tid = is_task ? event->fork.tid : event->comm.tid;

	if (!idmap__find(&processes->by_pid, pid))
		return;
	/* The pid has been reused. Only the BPF program knows whether a child is in the target. */
	if (type == PERF_RECORD_FORK && pid == tid)
		processes__forget(processes, pid);
	if (type == PERF_RECORD_COMM || type == PERF_RECORD_EXIT)
		output__record(processes->output, event, size, pid, tid, time);
	if (type == PERF_RECORD_EXIT && pid == tid) {
		wall__need_memory(array__make_room(&processes->ending, &processes->max_ending,
						   processes->nr_ending));
		processes->ending[processes->nr_ending++] = (struct ending_process){ .pid = pid };
	}
	if (type == PERF_RECORD_MMAP2) {
		add_mapping(processes, event, size, time);
		note_new_mapping(processes, &event->mmap2);
	}
}

void processes__unwind(struct processes *processes, int pid, int tid, u64 time,
		       struct regs_dump *regs, const struct stack_dump *stack,
		       struct chain_room *chain)
{
	struct thread *thread;
	bool is_cut = true;

	read_mappings(processes, pid, tid, time);
	if (!regs || !regs->abi)
		return;
	thread = machine__find_thread(&processes->machine, pid, pid);
	chain->ips[chain->nr++] = PERF_CONTEXT_USER;
	processes->binaries.tid = tid;
	if (thread)
		chain->nr += unwind__addresses(thread__maps(thread), regs, stack,
					       &processes->binaries.source,
					       chain->ips + chain->nr, &is_cut);
	if (is_cut)
		chain->ips[chain->nr++] = WALL_CUT_IP;
	thread__put(thread);
}
