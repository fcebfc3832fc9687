// SPDX-License-Identifier: GPL-2.0
//
// The hooks of ../switch-in.cocci that differ by base.

// The file lacks the other switches of the task that ran before the target, so its times are unknown.
// in builtin-sched.c
@timehist_strangers@
@@
  timehist_sched_change_event(...)
  {
	<...
-	timehist_skip_sample(sched, thread, evsel, sample)
+	perf_sample__is_switch_in(sample, &evsel->core.attr) || timehist_skip_sample(sched, thread, evsel, sample)
	...>
  }
