/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TESTS_UNIT_H
#define __PERF_TESTS_UNIT_H

#include <linux/compiler.h>
#include <linux/types.h>
#include <stdbool.h>
#include <string.h>

struct unit_test {
	const char		*name;
	void			(*run)(void);
	struct unit_test	*next;
};

void unit__register(struct unit_test *test);
void unit__check(bool ok, const char *file, int line, const char *what);
void unit__check_equal(long long got, long long want, const char *file, int line, const char *what);

/* The same numbers on every run, below @limit. */
u32 unit__random(u32 limit);

#define UNIT_TEST(id)								\
	static void test_##id(void);						\
	static void __attribute__((constructor)) register_##id(void)		\
	{									\
		static struct unit_test test = { #id, test_##id, NULL };	\
		unit__register(&test);						\
	}									\
	static void test_##id(void)

/* A failed check ends the process. */
#define CHECK(cond)		unit__check(cond, __FILE__, __LINE__, #cond)
#define CHECK_EQ(got, want)	\
	unit__check_equal((long long)(got), (long long)(want), __FILE__, __LINE__, #got)
#define CHECK_STR(got, want)	CHECK(!strcmp(got, want))

#endif /* __PERF_TESTS_UNIT_H */
