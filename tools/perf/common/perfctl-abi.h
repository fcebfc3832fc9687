/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf shares with libperfctl. The paths are relative because tools/lib is not on perf's
 * include path, and its other folders must stay off it.
 */
#include "../lib/perfctl/abi.h"
#include "../lib/perfctl/speed-probe.h"
