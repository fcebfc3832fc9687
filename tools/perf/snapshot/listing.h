/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the recorder tells about itself: the answers to 'perf snapshot list' and 'status', and
 * its summary at exit. It changes nothing. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_LISTING_H
#define __PERF_SNAPSHOT_LISTING_H

#include "control/channel.h"
#include "snapshot/dump/dumper.h"
#include "snapshot/exec.h"
#include "snapshot/ipc/server.h"
#include "snapshot/starvation-guard.h"
#include "snapshot/survival.h"
#include "snapshot/takes.h"
#include "snapshot/targets.h"

/* The parts whose settings and counters are shown. */
struct listing {
	const struct snapshot_opts	*opts;
	const struct targets		*targets;
	const struct starvation_guard	*guard;
	const struct takes		*takes;
	const struct dumper		*dumper;
	const struct snapshot_exec	*exec;
	const struct survival		*survival;
	const struct control_channel	*control;
	const struct ipc_server		*server;
};

void listing__list(const struct listing *listing, struct ipc_client *client, bool json);
void listing__status(const struct listing *listing, struct ipc_client *client, bool json);
/* The same fields, for Prometheus. */
void listing__metrics(const struct listing *listing, struct ipc_client *client);
/* Logs each kind of loss that has occurred, and how many snapshots were taken and written. */
void listing__summarize(const struct listing *listing);

#endif /* __PERF_SNAPSHOT_LISTING_H */
