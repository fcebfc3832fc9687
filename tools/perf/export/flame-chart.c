// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "common/hash.h"
#include "export/flame-chart.h"
#include "export/folded.h"

struct track {
	/* The thread, and where its open slices reach to. */
	struct trace_point	end;
	/* The stack of those slices, or 0; and the frame of the name that the track has. */
	u32			stack, comm;
	/* In the track of a main thread. */
	u32			parallelism;
	bool			has_process_name;
};

void flame_chart__init(struct flame_chart *chart, struct trace_json *trace, struct profile *profile)
{
	*chart = (struct flame_chart){ .trace = trace, .profile = profile };
	idmap__init(&chart->tracks);
}

/* Counting from the root, which is the thread's name. */
static u32 frame_at(struct profile_stack stack, size_t level)
{
	return stack.frames[stack.depth - 1 - level];
}

/*
 * Ends the slices from @level inwards. They end a nanosecond early, because speedscope takes an
 * end and a begin with the same name and time for an empty slice.
 */
static void end_slices(struct flame_chart *chart, struct track *track, size_t level)
{
	struct profile_stack open = profile__stack_at(chart->profile, track->stack);
	struct trace_point at = { track->end.pid, track->end.tid, track->end.time - 1 };

	for (size_t i = open.depth; i-- > level;)
		trace_json__end_slice(chart->trace, at,
				      profile__name_of(chart->profile, frame_at(open, i)));
	track->stack = 0;
}

void flame_chart__exit(struct flame_chart *chart)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&chart->tracks), entry, bucket)
		end_slices(chart, entry->pvalue, 1);
	idmap__free(&chart->tracks);
	strbuf_release(&chart->text);
}

static struct track *find_track(struct flame_chart *chart, int tid)
{
	struct track *track = idmap__find_or_add(&chart->tracks, tid, sizeof(*track));

	chart->profile->out_of_memory |= !track;
	return track;
}

/* A process has the name of its main thread; or until that is sampled, of its first. */
static void name_track(struct flame_chart *chart, struct trace_point at, const char *name)
{
	struct track *leader = find_track(chart, at.pid);

	trace_json__name_thread(chart->trace, at.pid, at.tid, name);
	if (!leader)
		return;
	if (!leader->has_process_name && at.pid != at.tid)
		trace_json__name_process(chart->trace, at.pid, name);
	leader->has_process_name = true;
}

/* The track of the thread at @at, which gets the name in @stack; or NULL. */
static struct track *track_of(struct flame_chart *chart, struct trace_point at,
			      struct profile_stack stack)
{
	struct track *track = stack.depth ? find_track(chart, at.tid) : NULL;

	if (track && (track->comm != frame_at(stack, 0) || track->end.pid != at.pid)) {
		end_slices(chart, track, 1);
		track->comm = frame_at(stack, 0);
		track->end.pid = at.pid;
		track->end.tid = at.tid;
		name_track(chart, at, profile__name_of(chart->profile, track->comm));
	}
	return track;
}

void flame_chart__add(struct flame_chart *chart, struct trace_point at, u64 span, u32 id)
{
	struct profile_stack stack = profile__stack_at(chart->profile, id), open;
	struct track *track = track_of(chart, at, stack);
	struct trace_point start = { at.pid, at.tid, at.time - min(span, at.time) };
	size_t level = 1;

	if (!track || at.time <= max(track->end.time, start.time) + 1)
		return;
	/* A timer is a little late at times. That is no sign that the thread has stopped. */
	if (start.time <= track->end.time + span / 8)
		start.time = track->end.time;
	else
		end_slices(chart, track, 1);

	open = profile__stack_at(chart->profile, track->stack);
	while (level < min(open.depth, stack.depth) &&
	       frame_at(open, level) == frame_at(stack, level))
		level++;
	end_slices(chart, track, level);
	for (; level < stack.depth; level++)
		trace_json__begin_slice(chart->trace, start, (struct trace_slice){
			.name = profile__name_of(chart->profile, frame_at(stack, level)) });
	track->stack = id;
	track->end = at;
}

void flame_chart__mark(struct flame_chart *chart, struct trace_point at, const char *name, u32 id)
{
	struct profile_stack stack = profile__stack_at(chart->profile, id);

	if (!track_of(chart, at, stack))
		return;
	stack.depth--;
	if (folded__set_stack(&chart->text, chart->profile, stack))
		chart->profile->out_of_memory = true;
	else
		trace_json__instant(chart->trace, at,
				    (struct trace_slice){ name, { { "stack", chart->text.buf } } },
				    false);
}

void flame_chart__set_parallelism(struct flame_chart *chart, struct trace_point at, u32 nr)
{
	struct track *leader = find_track(chart, at.pid);

	if (!leader || leader->parallelism == nr)
		return;
	leader->parallelism = nr;
	trace_json__counter(chart->trace, at.pid, at.time, "parallelism", nr);
}
