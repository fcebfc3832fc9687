// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include "common/clock.h"
#include "common/units.h"
#include "stat/batch/report/time-of-day.h"

const char *batch__time_of_day(const struct batch *batch)
{
	/* Millions of rows may be of the same second. */
	static time_t second;
	static char text[64];
	static size_t point;
	struct timespec time = timespec__from_ns(batch->time_of_day);

	if (!point || time.tv_sec != second) {
		struct tm local = {};
		long zone;

		second = time.tv_sec;
		localtime_r(&second, &local);
		zone = labs(local.tm_gmtoff) / 60;
		point = strftime(text, sizeof(text) / 2, "%FT%T", &local);
		snprintf(text + point, sizeof(text) - point, ".000000%c%02ld:%02ld",
			 local.tm_gmtoff < 0 ? '-' : '+', zone / 60 % 100, zone % 60);
	}
	/* The 1 of a whole second makes the leading zeroes, and gives way to the point. */
	*units__put_digits(text + point + 7, USEC_PER_SEC + time.tv_nsec / NSEC_PER_USEC, 0) = '.';
	return text;
}
