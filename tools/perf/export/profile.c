// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <math.h>
#include "common/array.h"
#include "common/text.h"
#include "export/profile.h"

/* pprof's numbers are signed. Only a damaged file comes near this. */
#define MAX_WEIGHT 9e18

void profile__init(struct profile *profile)
{
	*profile = (struct profile){};
	table__init(&profile->texts);
	table__init(&profile->binaries);
	table__init(&profile->frames);
	table__init(&profile->stacks);
}

void profile__exit(struct profile *profile)
{
	table__exit(&profile->texts);
	table__exit(&profile->binaries);
	table__exit(&profile->frames);
	table__exit(&profile->stacks);
	free(profile->sums);
}

u32 profile__text(struct profile *profile, const char *text)
{
	size_t plain = 0;
	char *tamed;
	u32 id;

	while (text[plain] >= ' ' && text[plain] <= '~')
		plain++;
	if (!text[plain])
		return table__add(&profile->texts, text, plain);

	tamed = strdup(text);
	profile->out_of_memory |= !tamed;
	if (!tamed)
		return 0;
	text__tame(tamed);
	id = table__add(&profile->texts, tamed, strlen(tamed));
	free(tamed);
	return id;
}

u32 profile__binary(struct profile *profile, const char *path, const char *build_id)
{
	const struct profile_binary binary = {
		profile__text(profile, path), profile__text(profile, build_id),
	};

	return table__add(&profile->binaries, &binary, sizeof(binary));
}

u32 profile__frame(struct profile *profile, const char *name, u32 binary)
{
	/* Readers drop a frame that has no name, and a thread may have none. */
	const struct profile_frame frame = {
		profile__text(profile, *name ? name : "[unnamed]"), binary,
	};

	return table__add(&profile->frames, &frame, sizeof(frame));
}

void profile__add(struct profile *profile, u32 stack, double weight)
{
	if (!array__make_room(&profile->sums, &profile->capacity, stack)) {
		profile->out_of_memory = true;
		return;
	}
	profile->sums[stack].stack = stack;
	profile->sums[stack].weight += weight;
	profile->sums[stack].nr_samples++;
}

void profile__cover(struct profile *profile, u64 start, u64 end)
{
	if (!profile->end || start < profile->start)
		profile->start = start;
	profile->end = max(profile->end, end);
}

static int heaviest_first(const void *one, const void *other)
{
	const struct profile_sum *a = one, *b = other;

	return (a->weight < b->weight) - (a->weight > b->weight) ?:
	       (a->stack > b->stack) - (a->stack < b->stack);
}

int profile__finish(struct profile *profile)
{
	for (size_t i = 0; i < profile->capacity; i++) {
		if (profile->sums[i].weight > 0)
			profile->sums[profile->nr_sums++] = profile->sums[i];
	}
	if (profile->nr_sums)
		qsort(profile->sums, profile->nr_sums, sizeof(*profile->sums), heaviest_first);
	return profile->out_of_memory || profile->texts.out_of_memory ||
	       profile->binaries.out_of_memory || profile->frames.out_of_memory ||
	       profile->stacks.out_of_memory ? -ENOMEM : 0;
}

u64 profile__round(double weight, double *carry)
{
	double exact = fmin(weight, MAX_WEIGHT) + *carry, whole = fmax(floor(exact + 0.5), 0);

	*carry = exact - whole;
	return (u64)whole;
}
