/* SPDX-License-Identifier: GPL-2.0 */
/* Parses the bytes that a recorder's client has sent. Makes no system calls. */
#ifndef __PERF_SNAPSHOT_IPC_REQUEST_H
#define __PERF_SNAPSHOT_IPC_REQUEST_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include "common/label.h"

/* More than any queue holds. */
#define REQUEST_MAX_IDS 4096

enum request_verb {
	REQUEST__TAKE,
	/* A take that waits for no answer. */
	REQUEST__NOTIFY,
	REQUEST__DUMP,
	REQUEST__DROP,
	REQUEST__LIST,
	REQUEST__STATUS,
	/* A verb of its own, so that a recorder which lacks it says so. */
	REQUEST__METRICS,
	REQUEST__SUMMARY,
	REQUEST__UNKNOWN,
};

struct id_list {
	unsigned int	nr;
	u64		ids[REQUEST_MAX_IDS];
};

struct error_text {
	char	s[512];
};

struct request {
	enum request_verb	verb;
	/* One printable line, or empty. If there is an error, the fields below are not valid. */
	struct error_text	error;
	char			label[LABEL_MAX + 1];
	bool			json;
	struct id_list		list;
};

/* Takes all that a client has sent. False, with @request untouched, if more has to come. */
bool request__parse(const char *bytes, size_t size, struct request *request);

/* Snapshot ids, with blanks or commas between them. Returns false with an @error. */
bool id_list__parse(const char *text, struct id_list *list, struct error_text *error);

#endif /* __PERF_SNAPSHOT_IPC_REQUEST_H */
