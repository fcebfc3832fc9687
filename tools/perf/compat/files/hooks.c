// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <internal/lib.h>
#include <linux/bitops.h>
#include <linux/zalloc.h>
#include <string.h>
#include "common/compat.h"
#include "common/deferred-stacks.h"
#include "common/tool-counts.h"
#include "compat/files/format.h"
#include "compat/files/hooks.h"
#include "compat/files/off-cpu.h"
#include "compat/files/unused.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/memswap.h"

struct newer_file {
	struct unused_parts	unused;
	struct deferred_stacks	stacks;
	struct tool_counts	tools;
	/* What kinds of events the file has. --off-cpu's is a bpf-output event. */
	bool			defers_stacks, has_bpf_output, has_tools;
	event_op2		copy;
	u64			aligned[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
	/* The translation of a record, and the stack of an off-CPU sample. */
	u64			record[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
	u64			chain[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
};

static void note_event(struct newer_file *file, const struct perf_event_attr *attr)
{
	file->defers_stacks |= newer_attr__defers_stacks(attr);
	file->has_bpf_output |= attr->type == PERF_TYPE_SOFTWARE &&
				attr->config == PERF_COUNT_SW_BPF_OUTPUT;
	file->has_tools |= attr->type >= PERF_PMU_TYPE_DRM_START;
}

int newer_file__open(struct perf_session *session)
{
	struct newer_file *file = zalloc(sizeof(*file));
	struct evsel *evsel;
	int err;

	if (!file)
		return -ENOMEM;
	deferred_stacks__init(&file->stacks);
	session->newer = file;
	err = perf_session__read_header(session);
	if (err < 0)
		return err;
	evlist__for_each_entry(session->evlist, evsel)
		note_event(file, &evsel->core.attr);
	/* perf inject would try to write these. Their sections are the last, so no other moves. */
	for (int feature = HEADER_LAST_FEATURE; feature < HEADER_FEAT_BITS; feature++) {
		if (perf_header__has_feat(&session->header, feature))
			__set_bit(feature, file->unused.features);
		perf_header__clear_feat(&session->header, feature);
	}
	return err;
}

void newer_file__close(struct perf_session *session)
{
	if (!session->newer)
		return;
	deferred_stacks__exit(&session->newer->stacks);
	tool_counts__exit(&session->newer->tools);
	zfree(&session->newer);
}

static int accept_attr(struct perf_session *session, struct perf_event_attr *attr,
		       const void *stored)
{
	enum newer_attr_kind kind = newer_attr__judge(stored, session->header.needs_swap);

	if (kind == NEWER_ATTR__UNREADABLE) {
		pr_err("An event's samples have fields of a newer perf, and would be misread.\n");
		return -EINVAL;
	}
	session->newer->unused.nr_attrs += kind == NEWER_ATTR__READABLE;
	newer_attr__shorten(attr, stored, session->header.needs_swap);
	return 0;
}

int newer_file__read_attr(struct perf_header *header, int fd, struct perf_event_attr *attr,
			  struct perf_file_section *ids)
{
	struct perf_session *session = container_of(header, struct perf_session, header);
	size_t size = newer_attr__size(attr, header->needs_swap), rest = size - PERF_ATTR_SIZE_VER0;
	void *stored = session->newer->record;

	memcpy(stored, attr, PERF_ATTR_SIZE_VER0);
	if (size % sizeof(u64) || size > sizeof(session->newer->record) ||
	    readn(fd, stored + PERF_ATTR_SIZE_VER0, rest) != (ssize_t)rest ||
	    readn(fd, ids, sizeof(*ids)) != sizeof(*ids))
		pr_err("An event's attribute of %zu bytes is damaged.\n", size);
	else if (!accept_attr(session, attr, stored))
		return 0;
	errno = EINVAL;
	return -1;
}

static u64 host_order(const struct perf_session *session, u64 stored)
{
	return session->header.needs_swap ? bswap_64(stored) : stored;
}

static int damaged(const char *name, u64 offset)
{
	pr_err("The %s record at offset %#" PRIx64 " is damaged.\n", name, offset);
	return -EINVAL;
}

/* Points @event to a new record with the same header, but for its size. */
static union perf_event *replace(struct perf_session *session, union perf_event **event,
				 size_t size)
{
	union perf_event *translation = (void *)session->newer->record;

	translation->header = (*event)->header;
	translation->header.size = size;
	*event = translation;
	return translation;
}

static int translate_attr(struct perf_session *session, union perf_event **event, u64 offset)
{
	const void *stored = &(*event)->attr.attr;
	size_t room = (*event)->header.size - sizeof(struct perf_event_header), size;
	struct perf_event_attr attr = {};
	union perf_event *translation;

	memcpy(&attr, stored, min(room, sizeof(attr)));
	size = newer_attr__size(&attr, session->header.needs_swap);
	if (size > sizeof(attr)) {
		if (size > room || size % sizeof(u64))
			return damaged("ATTR", offset);
		translation = replace(session, event, (*event)->header.size - size + sizeof(attr));
		if (accept_attr(session, &translation->attr.attr, stored))
			return -EINVAL;
		memcpy((void *)&translation->attr.attr + sizeof(attr), stored + size, room - size);
	}
	if (session->header.needs_swap)
		perf_event__attr_swap(&attr);
	note_event(session->newer, &attr);
	return 0;
}

/* In a pipe, an empty feature with the number after the writer's last one ends the features. */
static int translate_feature(struct perf_session *session, union perf_event **event, u64 offset)
{
	const size_t empty = sizeof(struct perf_record_header_feature);
	u64 feature;

	if ((*event)->header.size < empty)
		return damaged("FEATURE", offset);
	feature = host_order(session, (*event)->feat.feat_id);
	/* perf does not swap the number. */
	if (session->header.needs_swap)
		(*event)->feat.feat_id = feature;
	if (feature < HEADER_LAST_FEATURE)
		return 0;
	if (feature >= HEADER_FEAT_BITS)
		return damaged("FEATURE", offset);
	if ((*event)->header.size == empty) {
		replace(session, event, empty)->feat.feat_id = HEADER_LAST_FEATURE;
		return 0;
	}
	__set_bit(feature, session->newer->unused.features);
	events_stats__inc(&session->evlist->stats, PERF_RECORD_HEADER_FEATURE);
	if (session->tool->show_feat_hdr || dump_trace)
		newer_feature__fprintf(feature, stdout);
	*event = NULL;
	return 0;
}

static int translate_compressed(struct perf_session *session, union perf_event **event, u64 offset)
{
	const struct newer_compressed_record *record = (void *)*event;
	union perf_event *translation;
	u64 size;

	if (record->header.size < sizeof(*record))
		return damaged("COMPRESSED2", offset);
	size = host_order(session, record->size);
	if (size > record->header.size - sizeof(*record))
		return damaged("COMPRESSED2", offset);
	translation = replace(session, event, sizeof(translation->pack) + size);
	translation->header.type = PERF_RECORD_COMPRESSED;
	memcpy(translation->pack.data, record->data, size);
	return 0;
}

/* perf inject leaves the ids as they are, since its output gets no others in its header. */
static bool mends_ids(const struct perf_session *session)
{
	return session->newer->has_tools && !session->newer->copy;
}

static int translate_update(struct perf_session *session, union perf_event **event, u64 offset)
{
	const struct perf_record_event_update *update = &(*event)->event_update;
	union perf_event *translation;
	u64 id;

	if (update->header.size < offsetof(struct perf_record_event_update, scale))
		return damaged("EVENT_UPDATE", offset);
	if (update->id)
		return 0;
	id = tool_counts__id_of_update(&session->newer->tools, session,
				       host_order(session, update->type));
	if (!id) {
		*event = NULL;
		return 0;
	}
	translation = memcpy(replace(session, event, update->header.size), update,
			     update->header.size);
	translation->event_update.id = host_order(session, id);
	return 0;
}

static int translate_count(struct perf_session *session, union perf_event **event, u64 offset)
{
	const struct perf_record_stat *count = &(*event)->stat;

	if (count->header.size < sizeof(*count))
		return damaged("STAT", offset);
	if (count->id)
		return 0;
	*event = NULL;
	return tool_counts__add(&session->newer->tools, count, session->header.needs_swap);
}

/* For a record that is a count and then a list. 6.12 would read as far as the count says. */
static int check_list(const struct perf_session *session, const union perf_event *event,
		      size_t entry_size, u64 offset)
{
	const size_t empty = sizeof(event->header) + sizeof(u64);
	const u64 *nr = (const void *)event + sizeof(event->header);

	if (event->header.size < empty ||
	    host_order(session, *nr) > (event->header.size - empty) / entry_size)
		return damaged(perf_event__name(event->header.type), offset);
	return 0;
}

static int read_user_stack(struct perf_session *session, union perf_event *event, u64 offset)
{
	struct newer_callchain_record *record = (void *)event;
	size_t empty = sizeof(*record) + session->machines.host.id_hdr_size;
	struct perf_sample origin;
	int err;

	if (record->header.size < empty || !session->evlist->core.nr_entries)
		return damaged("CALLCHAIN_DEFERRED", offset);
	if (session->header.needs_swap)
		mem_bswap_64(&record->cookie, (int)(record->header.size - sizeof(record->header)));
	perf_sample__init(&origin, /*all=*/false);
	if (record->nr > (record->header.size - empty) / sizeof(u64) ||
	    evlist__parse_sample(session->evlist, event, &origin))
		err = damaged("CALLCHAIN_DEFERRED", offset);
	else if (session->tool->ordered_events)
		err = deferred_stacks__add(&session->newer->stacks, record->cookie, record->ips,
					   record->nr, &origin);
	else
		err = 0;
	perf_sample__exit(&origin);
	return err;
}

/* Only its header can be byte-swapped. */
static bool copies_records(const struct perf_session *session)
{
	return session->newer->copy && !session->header.needs_swap;
}

/* Deals with a record whose type 6.12 does not have. */
static int take_record(struct perf_session *session, union perf_event *event, u64 offset)
{
	u32 type = event->header.type;
	char buffer[NEWER_NAME_SIZE];
	const char *name = newer_record__name(type, buffer);
	int err = 0;

	if (event->header.size % sizeof(u64))
		return damaged(name, offset);
	session->newer->unused.nr_records[type]++;
	session->evlist->stats.nr_events[0]++;
	dump_printf("\n%#" PRIx64 " [%#x]: PERF_RECORD_%s\n", offset, event->header.size, name);
	trace_event(event);
	if (type == NEWER_RECORD_CALLCHAIN_DEFERRED)
		err = read_user_stack(session, event, offset);
	return !err && copies_records(session) ? session->newer->copy(session, event) : err;
}

static bool is_newer_type(u32 type)
{
	return (type >= PERF_RECORD_MAX && type < PERF_RECORD_USER_TYPE_START) ||
	       (type >= PERF_RECORD_HEADER_MAX && type < NEWER_RECORD_LIMIT);
}

int newer_file__translate(struct perf_session *session, union perf_event **event, u64 offset)
{
	struct perf_event_header header;
	union perf_event *record;
	u32 type;

	if (!session->newer)
		return 0;
	memcpy(&header, (void *)*event, sizeof(header));
	type = header.type;
	/* perf forgets this for the events of a pipe. The previous record may have added one. */
	if (session->header.needs_swap && !evlist__empty(session->evlist))
		evlist__last(session->evlist)->needs_swap = true;
	if (type < PERF_RECORD_MAX)
		return 0;
	/* A feature or a compressed record is not padded, so the next one may be anywhere. */
	if ((uintptr_t)*event % sizeof(u64))
		*event = memcpy(session->newer->aligned, (void *)*event,
				max_t(size_t, header.size, sizeof(header)));
	record = *event;
	switch (type) {
	case PERF_RECORD_HEADER_ATTR:
		return translate_attr(session, event, offset);
	case PERF_RECORD_HEADER_FEATURE:
		return translate_feature(session, event, offset);
	case NEWER_RECORD_COMPRESSED2:
		return translate_compressed(session, event, offset);
	case PERF_RECORD_EVENT_UPDATE:
		return mends_ids(session) ? translate_update(session, event, offset) : 0;
	case PERF_RECORD_THREAD_MAP:
		return check_list(session, record, sizeof(record->thread_map.entries[0]), offset);
	case PERF_RECORD_STAT_CONFIG:
		return check_list(session, record, sizeof(record->stat_config.data[0]), offset);
	case PERF_RECORD_STAT:
		return mends_ids(session) ? translate_count(session, event, offset) : 0;
	case PERF_RECORD_STAT_ROUND:
		return tool_counts__end_round(&session->newer->tools, session);
	case PERF_RECORD_FINISHED_ROUND:
		if (session->newer->defers_stacks)
			deferred_stacks__end_round(&session->newer->stacks, session);
		return 0;
	default:
		/* perf would look up how to swap it, past the end of its table. */
		if (type >= NEWER_RECORD_LIMIT)
			return -EINVAL;
		if (!is_newer_type(type))
			return 0;
		*event = NULL;
		return take_record(session, record, offset);
	}
}

int newer_file__parse_sample(struct perf_session *session, union perf_event *event,
			     struct perf_sample *sample)
{
	struct newer_file *file = session->newer;
	int err = evlist__parse_sample(session->evlist, event, sample);

	if (err || !file || event->header.type != PERF_RECORD_SAMPLE)
		return err;
	if (file->has_bpf_output &&
	    evsel__is_raw_off_cpu(evlist__event2evsel(session->evlist, event)))
		return off_cpu__unpack(sample, session->header.needs_swap, (void *)file->chain);
	return file->defers_stacks ? deferred_stacks__join(&file->stacks, sample) : 0;
}

void newer_file__copy_records(struct perf_session *session, event_op2 copy)
{
	session->newer->copy = copy;
}

/* perf inject and -D show the stacks' own records, and --stats, which is unordered, no stacks. */
static bool shows_joined_stacks(const struct perf_session *session)
{
	return !session->newer->copy && !dump_trace &&
	       (session->tool->ordered_events || !session->tool->no_warn);
}

void newer_file__warn(const struct perf_session *session)
{
	/* perf wall turns perf's own warnings off, and may read its file twice. */
	static bool has_warned;
	const struct newer_file *file = session->newer;

	if (!file || (has_warned && session->tool->no_warn))
		return;
	has_warned = true;
	unused_parts__warn(&file->unused, copies_records(session));
	if (shows_joined_stacks(session))
		deferred_stacks__warn(&file->stacks);
	if (file->tools.nr_unassigned)
		pr_warning("Passed over %" PRIu64 " count(s) that name no event.\n",
			   file->tools.nr_unassigned);
}

void newer_file__fprintf_header(const struct perf_session *session, FILE *fp)
{
	if (session->newer)
		unused_parts__fprintf_header(&session->newer->unused, fp);
}

size_t newer_file__fprintf_stats(const struct perf_session *session, FILE *fp)
{
	if (!session->newer)
		return 0;
	return unused_parts__fprintf_stats(&session->newer->unused,
					   session->evlist->stats.nr_events[0], fp);
}
