/* SPDX-License-Identifier: GPL-2.0 */
/* What perf and util/bpf_skel/batch.bpf.c agree on. Both include it, so it has only __ types. */
#ifndef __PERF_STAT_BATCH_PROBE_PROGRAM_H
#define __PERF_STAT_BATCH_PROBE_PROGRAM_H

#define PROBE_MAX_EVENTS 32
/* Of an instruction's address, these bits are the same in every process. */
#define PROBE_PAGE_MASK 0xfff

/* What an instruction means for a batch. It may have several roles. */
enum probe_role {
	ROLE__BEGIN	= 1 << 0,
	ROLE__END	= 1 << 1,
	/* The function's first instruction. */
	ROLE__CALL	= 1 << 2,
	/* A jump to that instruction, which is then no new call. */
	ROLE__LOOP	= 1 << 3,
	ROLE__RETURN	= 1 << 4,
	/* The kernel's return probe, on the function's first instruction. It has no other role. */
	ROLE__RETURNED	= 1 << 5,
	/* Where a caller goes on after the call. */
	ROLE__RESUME	= 1 << 6,
	/* The start of __cxa_begin_catch(), or of longjmp(). */
	ROLE__CATCH	= 1 << 7,
	ROLE__LONGJMP	= 1 << 8,
	/* The probe is in perf, which measures empty batches. */
	ROLE__EMPTY	= 1 << 9,
	/* The kernel cannot emulate the instruction, and single-steps a copy. */
	ROLE__STEPPED	= 1 << 10,
};

union probe_cookie {
	__u64		word;
	struct {
		__u16	roles, page_offset;
		/* How many times perf had added probes before this one. */
		__u32	generation;
	};
};

#define ROLES_OF_CALLS \
	(ROLE__CALL | ROLE__LOOP | ROLE__RETURN | ROLE__RESUME | ROLE__CATCH | ROLE__LONGJMP)

struct probe_count {
	__u64	val, ena, run;
};

/* The ring has rows and callers, which differ in size. */
struct probe_row {
	/* CLOCK_MONOTONIC, in nanoseconds. */
	__u64			start, duration;
	__u32			tid;
	__u16			is_complete, is_empty;
	/* Only those of the events in use are sent. */
	struct probe_count	counts[PROBE_MAX_EVENTS];
};

/* A return address of the function that this thread's process has not had before. */
struct probe_caller {
	__u64	address, tid;
};

struct probe_losses {
	__u64	nr_full, nr_no_begin, nr_no_memory;
};

#endif /* __PERF_STAT_BATCH_PROBE_PROGRAM_H */
