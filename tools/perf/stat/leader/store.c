// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/xyarray.h>
#include <stdlib.h>
#include <string.h>
#include "stat/leader/store.h"
#include "stat/rows.h"
#include "util/data.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"

#define FLUSH_SIZE (256UL * 1024)
/* A record's size has 16 bits. Counts with no stamp are taken to be from the row's time. */
#define MAX_STAMPS ((UINT16_MAX - sizeof(struct leader_round)) / sizeof(struct leader_stamp))

int leader_store__init(struct leader_store *store, struct evlist *evlist, struct perf_data *data,
		       u64 *bytes_written)
{
	size_t nr = evlist__nr_cells(evlist) + 1, cell = 0;
	struct evsel *evsel;

	*store = (struct leader_store){
		.data = data, .bytes_written = bytes_written,
		.records	= calloc(nr, sizeof(*store->records)),
		.cells		= calloc(nr, sizeof(*store->cells)),
		.buffer		= malloc(FLUSH_SIZE + nr * sizeof(*store->records) + UINT16_MAX),
	};
	if (!store->records || !store->cells || !store->buffer)
		return -ENOMEM;

	evlist__for_each_entry(evlist, evsel) {
		for (int idx = 0; idx < evsel__nr_cpus(evsel); idx++) {
			struct perf_cpu cpu = perf_cpu_map__cpu(evsel__cpus(evsel), idx);
			const struct perf_sample_id *sid;

			store->cells[store->nr] = cell++;
			if (!evsel->supported || !evsel->core.ids)
				continue;
			sid = xyarray__entry(evsel->core.sample_id, idx, 0);
			store->records[store->nr++] = (struct perf_record_stat){
				.header = { PERF_RECORD_STAT, .size = sizeof(*store->records) },
				.id = sid->id, .cpu = cpu.cpu,
			};
		}
	}
	return 0;
}

void leader_store__exit(struct leader_store *store)
{
	free(store->records);
	free(store->cells);
	free(store->buffer);
}

int leader_store__add(struct leader_store *store, const struct leader_row *row)
{
	struct perf_record_stat *record = (void *)(store->buffer + store->len);
	struct leader_round *round = (void *)(record + store->nr);
	size_t size = min(row->nr_stamps, MAX_STAMPS) * sizeof(*row->stamps);

	for (size_t i = 0; i < store->nr; i++, record++) {
		const struct stat_cell *cell = &row->cells[store->cells[i]];

		*record = store->records[i];
		record->header.misc = row->marks[store->cells[i]];
		record->val = cell->val;
		record->ena = cell->ena;
		record->run = cell->run;
	}
	round->round = (struct perf_record_stat_round){
		.header = { PERF_RECORD_STAT_ROUND, LEADER_ROUND_VERSION, sizeof(*round) + size },
		.type = PERF_STAT_ROUND_TYPE__INTERVAL, .time = row->time,
	};
	round->start = row->start;
	store->len = (char *)mempcpy(round->stamps, row->stamps, size) - store->buffer;
	return store->len >= FLUSH_SIZE ? leader_store__flush(store) : 0;
}

int leader_store__flush(struct leader_store *store)
{
	size_t len = store->len;

	if (!len)
		return 0;
	store->len = 0;
	if (perf_data__write(store->data, store->buffer, len) < 0)
		return -errno;
	*store->bytes_written += len;
	return 0;
}
