/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the config and the base from --config and --base. A NULL comes after a message. */
#ifndef __PERF_DAEMON_LOCATE_H
#define __PERF_DAEMON_LOCATE_H

struct daemon_config;

/* Each 'given' is an option's value, or NULL for the default. */
const char *daemon__config_path(const char *given);
/* These return an absolute path, which the caller frees. */
char *daemon__absolute(const char *path);
char *daemon__base_of(const struct daemon_config *config, const char *path, const char *given);
char *daemon__find_base(const char *given_config, const char *given_base);

#endif /* __PERF_DAEMON_LOCATE_H */
