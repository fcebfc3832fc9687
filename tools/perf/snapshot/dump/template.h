/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What all dumped files have in common. perf's code for writing a header needs the live
 * session, changes it and ignores errors. So the main thread runs it once, at start-up, into
 * memory.
 */
#ifndef __PERF_SNAPSHOT_DUMP_TEMPLATE_H
#define __PERF_SNAPSHOT_DUMP_TEMPLATE_H

#include "util/build-id.h"
#include "util/header.h"
#include "util/strbuf.h"

struct perf_session;

struct file_section {
	const void	*data;
	size_t		size;
};

struct file_template {
	/* A perf.data file without records. */
	struct strbuf		image;
	struct file_section	features[HEADER_LAST_FEATURE];
	/* The records that come first: ids, event names, the kernel's maps. */
	struct strbuf		preamble;
	struct build_id		kernel_id, vdso_id;
};

/* Fills in all but the preamble. Returns 0 or a negative errno. */
int file_template__render(struct file_template *template, struct perf_session *session);
/* Finds the features in the image. Returns false if that is not sound. */
bool file_template__parse(struct file_template *template);

static inline const struct perf_file_header *
file_template__header(const struct file_template *template)
{
	return (const void *)template->image.buf;
}

#endif /* __PERF_SNAPSHOT_DUMP_TEMPLATE_H */
