// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>
#include <stdio.h>
#include "common/json.h"
#include "common/text.h"
#include "common/units.h"
#include "stat/batch/batch.h"

void batch__add_json(struct json *json, const struct batch *batch)
{
	json__u64(json, "batch", batch->number);
	json__string(json, "label", batch->label);
	json__u64(json, "items", batch->items);
	json__literal(json, "start", units__seconds(batch->start).s);
	json__literal(json, "duration", units__seconds(batch->duration).s);
	if (batch->tid)
		json__u64(json, "tid", batch->tid);
	if (batch->kind == BATCH__INCOMPLETE)
		json__literal(json, "incomplete", "true");
	json__comma(json);
}

void batch__add_csv(struct strbuf *out, const struct batch *batch, const char *sep)
{
	strbuf_addf(out, "%" PRIu64 "%s", batch->number, sep);
	text__add_csv(out, batch->label, sep);
	/* A precision of 0 prints nothing for a tid of 0. */
	strbuf_addf(out, "%s%" PRIu64 "%s%s%s%s%s%.0u%s%s%s", sep, batch->items, sep,
		    units__seconds(batch->start).s, sep, units__seconds(batch->duration).s, sep,
		    batch->tid, sep, batch->kind == BATCH__INCOMPLETE ? "incomplete" : "", sep);
}

void batch__add_csv_names(struct strbuf *out, const char *first, const char *sep)
{
	static const char * const names[] = {
		"label", "items", "start", "duration", "tid", "state",
	};

	strbuf_addstr(out, first ?: "batch");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		strbuf_addf(out, "%s%s", sep, first ? "" : names[i]);
}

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
		[BATCH_LOSS__REGION_FULL] =
			"regions dropped, as perf fell behind; a larger --batch-buffer may help",
		[BATCH_LOSS__REGION_LIMIT] =
			"regions counted in their parent: too deep, too many, or too long a name",
		[BATCH_LOSS__REGION_STRAY] =
			"marks of regions ignored: outside a batch, or an end with no begin",
		[BATCH_LOSS__REGION_OPEN] =
			"regions still open at their batch's end, and ended there",
		[BATCH_LOSS__STRAY_END] = "times that --end was reached with no batch open",
	};

	for (int i = 0; i < NR_BATCH_LOSSES; i++) {
		if (losses->nr[i])
			fprintf(stderr, "%s: %" PRIu64 " %s%s\n", who, losses->nr[i], what[i],
				i == BATCH_LOSS__NO_EVENTS ? losses->reason : "");
	}
}
