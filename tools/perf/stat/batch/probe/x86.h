/* SPDX-License-Identifier: GPL-2.0 */
/* What probes need to know of x86-64 instructions. */
#ifndef __PERF_STAT_BATCH_PROBE_X86_H
#define __PERF_STAT_BATCH_PROBE_X86_H

#include "stat/batch/probe/binary.h"
#include "util/intel-pt-decoder/intel-pt-insn-decoder.h"

/* Whether the binary is for x86-64, and this perf has the decoder. */
bool x86__is_known(const struct binary *binary);
bool x86__decode(const struct binary *binary, u64 offset, struct intel_pt_insn *insn);
/* Whether @jump is that of a switch statement, and so stays within its function. */
bool x86__is_switch(const struct intel_pt_insn *jump, const struct intel_pt_insn *previous);
/* Whether it may move to another stack. */
bool x86__loads_stack_pointer(const struct intel_pt_insn *insn);

/* For other architectures, these take every instruction as it is. */
u64 x86__skip_endbr(const struct binary *binary, u64 offset);
bool x86__can_probe(const struct binary *binary, u64 offset);
/* Whether the kernel has to single-step the instruction after a probe, and cannot emulate it. */
bool x86__is_stepped(const struct binary *binary, u64 offset);

#endif /* __PERF_STAT_BATCH_PROBE_X86_H */
