// SPDX-License-Identifier: GPL-2.0
/* perf wall export --format=folded: feeds the writer in export/ with the sums by stack. */
#include <linux/kernel.h>
#include <linux/time64.h>
#include "export/folded.h"
#include "util/debug.h"
#include "wall/alloc.h"
#include "wall/report.h"

void wall__print_folded(const struct wall_sums *sums, size_t most)
{
	struct strbuf root = STRBUF_INIT;

	for (size_t i = 0; i < min(most, sums->rows.nr); i++) {
		const struct wall_key *key = &sums->rows.all[i]->key;
		/* Only the row of an idle crowd has a thread. It gets the width of one member. */
		size_t nr = key->thread ? key->thread->nr_members : 1;
		char crowd[48];

		snprintf(crowd, sizeof(crowd), "[one of %zu idle threads]", nr);
		wall__need_memory(!folded__add_frame(&root, 0, key->comm) &&
				  (nr == 1 || !folded__add_frame(&root, 1, crowd)) &&
				  !folded__add_frame(&root, 1, wall_state__frame(key->state)));
		folded__write(stdout, root.buf, key->stack ? key->stack->frames : NULL,
			      (sums->rows.all[i]->ns / nr + NSEC_PER_USEC / 2) / NSEC_PER_USEC);
	}
	strbuf_release(&root);
	if (sums->roles.nr && sums->roles.all[sums->roles.nr - 1]->totals.is_idle)
		pr_err("Each crowd of idle threads is drawn as one thread; --idle draws them all.\n");
}
