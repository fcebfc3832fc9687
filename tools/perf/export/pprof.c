// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <pb_encode.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>
#include "export/pprof.h"

/* The numbers of the fields that we write, by message. */
enum {
	PROFILE__SAMPLE_TYPE = 1, PROFILE__SAMPLE, PROFILE__MAPPING, PROFILE__LOCATION,
	PROFILE__FUNCTION, PROFILE__STRING, PROFILE__TIME_NANOS = 9, PROFILE__DURATION_NANOS,
	PROFILE__COMMENT = 13,
};

enum { VALUE_TYPE__TYPE = 1, VALUE_TYPE__UNIT };
enum { SAMPLE__LOCATIONS = 1, SAMPLE__VALUE, SAMPLE__LABEL };
enum { LABEL__KEY = 1, LABEL__TEXT };
enum { MAPPING__ID = 1, MAPPING__FILE = 5, MAPPING__BUILD_ID, MAPPING__HAS_FUNCTIONS };
enum { LOCATION__ID = 1, LOCATION__MAPPING, LOCATION__LINE = 4 };
enum { LINE__FUNCTION = 1 };
enum { FUNCTION__ID = 1, FUNCTION__NAME };

/* A u32 takes up to 5 bytes. The second has room for all else in any inner message. */
#define LIST_SIZE	(5UL * PROFILE_MAX_DEPTH)
#define SMALL_SIZE	64

/* A message within another. Its length comes first, so it is encoded in memory. */
struct message {
	pb_ostream_t	stream;
	pb_byte_t	*bytes;
};

#define MESSAGE(name, size)			\
	pb_byte_t name##_bytes[size];		\
	struct message name = { pb_ostream_from_buffer(name##_bytes, size), name##_bytes }

const bool pprof_is_built = true;

static bool put_number(pb_ostream_t *out, u32 field, u64 value)
{
	return pb_encode_tag(out, PB_WT_VARINT, field) && pb_encode_varint(out, value);
}

static bool put_bytes(pb_ostream_t *out, u32 field, const void *bytes, size_t size)
{
	return pb_encode_tag(out, PB_WT_STRING, field) && pb_encode_string(out, bytes, size);
}

static bool put_message(pb_ostream_t *out, u32 field, const struct message *message)
{
	return put_bytes(out, field, message->bytes, message->stream.bytes_written);
}

/* Writes a message of numbers, which are given by their fields. Those that are 0 are left out. */
static bool put_numbers(pb_ostream_t *out, u32 field, const u32 *numbers, size_t nr)
{
	MESSAGE(message, SMALL_SIZE);

	for (size_t i = 1; i < nr; i++) {
		if (numbers[i] && !put_number(&message.stream, i, numbers[i]))
			return false;
	}
	return put_message(out, field, &message);
}

#define PUT_NUMBERS(out, field, ...) \
	put_numbers(out, field, (u32[]){ __VA_ARGS__ }, \
		    sizeof((u32[]){ __VA_ARGS__ }) / sizeof(u32))

static bool put_type(pb_ostream_t *out, u32 type, u32 unit)
{
	return PUT_NUMBERS(out, PROFILE__SAMPLE_TYPE, [VALUE_TYPE__TYPE] = type,
			   [VALUE_TYPE__UNIT] = unit);
}

/* Readers show the last type unless they are asked for another. */
static bool put_types(pb_ostream_t *out, struct profile *profile)
{
	u32 count = profile__text(profile, "count");

	return (!profile->has_samples || put_type(out, profile__text(profile, "samples"), count)) &&
	       put_type(out, profile->kind,
			profile->is_time ? profile__text(profile, "nanoseconds") : count);
}

static bool put_sample(pb_ostream_t *out, const struct profile *profile,
		       const struct profile_sum *sum, u64 weight, u32 label)
{
	struct profile_stack stack = profile__stack_at(profile, sum->stack);
	u32 comm = profile__frame_at(profile, stack.frames[stack.depth - 1])->name;

	MESSAGE(sample, LIST_SIZE + SMALL_SIZE);
	MESSAGE(list, LIST_SIZE);

	for (size_t i = 0; i < stack.depth; i++) {
		if (!pb_encode_varint(&list.stream, stack.frames[i]))
			return false;
	}
	return put_message(&sample.stream, SAMPLE__LOCATIONS, &list) &&
	       (!profile->has_samples ||
		put_number(&sample.stream, SAMPLE__VALUE, sum->nr_samples)) &&
	       put_number(&sample.stream, SAMPLE__VALUE, weight) &&
	       PUT_NUMBERS(&sample.stream, SAMPLE__LABEL, [LABEL__KEY] = label,
			   [LABEL__TEXT] = comm) &&
	       put_message(out, PROFILE__SAMPLE, &sample);
}

static bool put_samples(pb_ostream_t *out, struct profile *profile)
{
	u32 label = profile__text(profile, "comm");
	double carry = 0;

	for (const struct profile_sum *sum = profile->sums; sum < profile->sums + profile->nr_sums;
	     sum++) {
		if (!put_sample(out, profile, sum, profile__round(sum->weight, &carry), label))
			return false;
	}
	return true;
}

/* It says that it has its functions, so that readers look for no symbols. */
static bool put_mapping(pb_ostream_t *out, u32 id, const struct profile_binary *binary)
{
	return PUT_NUMBERS(out, PROFILE__MAPPING, [MAPPING__ID] = id,
			   [MAPPING__FILE] = binary->path, [MAPPING__BUILD_ID] = binary->build_id,
			   [MAPPING__HAS_FUNCTIONS] = true);
}

/* Readers take the first mapping for the main program. */
static bool put_mappings(pb_ostream_t *out, const struct profile *profile, bool of_programs)
{
	for (u32 id = 1; id <= profile->binaries.last_id; id++) {
		const struct profile_binary *binary = table__at(&profile->binaries, id)->data;
		const char *path = profile__text_at(profile, binary->path);
		bool is_program = *path == '/' && !strstr(path, ".so") && !strstr(path, ".ko");

		if (is_program == of_programs && !put_mapping(out, id, binary))
			return false;
	}
	return true;
}

/* A frame is both a location and a function. With no system name, readers leave its name alone. */
static bool put_frame(pb_ostream_t *out, u32 id, const struct profile_frame *frame)
{
	MESSAGE(location, SMALL_SIZE);

	return put_number(&location.stream, LOCATION__ID, id) &&
	       put_number(&location.stream, LOCATION__MAPPING, frame->binary) &&
	       PUT_NUMBERS(&location.stream, LOCATION__LINE, [LINE__FUNCTION] = id) &&
	       put_message(out, PROFILE__LOCATION, &location) &&
	       PUT_NUMBERS(out, PROFILE__FUNCTION, [FUNCTION__ID] = id,
			   [FUNCTION__NAME] = frame->name);
}

static bool put_comment(pb_ostream_t *out, struct profile *profile, const char *name,
			const char *value)
{
	char text[512];

	snprintf(text, sizeof(text), "%s: %s", name, value);
	return !*value || put_number(out, PROFILE__COMMENT, profile__text(profile, text));
}

static bool put_origin(pb_ostream_t *out, struct profile *profile)
{
	const struct export_origin *origin = &profile->origin;
	char lost[24] = "";

	if (origin->nr_lost)
		snprintf(lost, sizeof(lost), "%" PRIu64, origin->nr_lost);
	return put_number(out, PROFILE__TIME_NANOS,
			  export_origin__time_of_day(origin, profile->start)) &&
	       put_number(out, PROFILE__DURATION_NANOS, profile->end - profile->start) &&
	       put_comment(out, profile, "trigger", origin->snapshot.trigger) &&
	       put_comment(out, profile, "cause", origin->snapshot.cause) &&
	       put_comment(out, profile, "label", origin->snapshot.label) &&
	       put_comment(out, profile, "lost records", lost);
}

static bool put_profile(pb_ostream_t *out, struct profile *profile)
{
	bool ok = put_types(out, profile) && put_samples(out, profile) &&
		  put_mappings(out, profile, true) && put_mappings(out, profile, false) &&
		  put_origin(out, profile);

	for (u32 id = 1; ok && id <= profile->frames.last_id; id++)
		ok = put_frame(out, id, profile__frame_at(profile, id));
	for (u32 id = 0; ok && id <= profile->texts.last_id; id++) {
		const struct table_item *text = table__at(&profile->texts, id);

		ok = put_bytes(out, PROFILE__STRING, text->data, text->size);
	}
	return ok && !profile->texts.out_of_memory;
}

static bool compress_bytes(pb_ostream_t *out, const pb_byte_t *bytes, size_t size)
{
	return gzwrite(out->state, bytes, size) == (int)size;
}

int pprof__write(int fd, struct profile *profile)
{
	/* gzclose() closes its descriptor. */
	int own_fd = dup(fd), err;
	pb_ostream_t out = { .callback = compress_bytes, .max_size = SIZE_MAX };

	if (own_fd < 0)
		return -errno;
	out.state = gzdopen(own_fd, "wb");
	if (!out.state) {
		close(own_fd);
		return -ENOMEM;
	}
	errno = 0;
	err = put_profile(&out, profile) ? 0 : -(errno ?: EIO);
	if (gzclose(out.state) != Z_OK && !err)
		err = -(errno ?: EIO);
	return err;
}
