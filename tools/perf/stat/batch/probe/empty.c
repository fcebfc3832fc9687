// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>
#include "stat/batch/probe/empty.h"
#include "stat/batch/probe/mappings.h"

#ifdef __x86_64__
#define NR_EMPTY_BATCHES 101

/* The kernel single-steps the first instruction, and emulates the next two. */
asm(".pushsection .text\n"
"empty_batch:	xor %eax, %eax\n"
"		nop\n"
"		nop\n"
"		ret\n"
".popsection");

enum { STEPPED = 0, FIRST_NOP = 2, SECOND_NOP = 3, RETURN = 4 };

static int imitate(struct probe_sites *own, const struct binary *perf, u64 at,
		   const struct probe_sites *sites)
{
	const struct probe_site *first = sites->at;
	u64 begin;

	while (!(first->roles & (ROLE__BEGIN | ROLE__CALL)))
		first++;
	begin = at + (first->roles & ROLE__STEPPED ? STEPPED : FIRST_NOP);
	if (first->roles & ROLE__CALL)
		return probe_sites__add(own, perf, begin, 0, ROLE__EMPTY | ROLE__CALL) ?:
		       probe_sites__add(own, perf, at + RETURN, 0, ROLE__EMPTY | ROLE__RETURN);
	if (probe_sites__add(own, perf, begin, 0, ROLE__EMPTY | ROLE__BEGIN))
		return -1;
	if (sites->has_return_probe)
		return probe_sites__add(own, perf, begin, 0, ROLE__EMPTY | ROLE__RETURNED);
	return probe_sites__add(own, perf, at + SECOND_NOP, 0, ROLE__EMPTY | ROLE__END);
}

int probe__run_empty_batches(struct probe_links *links, const struct probe_sites *sites)
{
	struct probe_sites own = {};
	struct binary perf;
	u64 at = code_mappings__find(getpid(), (unsigned long)empty_batch, &perf);
	int err;

	if (!at)
		return probe__complain("cannot find perf's own code in /proc: probes need root");
	err = imitate(&own, &perf, at, sites) ?: probe_links__add(links, &own, getpid());
	for (int i = 0; !err && i < NR_EMPTY_BATCHES; i++)
		empty_batch();
	probe_sites__exit(&own);
	binary__close(&perf);
	return err;
}
#else
int probe__run_empty_batches(struct probe_links *links __maybe_unused,
			     const struct probe_sites *sites __maybe_unused)
{
	return 0;
}
#endif
