// SPDX-License-Identifier: GPL-2.0
/* The part of batch-calls that throws. */
extern "C" {
#include "batch-calls.h"
void deeper_call(long nr);
}

namespace shop {
PROBED void sell(long nr)
{
	touch(nr);
	NO_TAIL_CALL;
}

PROBED void buy(long nr) { touch(nr); }
PROBED void buy(int nr) { touch(nr + 1); }
}

static void raise()
{
	throw 1;
}

static PROBED void deep_throw()
{
	volatile char room[256];

	room[0] = 0;
	work(room[0] + 3, raise);
	NO_TAIL_CALL;
}

static void catch_within()
{
	try {
		work(1, raise);
	} catch (int) {
		work(2, nullptr);
	}
}

void scene_exceptions()
{
	try {
		deep_throw();
	} catch (int) {
		shop::sell(12);
	}
	deeper_call(5);
	work(4, catch_within);
}
