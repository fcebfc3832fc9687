// SPDX-License-Identifier: GPL-2.0
#include <api/fs/fs.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <unistd.h>
#include "perf-sys.h"
#include "snapshot/options.h"
#include "snapshot/sample-cgroups.h"
#include "util/record.h"
#include "util/synthetic-events.h"

/* perf's own probe asks only for the records, which a kernel without CONFIG_CGROUP_PERF has too. */
static bool kernel_samples_cgroups(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_CGROUP, .cgroup = 1, .disabled = 1, .exclude_kernel = 1,
	};
	int fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd >= 0 && !close(fd);
}

/* perf reads the ids of the existing cgroups as file handles, which a container may forbid. */
static bool can_name_cgroups(void)
{
#ifdef HAVE_FILE_HANDLE
	union {
		struct file_handle	file;
		char			room[sizeof(struct file_handle) + sizeof(u64)];
	} handle = { .file.handle_bytes = sizeof(u64) };
	char root[PATH_MAX];
	int mount_id;

	return !cgroupfs_find_mountpoint(root, sizeof(root), "perf_event") && !access(root, R_OK) &&
	       !name_to_handle_at(AT_FDCWD, root, &handle.file, &mount_id, 0);
#else
	return false;
#endif
}

bool sample_cgroups__is_due(const struct snapshot_host *host)
{
	struct record_opts *opts = host->opts;
	/* With no target and no workload, perf record assumes -a. */
	bool has_cpus = target__has_cpu(&opts->target) ||
			(target__none(&opts->target) && !host->workload);

	return has_cpus && (opts->synth & PERF_SYNTH_CGROUP) && can_name_cgroups() &&
	       kernel_samples_cgroups();
}
