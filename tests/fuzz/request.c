// SPDX-License-Identifier: GPL-2.0
/* What a client of the snapshot socket sends. */
#include "fuzz.h"
#include "snapshot/ipc/request.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct request request;
	char name[4 * LABEL_MAX];

	if (!request__parse((const char *)data, size, &request)) {
		CHECK(!memchr(data, '\n', size));
		return 0;
	}
	CHECK(is_printable(request.error.s));
	if (*request.error.s)
		return 0;
	CHECK(request.verb < REQUEST__UNKNOWN && request.list.nr <= REQUEST_MAX_IDS);
	CHECK(is_printable(request.label));
	label__to_file_name(request.label, name);
	CHECK(!strchr(name, '/') && is_printable(name));
	return 0;
}
