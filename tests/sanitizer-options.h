/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sanitizers' options for 'make sanitized', which includes this in one object of perf.
 * They are compiled in because perf daemon starts its recorders with an empty environment.
 *
 * Each process writes its reports to a file, goes on, and keeps its exit status. That leaves it
 * to tests/sanitizer.py to tell our faults from upstream's.
 */
#define COMMON_OPTIONS "log_path='@REPORTS@/report' symbolize=0"

const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

const char *__asan_default_options(void)
{
	/* At 2, perf cannot replace the handlers with its own. */
	return COMMON_OPTIONS
	       " halt_on_error=0 print_legend=0 handle_segv=2 handle_sigbus=2 handle_abort=1";
}

const char *__ubsan_default_options(void)
{
	return COMMON_OPTIONS " print_stacktrace=1";
}
