/* SPDX-License-Identifier: GPL-2.0 */
/* Loads util/bpf_skel/sched.bpf.c, for --switch-in or --wall. Only with HAVE_BPF_SKEL. */
#ifndef __PERF_SCHED_BPF_H
#define __PERF_SCHED_BPF_H

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/types.h>
#include "sched/program.h"
#include "bpf_skel/sched.skel.h"

/* Chooses the programs, and sizes the maps that only they use. Returns false to give up. */
typedef bool sched_bpf_setup_fn(struct sched_bpf *bpf, void *ctx);

/*
 * Returns NULL if the kernel lacks BPF or BTF, or refuses a program. perf can do without, so
 * libbpf explains that only with -v. Free it with sched_bpf__destroy().
 */
struct sched_bpf *sched_bpf__new(sched_bpf_setup_fn *set_up, void *ctx);

#endif /* __PERF_SCHED_BPF_H */
