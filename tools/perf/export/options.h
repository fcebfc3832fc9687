/* SPDX-License-Identifier: GPL-2.0 */
/* The options that perf export and perf wall have in common. */
#ifndef __PERF_EXPORT_OPTIONS_H
#define __PERF_EXPORT_OPTIONS_H

#include <subcmd/parse-options.h>
#include "common/option-list.h"
#include "util/symbol_conf.h"

int export__parse_comms(const struct option *option, const char *text, int unset);
int export__parse_format(const struct option *option, const char *text, int unset);

/* For any struct that has these three members. */
#define OPT_SELECTION(selection) OPT_LIST(							\
	OPT_STRING('i', "input", &(selection)->path, "file", "default: perf.data"),		\
	OPT_BOOLEAN('f', "force", &(selection)->force, "read a file of another user"),		\
	OPT_STRING(0, "time", &(selection)->times, "start,stop", "only this time"),		\
	OPT_STRING(0, "pid", &symbol_conf.pid_list_str, "pid,...", "only these processes"),	\
	OPT_STRING(0, "tid", &symbol_conf.tid_list_str, "tid,...", "only these threads"),	\
	OPT_CALLBACK('c', "comms", NULL, "comm,...", "only threads so named", export__parse_comms))

/* For a struct export_output. */
#define OPT_EXPORT_OUTPUT(output) OPT_LIST(							\
	OPT_STRING('o', "output", &(output)->path, "file", "default: stdout"),			\
	OPT_CALLBACK(0, "format", &(output)->format, "format",					\
		     "folded (default), pprof or trace-json", export__parse_format))

#endif /* __PERF_EXPORT_OPTIONS_H */
