// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include "stat/batch/batch.h"

void batch_losses__print(const struct batch_losses *losses, const char *who)
{
	static const char * const what[NR_BATCH_LOSSES] = {
		[BATCH_LOSS__FULL] =
			"batches dropped, as perf fell behind; a larger --batch-buffer may help",
		[BATCH_LOSS__NO_EVENTS] = "batches not measured: ",
		[BATCH_LOSS__LABEL] = "batches not measured, as their label is over 64 bytes",
		[BATCH_LOSS__NO_BEGIN] = "calls of perfctl_batch_end() with no batch open",
		[BATCH_LOSS__NEVER_ENDED] =
			"batches incomplete, with no counts: their process or perf ended first",
		[BATCH_LOSS__HALF_WRITTEN] = "batches lost, as their thread died handing them over",
		[BATCH_LOSS__DAMAGED] = "batches lost, as the program overwrote the shared memory",
		[BATCH_LOSS__OTHER_VERSION] =
			"programs not measured; link them with this perf's libperfctl",
		[BATCH_LOSS__OUTLIVED] =
			"or more programs outlived the command, and are not measured any further",
	};

	for (int i = 0; i < NR_BATCH_LOSSES; i++) {
		if (losses->nr[i])
			fprintf(stderr, "%s: %" PRIu64 " %s%s\n", who, losses->nr[i], what[i],
				i == BATCH_LOSS__NO_EVENTS ? losses->reason : "");
	}
}
