/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stands in for mainline's util/tool_pmu.h: patches/6.12/compat/Makefile.perf copies it there.
 * 6.12 declares its tool events with the evsel.
 */
#include "util/evsel.h"
