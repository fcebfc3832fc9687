// SPDX-License-Identifier: GPL-2.0
//
// The parts of mainline's API that common/compat.h cannot give to 6.12 by itself.

// in util/sample.h
@sample_evsel@
@@
  struct perf_sample {
+	struct evsel *evsel;
	u64 ip;
	...
  };
