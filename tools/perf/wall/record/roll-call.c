// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/lib.h>
#include <linux/string.h>
#include <sys/uio.h>
#include <unistd.h>
#include "util/perf_regs.h"
#include "perf_regs.h"
#include "util/sample.h"
#include "wall/alloc.h"
#include "wall/record/roll-call.h"

#define ANSWER_HEAD	offsetof(struct sched_answer, frames)
#define READ_SIZE	(64 << 10)
#define MAX_STACK	(60 << 10)
/* So many threads are done at a time, so that the rings are not left for long. */
#define BATCH		256

/* A thread's answer, with its whole call chain. */
struct found {
	struct sched_event	event;
	u64			since;
	struct ip_callchain	*chain;
};

static int collect(struct sched_bpf *bpf, struct strbuf *answers)
{
	int fd = bpf_iter_create(bpf_link__fd(bpf->links.roll_call));
	ssize_t size = fd;

	/* The kernel says EAGAIN after a million tasks that wrote nothing. */
	while (size > 0 || size == -EAGAIN) {
		wall__need_memory(!strbuf_grow(answers, READ_SIZE));
		size = read(fd, answers->buf + answers->len, READ_SIZE);
		if (size < 0)
			size = -errno;
		else
			answers->len += size;
	}
	if (fd >= 0)
		close(fd);
	return size;
}

/* The registers that unwinding needs, in the order of perf's numbers. */
static void load_registers(const struct sched_answer *answer, struct regs_dump *regs, u64 *values)
{
#ifdef __x86_64__
	const u64 known[] = { answer->fp, answer->sp, answer->pc };
	u64 mask = 1ULL << PERF_REG_X86_BP | 1ULL << PERF_REG_X86_SP | 1ULL << PERF_REG_X86_IP;
#else
	const u64 known[] = { answer->fp, answer->lr, answer->sp, answer->pc };
	u64 mask = 0xfULL << PERF_REG_ARM64_X29;
#endif

	memcpy(values, known, sizeof(known));
	*regs = (struct regs_dump){
		.abi = answer->sp >> 32 ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32,
		.mask = mask, .regs = values,
	};
}

/* A page at a time, as the kernel gives no part of a piece that it cannot read whole. */
static u64 read_stack(const struct sched_answer *answer, void *room)
{
	struct iovec pieces[MAX_STACK / 4096 + 1];
	struct iovec local = { room, min_t(u32, answer->stack_size, MAX_STACK) };
	u64 at = answer->sp, end = at + local.iov_len;
	ssize_t size;
	int nr = 0;

	for (u64 next; at < end; at = next) {
		next = min((at | (page_size - 1)) + 1, end);
		pieces[nr++] = (struct iovec){ (void *)(uintptr_t)at, next - at };
	}
	size = process_vm_readv(answer->task.tid, &local, 1, pieces, nr, 0);
	return size < 0 ? 0 : size;
}

static struct ip_callchain *chain_of(struct merge *merge, const struct sched_answer *answer,
				     u64 now)
{
	struct stack_dump stack = { .data = merge->whole };
	struct chain_room chain = { .nr = 0 };
	struct regs_dump regs;
	u64 values[4];

	chain.ips[chain.nr++] = PERF_CONTEXT_KERNEL;
	memcpy(chain.ips + chain.nr, answer->frames, answer->nr_frames * sizeof(u64));
	chain.nr += answer->nr_frames;
	load_registers(answer, &regs, values);
	if (merge->program->config.copies_stacks)
		stack.size = read_stack(answer, stack.data);
	/* A kernel thread has no user stack. */
	processes__unwind(merge->processes, answer->task.pid, answer->task.tid, now,
			  answer->stack_size ? &regs : NULL, &stack, &chain);
	return wall__or_exit(memdup(&chain, (1 + chain.nr) * sizeof(u64)));
}

/* A reader can tell from the age whether the thread has run since it answered. */
static void tell(struct merge *merge, struct found *found, u64 now)
{
	struct sched_event *event = &found->event;
	u64 age = now - min(now, found->since);

	event->time = now;
	event->value = found->chain ? SCHED_WEIGHT_OWN : 0;
	if (found->chain)
		output__stack(merge->output, &(struct output_stack){
			SCHED_STACK__WAIT, event->task.pid, event->task.tid, 0, now,
			min(age, now - merge->resumed_at), found->chain,
		});
	output__event(merge->output, event, 0, age);
	free(found->chain);
}

/* Takes up to BATCH answers, and returns the first that is left. */
static const void *take_answers(struct merge *merge, enum roll_call_kind kind, const void *at,
				const void *end)
{
	u64 now = merge__run(merge);
	struct found found[BATCH];
	int nr = 0;

	while (at < end && nr < BATCH) {
		const struct sched_answer *answer = at;

		at += ANSWER_HEAD + answer->nr_frames * sizeof(u64);
		if (answer->state == SCHED_STATE__EXITED)
			processes__forget(merge->processes, answer->task.tid);
		else if (kind == ROLL_CALL__NAMES)
			processes__introduce(merge->processes, &answer->task, !answer->awaits_exec,
					     now);
		if (answer->awaits_exec)
			continue;
		found[nr++] = (struct found){
			{ .type = answer->state == SCHED_STATE__EXITED ? SCHED_EVENT__END :
									 SCHED_EVENT__SEEN,
			  .state = answer->state, .has_task = true, .task = answer->task },
			answer->since, answer->has_stack ? chain_of(merge, answer, now) : NULL,
		};
	}
	now = merge__run(merge);
	for (int i = 0; i < nr; i++)
		tell(merge, &found[i], now);
	return at;
}

int roll_call(struct merge *merge, enum roll_call_kind kind)
{
	struct strbuf answers = STRBUF_INIT;
	const void *at, *end;
	int err;

	merge->program->bpf->bss->wants_stacks = kind == ROLL_CALL__STACKS;
	err = collect(merge->program->bpf, &answers);
	end = answers.buf + answers.len;
	for (at = answers.buf; kind != ROLL_CALL__ENROL && at < end;)
		at = take_answers(merge, kind, at, end);
	strbuf_release(&answers);
	return err;
}
