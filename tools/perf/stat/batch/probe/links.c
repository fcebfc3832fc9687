// SPDX-License-Identifier: GPL-2.0
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>
#include "stat/batch/probe/links.h"

static int attach(struct probe_links *links, const char *path, pid_t pid,
		  const struct bpf_uprobe_multi_opts *opts)
{
	struct bpf_link **at = reallocarray(links->at, links->nr + 1, sizeof(struct bpf_link *));

	if (!at)
		return probe__complain("out of memory");
	links->at = at;
	at[links->nr] = bpf_program__attach_uprobe_multi(links->program, pid, path, NULL, opts);
	if (!at[links->nr])
		return probe__complain("cannot probe %s: %s%s", path, strerror(errno),
				       errno == EINVAL ? "; probes need Linux 6.6" : "");
	links->nr++;
	return 0;
}

/* One link takes all of a file's probes, as the removal of each link waits for all CPUs. */
static int add_file(struct probe_links *links, struct probe_sites *sites,
		    const struct probe_site *file, pid_t pid)
{
	unsigned long *offsets = calloc(sites->nr, sizeof(*offsets));
	unsigned long *semaphores = calloc(sites->nr, sizeof(*semaphores));
	union probe_cookie *cookies = calloc(sites->nr, sizeof(*cookies));
	struct bpf_uprobe_multi_opts opts = {
		.sz = sizeof(opts), .offsets = offsets, .ref_ctr_offsets = semaphores,
		.cookies = (__u64 *)cookies, .retprobe = file->roles & ROLE__RETURNED,
	};
	int err = offsets && semaphores && cookies ? 0 : probe__complain("out of memory");

	for (size_t i = 0; offsets && semaphores && cookies && i < sites->nr; i++) {
		struct probe_site *site = &sites->at[i];

		if (site->is_attached || site->device != file->device ||
		    site->inode != file->inode || ((site->roles ^ file->roles) & ROLE__RETURNED))
			continue;
		site->is_attached = true;
		offsets[opts.cnt] = site->offset;
		semaphores[opts.cnt] = site->semaphore;
		cookies[opts.cnt++] = (union probe_cookie){
			.roles = site->roles, .page_offset = site->offset & PROBE_PAGE_MASK,
			.generation = links->generation,
		};
	}
	err = err ?: attach(links, file->path, pid, &opts);
	free(offsets);
	free(semaphores);
	free(cookies);
	return err;
}

int probe_links__add(struct probe_links *links, struct probe_sites *sites, pid_t pid)
{
	links->generation++;
	for (size_t i = 0; i < sites->nr; i++) {
		if (!sites->at[i].is_attached && add_file(links, sites, &sites->at[i], pid))
			return -1;
	}
	return 0;
}

void probe_links__exit(struct probe_links *links)
{
	while (links->nr)
		bpf_link__destroy(links->at[--links->nr]);
	zfree(&links->at);
}
