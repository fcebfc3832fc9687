// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <sys/utsname.h>
#include "common/array.h"
#include "common/compat.h"
#include "util/event.h"
#include "util/sample.h"
#include "util/synthetic-events.h"
#include "util/thread.h"
#include "wall/alloc.h"
#include "wall/format.h"
#include "wall/record/processes.h"

struct process {
	/* In which its mappings were known to be right. */
	unsigned int	epoch;
};

void processes__init(struct processes *processes, struct output *output, bool takes_heirs)
{
	struct utsname system;

	*processes = (struct processes){ .output = output, .takes_heirs = takes_heirs, .epoch = 1 };
	perf_env__init(&processes->env);
	uname(&system);
	processes->env.arch = wall__or_exit(strdup(system.machine));
	wall__need_memory(!machine__init(&processes->machine, "", HOST_KERNEL_ID));
	processes->machine.env = &processes->env;
	idmap__init(&processes->by_pid);
}

void processes__exit(struct processes *processes)
{
	if (!processes->output)
		return;
	idmap__free(&processes->by_pid);
	free(processes->ending);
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

static void forget(struct processes *processes, int pid)
{
	struct thread *thread = machine__find_thread(&processes->machine, pid, pid);
	void *process;

	if (thread)
		machine__remove_thread(&processes->machine, thread);
	thread__put(thread);
	if (hashmap__delete(&processes->by_pid, pid, NULL, &process))
		free(process);
}

void processes__leave(struct processes *processes, const struct sched_task *task, bool has_exited)
{
	if (task->pid != task->tid)
		return;
	if (!has_exited) {
		forget(processes, task->pid);
		return;
	}
	wall__need_memory(array__make_room(&processes->ending, &processes->max_ending,
					   processes->nr_ending));
	processes->ending[processes->nr_ending++] = (struct ending_process){ .pid = task->pid };
}

void processes__sweep(struct processes *processes)
{
	size_t nr = 0;

	for (size_t i = 0; i < processes->nr_ending; i++) {
		struct ending_process ending = processes->ending[i];
		bool is_gone = kill(ending.pid, 0) && errno == ESRCH;

		/* If it is there again, its pid has been reused. */
		if (ending.was_gone && is_gone)
			forget(processes, ending.pid);
		if (!ending.was_gone)
			processes->ending[nr++] = (struct ending_process){ ending.pid, is_gone };
	}
	processes->nr_ending = nr;
}

/* Returns whether the new task is of a process that is followed. */
static bool follow_fork(struct processes *processes, const struct perf_record_fork *fork)
{
	const struct process *parent = idmap__find(&processes->by_pid, fork->ppid);
	struct perf_sample none = {};
	union perf_event copy;

	if (fork->pid != fork->tid)
		return idmap__find(&processes->by_pid, fork->pid);
	forget(processes, fork->pid);
	if (!parent || !processes->takes_heirs)
		return false;
	add_process(processes, fork->pid)->epoch = parent->epoch;
	copy.fork = *fork;
	copy.fork.ptid = fork->ppid;
	machine__process_fork_event(&processes->machine, &copy, &none);
	return true;
}

void processes__follow(struct processes *processes, const union perf_event *event, size_t size,
		       u64 time)
{
	u32 type = event->header.type;
	bool is_task = type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT;
	/* Each of these records starts with the pid. */
	u32 pid = event->comm.pid, tid = is_task ? event->fork.tid : event->comm.tid;

	if (type == PERF_RECORD_FORK ? !follow_fork(processes, &event->fork) :
				       !idmap__find(&processes->by_pid, pid))
		return;
	if (type == PERF_RECORD_MMAP2)
		add_mapping(processes, event, size, time);
	else if (is_task || type == PERF_RECORD_COMM)
		output__record(processes->output, event, size, pid, tid, time);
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
	if (thread)
		chain->nr += unwind__addresses(thread__maps(thread), regs, stack,
					       chain->ips + chain->nr, &is_cut);
	if (is_cut)
		chain->ips[chain->nr++] = WALL_CUT_IP;
	thread__put(thread);
}
