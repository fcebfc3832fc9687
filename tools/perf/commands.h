/* SPDX-License-Identifier: GPL-2.0 */
/* For perf.c: the commands that builtin.h does not declare. */
#ifndef __PERF_COMMANDS_H
#define __PERF_COMMANDS_H

#include "daemon/hooks.h"
#include "export/samples/hooks.h"
#include "snapshot/hooks.h"
#include "stat/batch/record/hooks.h"
#include "wall/record/hooks.h"

#endif /* __PERF_COMMANDS_H */
