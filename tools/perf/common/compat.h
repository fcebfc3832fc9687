/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Our code is written against mainline's API. This header gives that API to Linux 6.12, and is
 * the only place that tells the two apart. patches/6.12/compat.cocci adds what a header cannot.
 */
#ifndef __PERF_COMMON_COMPAT_H
#define __PERF_COMMON_COMPAT_H

#if __has_include("util/hwmon_pmu.h")

/* The mainline series lacks this file: tools/dev/series.py expands these two, and no others. */

/* Hands one of our functions to perf as a callback, such as a field of struct perf_tool. */
#define COMPAT_CALLBACK(kind, function) ((void)#kind, function)

/* Tells a struct map_symbol whose it is, and takes no reference. */
#define COMPAT_SET_THREAD(ms, owner) ((ms).thread = (owner))

#else

#include <linux/kernel.h>
#include "util/build-id.h"
#include "util/cap.h"
#include "util/compress.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/synthetic-events.h"
#include "util/target.h"

/* Up to 6.12.107, a sample owns no memory. */
#if !__has_include("util/sample.c")
#define perf_sample__init(sample, all)	((void)(all), memset(sample, 0, sizeof(*(sample))))
#define perf_sample__exit(sample)	((void)(sample))
#define perf_sample__user_regs(sample)	(&(sample)->user_regs)
#endif

/* An evlist is not counted, and its fields are used directly. */
#define evlist__put				evlist__delete
#define evlist__do_mmap				(evlist__mmap)
#define evlist__mmap(list)			((list)->mmap)
#define evlist__core(list)			(&(list)->core)
#define evlist__const_core(list)		(&(list)->core)
#define evlist__nr_entries(list)		((list)->core.nr_entries)
#define evlist__stats(list)			(&(list)->stats)
#define evlist__enabled(list)			((list)->enabled)
#define evlist__set_enabled(list, on)		((list)->enabled = (on))
#define evlist__workload_pid(list)		((list)->workload.pid)
#define evlist__ctl_fd_fd(list)			((list)->ctl_fd.fd)
#define evlist__ctl_fd_ack(list)		((list)->ctl_fd.ack)
#define evlist__event_enable_timer(list)	((list)->eet)

#define evsel__put				evsel__delete
#define evsel__tp_format(event)			(((struct evsel *)(event))->tp_format)
#define symbol__inlined(symbol)			((symbol)->inlined)
#define COMPAT_SET_THREAD(ms, owner)		((ms).maps = thread__maps(owner))

/* patches/6.12/compat-latency.cocci adds these fields. */
#define hists__total_latency(hists)						\
	(symbol_conf.filter_relative ? (hists)->stats.total_non_filtered_latency :	\
				       (hists)->stats.total_latency)

/* The only events that perf counts by itself are three tool events. */
#define evsel__is_non_perf_event_open_pmu	evsel__is_tool
#define TOOL_PMU__EVENT_DURATION_TIME		PERF_TOOL_DURATION_TIME
#define TOOL_PMU__EVENT_USER_TIME		PERF_TOOL_USER_TIME
#define TOOL_PMU__EVENT_SYSTEM_TIME		PERF_TOOL_SYSTEM_TIME

/* In mainline's files: from the first of these types on, events are not the kernel's. */
#define PERF_PMU_TYPE_DRM_START			0xfffe0000U
#define PERF_PMU_TYPE_TOOL			0xfffffffeU

/* Fields of an evsel. The first is NULL if its PMU names no CPUs, and the second is only a flag. */
#define pmu_cpus				own_cpus
#define first_wildcard_match			merged_stat

/* Deferred user stacks, which 6.12 reads but never records. The field is always 0. */
#define PERF_CONTEXT_USER_DEFERRED		((u64)-640)
#define defer_callchain				__reserved_1

/* Functions that mainline has given other arguments. */
#define perf_cap__capable(cap) perf_cap__capable(cap, &(bool){ false })
#define perf_event__process_feature(tool, session, event) \
	((void)(tool), perf_event__process_feature(session, event))
#define perf_event__sample_event_size(sample, type, read_format, branch_type) \
	((void)(branch_type), perf_event__sample_event_size(sample, type, read_format))
#define perf_event__synthesize_sample(event, type, read_format, branch_type, sample) \
	((void)(branch_type), perf_event__synthesize_sample(event, type, read_format, sample))
#define thread__resolve_callchain(thread, cursor, sample, ...) \
	thread__resolve_callchain(thread, cursor, (sample)->evsel, sample, __VA_ARGS__)

static inline uid_t parse_uid(const char *name)
{
	struct target target = { .uid_str = name };

	target__parse_uid(&target);
	return target.uid;
}

static inline int build_id__snprintf(const struct build_id *id, char *buf, size_t size)
{
	char text[SBUILD_ID_SIZE];

	build_id__sprintf(id, text);
	return scnprintf(buf, size, "%s", text);
}

/*
 * Callbacks that mainline has given other arguments. Each goes through an adapter, which holds
 * one function for each source file and kind.
 */
#define COMPAT_CALLBACK(kind, function) (compat_##kind##_fn = (function), compat_##kind)

static __maybe_unused event_op compat_sample_fn;

static inline int compat_sample(const struct perf_tool *tool, union perf_event *event,
				struct perf_sample *sample, struct evsel *evsel,
				struct machine *machine)
{
	sample->evsel = evsel;
	return compat_sample_fn(tool, event, sample, machine);
}

#define DEFINE_SESSION_ADAPTER(kind)								\
	static __maybe_unused int (*compat_##kind##_fn)(const struct perf_tool *tool,		\
							struct perf_session *session,		\
							union perf_event *event);		\
	static inline int compat_##kind(struct perf_session *session, union perf_event *event)	\
	{											\
		return compat_##kind##_fn(session->tool, session, event);			\
	}

DEFINE_SESSION_ADAPTER(feature)
DEFINE_SESSION_ADAPTER(thread_map)

/* Mainline's callback returns the size of a header, and then that of the padding. */
static __maybe_unused ssize_t (*compat_zstd_header_fn)(void *record, size_t room, size_t contents);

static inline size_t compat_zstd_header(void *record, size_t contents)
{
	return contents + compat_zstd_header_fn(record, SIZE_MAX, contents);
}

#endif /* Linux 6.12 */
#endif /* __PERF_COMMON_COMPAT_H */
