/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __TESTS_FUZZ_H
#define __TESTS_FUZZ_H

#include <linux/types.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static inline void fuzz__check(bool ok, const char *what)
{
	if (ok)
		return;
	fprintf(stderr, "not true: %s\n", what);
	abort();
}

#define CHECK(cond) fuzz__check(cond, #cond)

/* No byte of it can move a terminal's cursor or end a line. */
static inline bool is_printable(const char *text)
{
	for (const u8 *c = (const u8 *)text; *c; c++) {
		if (*c < ' ' || *c == 0x7f || (*c == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0))
			return false;
	}
	return true;
}

#endif /* __TESTS_FUZZ_H */
