// SPDX-License-Identifier: GPL-2.0
/*
 * Follows the scheduler, for perf record --switch-in and --wall. Each loads only the programs that
 * it needs. They are on raw tracepoints: on perf's, a program's return value would drop the event
 * for every perf user on the machine.
 */
#include "vmlinux.h"
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>
#include "../../sched/program.h"

#include "sched/kernel.h"
#include "sched/threads.h"
#include "sched/switch-ins.h"
#ifndef ONLY_SWITCH_INS
#include "sched/target.h"
#include "sched/stacks.h"
#include "sched/events.h"
#include "sched/roll-call.h"
#endif

char LICENSE[] SEC("license") = "GPL";
