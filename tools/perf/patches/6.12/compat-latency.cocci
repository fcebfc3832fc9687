// SPDX-License-Identifier: GPL-2.0
//
// The fields in which mainline keeps latency, and which latency/ uses.

// in util/symbol_conf.h
@settings@
@@
  struct symbol_conf {
	...
	int addr_range;
+	bool enable_latency;
+	bool prefer_latency;
+	const char *parallelism_list_str;
	...
  };

// in util/addr_location.h
@location@
@@
  struct addr_location {
	...
	s32 socket;
+	int parallelism;
+	u64 latency;
	...
  };

// in util/events_stats.h
@totals@
@@
  struct hists_stats {
	...
	u64 total_non_filtered_period;
+	u64 total_latency;
+	u64 total_non_filtered_latency;
	...
  };

// in util/hist.h
@stat_field@
@@
  struct he_stat {
	...
	u64 period;
+	u64 latency;
	...
  };

// in util/hist.h
@entry_field@
@@
  struct hist_entry {
	...
	s32 cpu;
+	u32 parallelism;
	...
  };
