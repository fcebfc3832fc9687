// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/time64.h>
#include "common/units.h"
#include "export/folded.h"

int folded__add_frame(struct strbuf *text, int depth, const char *name)
{
	size_t length = strlen(name), start = depth ? text->len + 1 : 0;

	if (start + length >= text->alloc && strbuf_grow(text, length + 1))
		return -ENOMEM;
	if (depth)
		text->buf[text->len] = ';';
	memcpy(text->buf + start, name, length + 1);
	text->len = start + length;
	for (char *at = text->buf + start; (at = strchr(at, ';'));)
		*at = ':';
	return 0;
}

int folded__set_stack(struct strbuf *text, const struct profile *profile,
		      struct profile_stack stack)
{
	int err = folded__add_frame(text, 0, "");

	for (int level = 0; stack.depth && !err; level++)
		err = folded__add_frame(text, level,
					profile__name_of(profile, stack.frames[--stack.depth]));
	return err;
}

int folded__write(FILE *out, const struct profile *profile)
{
	double unit = profile->is_time ? NSEC_PER_USEC : 1, carry = 0;
	struct strbuf text = STRBUF_INIT;
	int err = 0;

	for (size_t i = 0; i < profile->nr_sums && !err; i++) {
		const struct profile_sum *sum = &profile->sums[i];
		u64 weight = profile__round(sum->weight / unit, &carry);

		err = folded__set_stack(&text, profile, profile__stack_at(profile, sum->stack));
		if (err || !weight)
			continue;
		if (fwrite(text.buf, 1, text.len, out) != text.len ||
		    fprintf(out, " %s\n", units__decimal(weight, 0).s) < 0)
			err = -errno;
	}
	strbuf_release(&text);
	return err;
}
