// SPDX-License-Identifier: GPL-2.0
/* A damaged log of generated code gives only functions that have the address asked about. */
#include <linux/kernel.h>
#include "fuzz.h"
#include "snapshot/jit/names.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static u64 all[] = { 0, 1, 3, 5, 255, 1ULL << 40, ~0ULL };
	static const u64 times[] = { 0, 3, 9, 4, ~0ULL };
	const struct jit_addresses addresses = { all, ARRAY_SIZE(all) };
	void *file = memcpy(malloc(size + 1), data, size);
	struct jit_names names = {};
	struct jit_log log;
	bool doubt = false;

	if (jit_log__read(&log, file, size)) {
		CHECK(!jit_names__init(&names, &log, &addresses, 1));
		for (size_t i = 0; i < addresses.nr * ARRAY_SIZE(times); i++) {
			size_t index = i % addresses.nr;
			const struct jit_function *function;

			function = jit_names__find(&names, index, times[i / addresses.nr], &doubt);
			CHECK(!function || (strlen(function->name) &&
					    function->record->start <= all[index] &&
					    all[index] < function->record->end));
		}
	}
	jit_names__exit(&names);
	free(file);
	return 0;
}
