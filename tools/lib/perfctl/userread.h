/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Reads a hardware counter with no system call, by the page that the kernel maps for it. */
#ifndef PERFCTL_USERREAD_H
#define PERFCTL_USERREAD_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

struct user_reading {
	uint64_t	count, enabled, running;
};

/* The processor's instructions. It is passed as a constant, so that the calls are inlined. */
struct user_cpu {
	/* @index counts from 0. False if the register does not hold a plain count. */
	bool		(*counter)(uint32_t index, uint64_t *value);
	uint64_t	(*cycles)(void);
};

#if defined(__x86_64__) || defined(__i386__)
#define HAVE_USER_READ 1

static inline bool native_counter(uint32_t index, uint64_t *value)
{
	/* Intel's top-down events share one register of fractions. */
	if (index & 1U << 29)
		return false;
	*value = __builtin_ia32_rdpmc((int)index);
	return true;
}

static inline uint64_t native_cycles(void)
{
	return __builtin_ia32_rdtsc();
}
#elif defined(__aarch64__)
#define HAVE_USER_READ 1

#define READ_REGISTER(name) ({ uint64_t v; __asm__ volatile("mrs %0, " name : "=r"(v)); v; })
#define READ_IF(n) do { if (index == (n)) *value = READ_REGISTER("pmevcntr" #n "_el0"); } while (0)

/* Each counter has its own instruction. The cycle counter comes last. */
static inline bool native_counter(uint32_t index, uint64_t *value)
{
	READ_IF(0); READ_IF(1); READ_IF(2); READ_IF(3); READ_IF(4); READ_IF(5); READ_IF(6);
	READ_IF(7); READ_IF(8); READ_IF(9); READ_IF(10); READ_IF(11); READ_IF(12); READ_IF(13);
	READ_IF(14); READ_IF(15); READ_IF(16); READ_IF(17); READ_IF(18); READ_IF(19); READ_IF(20);
	READ_IF(21); READ_IF(22); READ_IF(23); READ_IF(24); READ_IF(25); READ_IF(26); READ_IF(27);
	READ_IF(28); READ_IF(29); READ_IF(30);
	if (index == 31)
		*value = READ_REGISTER("pmccntr_el0");
	return index <= 31;
}

static inline uint64_t native_cycles(void)
{
	return READ_REGISTER("cntvct_el0");
}
#else
#define HAVE_USER_READ	0
#define native_counter	NULL
#define native_cycles	NULL
#endif

/* Nanoseconds since the kernel last wrote the page. */
static inline uint64_t page_age(const volatile struct perf_event_mmap_page *page, uint64_t cycles)
{
	uint64_t mult = page->time_mult, shift = page->time_shift;

	if (page->cap_user_time_short)
		cycles = page->time_cycles + ((cycles - page->time_cycles) & page->time_mask);
	/* In two parts, as the product needs more than 64 bits. */
	return page->time_offset + (cycles >> shift) * mult +
	       ((cycles & ((1ULL << shift) - 1)) * mult >> shift);
}

/* False if the kernel has to be asked: access is off, or the event is not on a counter. */
static inline __attribute__((always_inline)) bool
user_read(const volatile struct perf_event_mmap_page *page, struct user_cpu cpu,
	  struct user_reading *reading)
{
	uint32_t version;

	do {
		uint64_t raw = 0, age;
		uint32_t index, unused_bits;

		version = page->lock;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		/* cap_user_rdpmc can be set while access is off; the index cannot. */
		index = page->index;
		if (!index || !page->cap_user_rdpmc || !page->cap_user_time ||
		    !cpu.counter(index - 1, &raw))
			return false;

		unused_bits = 64 - page->pmc_width;
		age = page_age(page, cpu.cycles());
		reading->count = page->offset + ((int64_t)(raw << unused_bits) >> unused_bits);
		reading->enabled = page->time_enabled + age;
		reading->running = page->time_running + age;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
	} while (page->lock != version);
	return true;
}

#endif /* PERFCTL_USERREAD_H */
