/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the daemon's config, which has perf's config syntax. util/config.c will not do: it
 * tells its caller neither of an error nor of a line's number, and it removes the quotes
 * that a run line needs.
 */
#ifndef __PERF_DAEMON_CONFIG_H
#define __PERF_DAEMON_CONFIG_H

#include <linux/list.h>
#include <stdio.h>

#define DAEMON_CONFIG_ERROR_SIZE 1024

struct session_config {
	struct list_head	node;
	/* From run_line__split(). */
	char			**words;
	/* The first key that is not 'run', and its line, or 0. */
	char			stray_key[64];
	int			stray_line;
	/* In lower case. */
	char			name[];
};

struct daemon_config {
	char			*base;
	struct list_head	sessions;
	/* The first error, with its file and line; empty if the file is good. */
	char			error[DAEMON_CONFIG_ERROR_SIZE];
};

/*
 * Reads on after an error, so that a client can find the base in a damaged file.
 * Warnings are printed to @warnings, unless that is NULL.
 */
void daemon_config__load(struct daemon_config *config, const char *path, FILE *warnings);
void daemon_config__exit(struct daemon_config *config);

#endif /* __PERF_DAEMON_CONFIG_H */
