/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DAEMON_CONFIG_H
#define __PERF_DAEMON_CONFIG_H

#include <linux/list.h>
#include <stdio.h>

struct session_config {
	struct list_head	node;
	/* From run_line__split(). */
	char			**words;
	/* The first key that is not 'run'. */
	char			stray_key[64];
	int			stray_line;
	char			name[];
};

struct daemon_config {
	char			*base;
	struct list_head	sessions;
	/* The first, with its file and line; empty if the file is good. */
	char			error[1024];
};

/*
 * Reads on after an error, so that a client can find the base in a damaged file.
 * @warnings may be NULL.
 */
void daemon_config__load(struct daemon_config *config, const char *path, FILE *warnings);
void daemon_config__exit(struct daemon_config *config);

#endif /* __PERF_DAEMON_CONFIG_H */
