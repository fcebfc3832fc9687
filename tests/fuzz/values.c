// SPDX-License-Identifier: GPL-2.0
/* Durations, sizes and the values of the triggers' options. */
#include <math.h>
#include "common/units.h"
#include "fuzz.h"
#include "snapshot/trigger/values.h"

/* What is printed of a value reads as that value, less up to a tenth: 1.09G is "1G". */
static void round_trip(const char *text, int (*parse)(const char *, u64 *),
		       struct units_text (*print)(u64), double least)
{
	u64 value, again;

	if (parse(text, &value))
		return;
	CHECK(value <= 1ULL << 62);
	if (value < 1ULL << 61) {
		CHECK(!parse(print(value).s, &again));
		CHECK(fabs((double)again - (double)value) <= (double)value / 10 + least);
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct pressure_limit limit;
	char name[PATH_MAX];
	u64 ns;

	round_trip(text, units__parse_duration, units__duration, NSEC_PER_MSEC);
	round_trip(text, units__parse_size, units__size, 1024);
	if (!value__parse_time(text, &ns))
		CHECK(ns <= VALUE_MAX_TIME);
	if (!value__parse_pressure(text, &limit)) {
		CHECK(limit.resource < PRESSURE__MAX && limit.share >= 1 && limit.share <= 10000);
		if (limit.cgroup && !value__cgroup_name(&limit, "/m", name))
			CHECK(*name != '/' && !strstr(name, "//") && !strstr(name, "/../"));
	}
	free(text);
	return 0;
}
