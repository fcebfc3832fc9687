// SPDX-License-Identifier: GPL-2.0
//
// The hooks of ../switch-in.cocci that differ by base.

// in builtin-record.c
@switch_in_user@
statement S;
@@
+ if (switch_in_opts__are_given(&rec->switch_in_opts) &&
+     target__expand_user(&rec->opts.target, &rec->uid_str))
+	goto out;
  if (rec->opts.target.tid && !rec->opts.no_inherit_set) S

// The file lacks the other switches of the task that ran before the target, so its times are unknown.
// in builtin-sched.c
@timehist_strangers@
@@
  timehist_sched_change_event(...)
  {
	<...
-	timehist_skip_sample(sched, thread, sample)
+	perf_sample__is_switch_in(sample, &sample->evsel->core.attr) || timehist_skip_sample(sched, thread, sample)
	...>
  }
