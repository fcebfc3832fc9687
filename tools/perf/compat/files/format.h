/* SPDX-License-Identifier: GPL-2.0 */
/* What perf.data has gained between Linux 6.12 and 7.3. */
#ifndef __PERF_COMPAT_FILES_FORMAT_H
#define __PERF_COMPAT_FILES_FORMAT_H

#include <linux/perf_event.h>
#include <linux/types.h>

enum {
	NEWER_RECORD_CALLCHAIN_DEFERRED	= 22,
	NEWER_RECORD_COMPRESSED2	= 83,
	NEWER_RECORD_BPF_METADATA	= 84,
	NEWER_RECORD_SCHEDSTAT_CPU	= 85,
	NEWER_RECORD_SCHEDSTAT_DOMAIN	= 86,
	/* Types are given out one by one, so from here on a type is taken for damage. */
	NEWER_RECORD_LIMIT		= 128,
};

enum {
	NEWER_FEATURE_CPU_DOMAIN_INFO	= 32,
	NEWER_FEATURE_E_MACHINE		= 33,
	NEWER_FEATURE_CLN_SIZE		= 34,
};

/* 7.3's attribute ends with config4, which only its PMU interprets. */
#define NEWER_ATTR_SIZE			144

/* The word after read_format. */
struct newer_attr_flags {
	u64	of_6_12:38,
		defer_callchain:1,
		defer_output:1,
		unknown:24;
};

/* The sample_id fields follow the addresses. */
struct newer_callchain_record {
	struct perf_event_header	header;
	u64				cookie, nr, ips[];
};

/* Unlike PERF_RECORD_COMPRESSED, it is padded to 8 bytes. */
struct newer_compressed_record {
	struct perf_event_header	header;
	u64				size;
	char				data[];
};

#endif /* __PERF_COMPAT_FILES_FORMAT_H */
