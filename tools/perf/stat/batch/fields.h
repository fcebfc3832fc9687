/* SPDX-License-Identifier: GPL-2.0 */
/* A batch's own fields, alike in perf stat's rows and in perf batch report's. */
#ifndef __PERF_STAT_BATCH_FIELDS_H
#define __PERF_STAT_BATCH_FIELDS_H

#include "common/json.h"
#include "stat/batch/batch.h"

/* Each field is followed by a separator. */
void batch__add_json(struct json *json, const struct batch *batch);
void batch__add_csv(struct strbuf *out, const struct batch *batch, const char *sep);
/* The names of the CSV fields, or with @first, that and empty ones. No separator follows. */
void batch__add_csv_names(struct strbuf *out, const char *first, const char *sep);

#endif /* __PERF_STAT_BATCH_FIELDS_H */
