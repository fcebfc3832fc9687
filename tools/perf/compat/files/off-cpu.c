// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <string.h>
#include "compat/files/off-cpu.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/memswap.h"
#include "util/off_cpu.h"
#include "util/sample.h"

/* The call chain and the cgroup follow. Raw data is aligned to only 4 bytes. */
struct off_cpu_payload {
	u32	pid, tid;
	u64	period, nr;
};

bool evsel__is_raw_off_cpu(struct evsel *evsel)
{
	return evsel__is_bpf_output(evsel) && evsel->core.attr.sample_type & PERF_SAMPLE_RAW &&
	       evsel->name && !strcmp(evsel->name, OFFCPU_EVENT);
}

int off_cpu__unpack(struct perf_sample *sample, bool swap, struct ip_callchain *chain)
{
	struct off_cpu_payload payload;
	u64 nr_words;

	if (sample->raw_size < sizeof(payload))
		return -EFAULT;
	memcpy(&payload, sample->raw_data, sizeof(payload));
	nr_words = (sample->raw_size - sizeof(payload)) / sizeof(u64);
	chain->nr = swap ? bswap_64(payload.nr) : payload.nr;
	if (chain->nr >= nr_words)
		return -EFAULT;
	memcpy(chain->ips, sample->raw_data + sizeof(payload), (chain->nr + 1) * sizeof(u64));
	if (swap)
		mem_bswap_64(chain->ips, (int)((chain->nr + 1) * sizeof(u64)));
	sample->pid = swap ? bswap_32(payload.pid) : payload.pid;
	sample->tid = swap ? bswap_32(payload.tid) : payload.tid;
	sample->period = swap ? bswap_64(payload.period) : payload.period;
	sample->callchain = chain;
	/* The first entry is PERF_CONTEXT_USER. */
	sample->ip = chain->nr > 1 ? chain->ips[1] : 0;
	sample->cgroup = chain->ips[chain->nr];
	return 0;
}
