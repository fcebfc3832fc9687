// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/string.h>
#include "export/folded.h"

int folded__add_frame(struct strbuf *stack, int depth, const char *name)
{
	size_t start = depth ? stack->len + 1 : 0;
	int err = depth ? strbuf_addch(stack, ';') : strbuf_setlen(stack, 0);

	err = err ?: strbuf_addstr(stack, name);
	if (!err)
		strreplace(stack->buf + start, ';', ':');
	return err;
}

void folded__write(FILE *out, const char *root, const char *callees, u64 weight)
{
	if (weight)
		fprintf(out, "%s%s%s %" PRIu64 "\n", root, callees ? ";" : "", callees ?: "",
			weight);
}
