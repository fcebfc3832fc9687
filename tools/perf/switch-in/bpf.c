// SPDX-License-Identifier: GPL-2.0
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include "bpf_skel/switch_in.skel.h"
#include "switch-in/bpf.h"
#include "util/debug.h"

struct switch_in_bpf *switch_filter__load(int nr_cpus)
{
	/* There is another way, so a failure is no news without -v. */
	libbpf_print_fn_t print = libbpf_set_print(NULL);
	struct switch_in_bpf *filter;

	if (verbose > 0)
		libbpf_set_print(print);
	filter = switch_in_bpf__open();
	if (filter && (bpf_map__set_max_entries(filter->maps.outputs, nr_cpus) ||
		       switch_in_bpf__load(filter))) {
		switch_in_bpf__destroy(filter);
		filter = NULL;
	}
	libbpf_set_print(print);
	return filter;
}

int switch_filter__set_output(struct switch_in_bpf *filter, int cpu, int fd)
{
	return bpf_map_update_elem(bpf_map__fd(filter->maps.outputs), &cpu, &fd, BPF_ANY);
}

int switch_filter__attach(struct switch_in_bpf *filter, u64 first_id, u64 last_id)
{
	filter->bss->first_id = first_id;
	filter->bss->last_id = last_id;
	return switch_in_bpf__attach(filter);
}

void switch_filter__delete(struct switch_in_bpf *filter)
{
	switch_in_bpf__destroy(filter);
}
