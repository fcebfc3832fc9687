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

/* The processor's side. Constant, so that the calls are inlined. */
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
#define COUNTER_IS(n) (index == (n)) ? READ_REGISTER("pmevcntr" #n "_el0") :

/* Each counter has its own instruction. The cycle counter comes last. */
static inline bool native_counter(uint32_t index, uint64_t *value)
{
	if (index > 31)
		return false;
	*value = COUNTER_IS(0) COUNTER_IS(1) COUNTER_IS(2) COUNTER_IS(3) COUNTER_IS(4)
		 COUNTER_IS(5) COUNTER_IS(6) COUNTER_IS(7) COUNTER_IS(8) COUNTER_IS(9)
		 COUNTER_IS(10) COUNTER_IS(11) COUNTER_IS(12) COUNTER_IS(13) COUNTER_IS(14)
		 COUNTER_IS(15) COUNTER_IS(16) COUNTER_IS(17) COUNTER_IS(18) COUNTER_IS(19)
		 COUNTER_IS(20) COUNTER_IS(21) COUNTER_IS(22) COUNTER_IS(23) COUNTER_IS(24)
		 COUNTER_IS(25) COUNTER_IS(26) COUNTER_IS(27) COUNTER_IS(28) COUNTER_IS(29)
		 COUNTER_IS(30) READ_REGISTER("pmccntr_el0");
	return true;
}

static inline uint64_t native_cycles(void)
{
	return READ_REGISTER("cntvct_el0");
}
#else
#define HAVE_USER_READ 0

static inline bool native_counter(uint32_t index, uint64_t *value)
{
	(void)index;
	(void)value;
	return false;
}

static inline uint64_t native_cycles(void)
{
	return 0;
}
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
		uint64_t raw, age;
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
