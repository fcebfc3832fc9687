// SPDX-License-Identifier: GPL-2.0
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include "sched/bpf.h"
#include "util/debug.h"

#define SPARE_THREADS 32768

/* Room for all of the machine's threads, and for as many again. */
static unsigned int most_threads(void)
{
	unsigned long nr = 0;
	char *text, *slash;
	size_t length;

	if (procfs__read_str("loadavg", &text, &length))
		return SPARE_THREADS;
	slash = memchr(text, '/', length);
	if (slash)
		nr = strtoul(slash + 1, NULL, 10);
	free(text);
	return max_t(unsigned long, 2 * nr, SPARE_THREADS);
}

struct sched_bpf *sched_bpf__new(sched_bpf_setup_fn *set_up, void *ctx)
{
	libbpf_print_fn_t print = libbpf_set_print(NULL);
	struct bpf_program *program;
	struct sched_bpf *bpf;

	if (verbose > 0)
		libbpf_set_print(print);
	bpf = sched_bpf__open();
	if (bpf) {
		bpf_object__for_each_program(program, bpf->obj)
			bpf_program__set_autoload(program, false);
		if (bpf_map__set_max_entries(bpf->maps.threads, most_threads()) ||
		    bpf_map__set_max_entries(bpf->maps.ids, 1) || !set_up(bpf, ctx) ||
		    sched_bpf__load(bpf)) {
			sched_bpf__destroy(bpf);
			bpf = NULL;
		}
	}
	libbpf_set_print(print);
	return bpf;
}
