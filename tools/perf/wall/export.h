/* SPDX-License-Identifier: GPL-2.0 */
/* perf wall export and perf export --weight=wall: feeds the writers in export/. */
#ifndef __PERF_WALL_EXPORT_H
#define __PERF_WALL_EXPORT_H

#include "export/output.h"
#include "wall/selection.h"

#define OPT_WALL_IDLE(value) OPT_BOOLEAN(0, "idle", value, "do not fold crowds of idle threads")

/* Opens and closes @output. Returns 0; or non-zero, after a message. */
int wall__export(struct wall_selection *selection, bool shows_idle, struct export_output *output);

#endif /* __PERF_WALL_EXPORT_H */
