// SPDX-License-Identifier: GPL-2.0
/* perf snapshot explain's verdicts on simulated machines, with an incident planted or without. */
#include <linux/kernel.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include "common/array.h"
#include "snapshot/explain/verdict.h"
#include "tests/unit/unit.h"

#define NR_SCENES	200
#define MAX_JOBS	64
#define SECOND		1e9
#define START		1000000000000ULL
#define NR_FUNCTIONS	8

enum incident {
	HOG, TAKEOVER, EARLIER_BURST, SWARM, FUNCTION, NAMESAKE, STUTTER, NR_INCIDENTS, QUIET,
};

/* Work of one program. Times are in seconds. */
struct job {
	u32	program, cgroup, first_function, first_process, nr_processes;
	/* It wants so many CPUs from @from to @to, give or take the share @noise. */
	double	cpus, from, to, noise, drift;
	/* If set, it is on and off for so long in turn: exactly, or with @is_random on average. */
	double	on, off, next_turn;
	bool	is_random, is_on;
	/* If set, its processes come one after the other and live so long. */
	double	lifetime;
	/* From then on, half of its time is in its last function. */
	double	regression;
	/* By the end of the scene it has lost this share of its CPUs, as if to rivals. */
	double	fade;
};

static struct scene {
	struct usage	usage;
	size_t		max_subjects, max_samples;
	struct job	jobs[MAX_JOBS];
	int		nr_jobs;
	double		length, tick, nr_cpus;
	/* The truth. */
	struct job	*culprit;
	double		onset;
} scene;

static double uniform(double low, double high)
{
	return low + (high - low) * unit__random(1 << 30) / (1 << 30);
}

static u32 add_subjects(enum subject_kind kind, u32 program, u32 nr)
{
	struct usage *usage = &scene.usage;

	for (u32 i = 0; i < nr; i++) {
		CHECK(array__make_room(&usage->subjects, &scene.max_subjects, usage->nr_subjects));
		usage->subjects[usage->nr_subjects] =
			(struct subject){ kind, program, (int)usage->nr_subjects, "name" };
		usage->nr_subjects++;
	}
	return usage->nr_subjects - nr;
}

static struct job *add_job(double cpus, u32 nr_processes)
{
	struct job *job = &scene.jobs[scene.nr_jobs++];
	u32 program = add_subjects(SUBJECT__PROGRAM, scene.usage.nr_subjects, 1);

	*job = (struct job){
		.program = program, .cgroup = unit__random(3), .nr_processes = nr_processes,
		.cpus = cpus, .to = INFINITY, .is_on = true, .regression = INFINITY,
	};
	job->first_function = add_subjects(SUBJECT__FUNCTION, program, NR_FUNCTIONS);
	job->first_process = add_subjects(SUBJECT__PROCESS, program, nr_processes);
	return job;
}

static void pulse(struct job *job, double period, double duty, bool is_random)
{
	job->on = period * duty;
	job->off = period - job->on;
	job->is_random = is_random;
	job->is_on = false;
	job->next_turn = job->from - uniform(0, period);
}

/* Services, timers that fire thrice or more, irregular bursts, a batch queue, and commands. */
static void add_background(double load)
{
	int nr_services = 1 + (int)unit__random(5);
	struct job *job;

	for (int i = 0; i < nr_services; i++) {
		job = add_job(load / nr_services, 1 + (u32)(load / nr_services) + unit__random(4));
		job->noise = uniform(0.02, 0.2);
	}
	for (u32 i = unit__random(3); i; i--)
		pulse(add_job(uniform(0.3, 1), 1), scene.length / uniform(3, 30),
		      uniform(0.05, 0.6), false);
	if (unit__random(2))
		pulse(add_job(uniform(0.3, 1), 1), scene.length / uniform(8, 40),
		      uniform(0.05, 0.4), true);
	if (!unit__random(3))
		add_job(1, 30)->lifetime = scene.length / uniform(1.5, 20);
	for (u32 i = unit__random(8); i; i--) {
		job = add_job(1, 1);
		job->from = uniform(0, scene.length);
		job->to = job->from + uniform(0.005, 0.06);
	}
}

static void plant(enum incident incident)
{
	double cpus = uniform(0.5, 1.5) * fmax(1, scene.nr_cpus / 32);
	struct job *job, *service = scene.jobs;

	scene.onset = scene.length - uniform(0.5, scene.length * 0.7);
	if (incident == FUNCTION) {
		scene.culprit = add_job(cpus + 0.5, 2);
		scene.culprit->regression = scene.onset;
		return;
	}
	job = add_job(incident == TAKEOVER ? scene.nr_cpus : cpus, incident == SWARM ? 500 : 1);
	scene.culprit = job;
	job->from = scene.onset;
	if (incident == EARLIER_BURST)
		job->to = job->from + fmax(0.4, uniform(0.1, 0.7) * (scene.length - job->from));
	if (incident == STUTTER)
		pulse(job, (scene.length - job->from) / uniform(4, 10), uniform(0.5, 0.8), false);
	if (incident == NAMESAKE) {
		job->cpus = fmax(cpus, 1);
		job->program = service->program;
		job->first_function = service->first_function;
		scene.usage.subjects[job->first_process].program = service->program;
	}
}

static double demand(struct job *job, double now)
{
	/* The load wanders, and forgets where it was in a fifth of a second. */
	double kept = exp(-scene.tick / 0.2);

	while (job->on > 0 && now >= job->next_turn) {
		job->is_on = !job->is_on;
		job->next_turn += (job->is_on ? job->on : job->off) *
				  (job->is_random ? log(1 / uniform(0, 1)) : 1);
	}
	if (job->noise > 0)
		job->drift = job->drift * kept + sqrt(3 * (1 - kept * kept)) * uniform(-1, 1);
	if (!job->is_on || now < job->from || now >= job->to)
		return 0;
	return job->cpus * fmax(0, 1 + job->noise * job->drift) *
	       (1 - job->fade * (now - job->from) / (scene.length - job->from));
}

static void add_sample(const struct job *job, double now)
{
	u32 process = job->lifetime > 0 ? (u32)(now / job->lifetime) :
					  unit__random(job->nr_processes);
	u32 function = now >= job->regression && unit__random(2) ? NR_FUNCTIONS - 1 :
		       unit__random(1 + unit__random(NR_FUNCTIONS));
	struct usage *usage = &scene.usage;

	CHECK(array__make_room(&usage->samples, &scene.max_samples, usage->nr_samples));
	usage->samples[usage->nr_samples++] = (struct usage_sample){
		START + (u64)(now * SECOND), usage->period,
		{ job->program, job->first_process + process, job->first_function + function,
		  job->cgroup },
	};
}

/* If the jobs want more CPUs than there are, each gets its share. */
static void run(double lost_from, double lost_to)
{
	struct gap gap = {
		.start = START + (u64)(lost_from * SECOND), .end = START + (u64)(lost_to * SECOND),
	};

	for (int tick = 1; tick * scene.tick < scene.length; tick++) {
		double now = tick * scene.tick, wanted[MAX_JOBS] = {}, sum = 0;

		for (int i = 0; i < scene.nr_jobs; i++) {
			wanted[i] = demand(&scene.jobs[i], now);
			sum += wanted[i];
		}
		for (int i = 0; i < scene.nr_jobs; i++) {
			double got = wanted[i] * fmin(1, scene.nr_cpus / sum);

			for (int nr = wanted[i] > 0 ? (int)(got + uniform(0, 1)) : 0; nr; nr--) {
				if (now > lost_from && now < lost_to)
					gap.nr_lost++;
				else
					add_sample(&scene.jobs[i], now);
			}
		}
	}
	CHECK(!gap.nr_lost || gaps__add(&scene.usage.gaps, gap));
}

static void clear_scene(void)
{
	free(scene.usage.subjects);
	free(scene.usage.samples);
	free(scene.usage.gaps.all);
	memset(&scene, 0, sizeof(scene));
}

static void set_stage(double nr_cpus, double length, double hertz)
{
	clear_scene();
	scene.nr_cpus = nr_cpus;
	scene.length = length;
	scene.tick = 1 / hertz;
	scene.usage = (struct usage){
		.start = START, .end = START + (u64)(length * SECOND),
		.trigger = START + (u64)(length * SECOND), .period = (u64)(SECOND / hertz),
	};
	add_subjects(SUBJECT__CGROUP, 0, 3);
}

/* A fifth of the scenes lose records, within their first quarter. */
static void make_scene(enum incident incident)
{
	static const int sizes[] = { 2, 2, 4, 8, 16, 64, 256 };
	int nr_cpus = sizes[unit__random(ARRAY_SIZE(sizes))];
	double lost_from;
	bool is_full;

	set_stage(nr_cpus, uniform(2, nr_cpus > 16 ? 5 : 15),
		  nr_cpus > 8 || unit__random(2) ? 99 : 499);
	is_full = incident == TAKEOVER || !unit__random(5);
	add_background(nr_cpus * (is_full ? 1.1 : uniform(0.05, 0.6)));
	if (incident != QUIET)
		plant(incident);
	lost_from = uniform(0, scene.length / 8);
	run(lost_from, unit__random(5) ? 0 : lost_from + uniform(0, scene.length / 8));
}

static bool blames_culprit(const struct verdict *verdict, enum incident incident)
{
	const u32 *named = verdict->culprits[0].of;
	const struct job *culprit = scene.culprit;

	return verdict->nr_culprits && named[SUBJECT__PROGRAM] == culprit->program &&
	       (incident != NAMESAKE || named[SUBJECT__PROCESS] == culprit->first_process) &&
	       (incident != FUNCTION ||
		named[SUBJECT__FUNCTION] == culprit->first_function + NR_FUNCTIONS - 1);
}

UNIT_TEST(explain_puts_the_culprit_first)
{
	int nr_right = 0, nr_on_time = 0;

	for (int i = 0; i < NR_SCENES; i++) {
		enum incident incident = i % NR_INCIDENTS;
		struct verdict verdict;

		make_scene(incident);
		CHECK(verdict__reach(&verdict, &scene.usage));
		nr_right += blames_culprit(&verdict, incident);
		nr_on_time += fabs((double)(verdict.from - START) / SECOND - scene.onset) <
			      scene.length / 20;
		if (!blames_culprit(&verdict, incident))
			printf("missed %d: incident %d on %.0f CPUs, from %.1f of %.1f s\n", i,
			       incident, scene.nr_cpus, scene.onset, scene.length);
		verdict__exit(&verdict);
	}
	clear_scene();
	printf("of %d: %d culprits, %d moments\n", NR_SCENES, nr_right, nr_on_time);
	CHECK(nr_right * 100 >= NR_SCENES * 95);
	CHECK(nr_on_time * 100 >= NR_SCENES * 85);
}

/* Its strong start alone is no change, since the rest is too much like it. */
UNIT_TEST(explain_finds_an_old_culprit_that_fades)
{
	for (int i = 0; i < 20; i++) {
		struct verdict verdict;

		set_stage(2, uniform(2, 10), 499);
		add_job(0.3, 1);
		scene.culprit = add_job(1, 1);
		scene.culprit->from = scene.length * uniform(0.15, 0.3);
		scene.culprit->fade = uniform(0.6, 0.75);
		run(0, 0);
		CHECK(verdict__reach(&verdict, &scene.usage));
		CHECK(blames_culprit(&verdict, HOG));
		verdict__exit(&verdict);
	}
	clear_scene();
}

UNIT_TEST(explain_invents_no_culprit)
{
	int nr_blamed = 0;

	for (int i = 0; i < NR_SCENES; i++) {
		struct verdict verdict;

		make_scene(QUIET);
		CHECK(verdict__reach(&verdict, &scene.usage));
		nr_blamed += verdict.nr_culprits > 0;
		verdict__exit(&verdict);
	}
	clear_scene();
	printf("of %d: %d with a culprit\n", NR_SCENES, nr_blamed);
	CHECK(nr_blamed * 100 <= NR_SCENES * 5);
}

/* A million samples. Two lesser programs rise with the culprit, and an older burst is larger. */
UNIT_TEST(explain_measures_each_rise_on_256_cpus)
{
	static const double rises[] = { 40, 8, 3 };
	struct verdict verdict;
	struct job *old;

	set_stage(256, 10, 999);
	for (size_t i = 0; i < ARRAY_SIZE(rises); i++)
		add_job(rises[i], 100)->from = 8;
	old = add_job(60, 1);
	old->from = 1;
	old->to = 2;
	add_background(90);
	run(0, 0);
	CHECK(scene.usage.nr_samples > 1000000);
	CHECK(verdict__reach(&verdict, &scene.usage));
	CHECK_EQ(verdict.nr_culprits, ARRAY_SIZE(rises));
	CHECK(labs((long)(verdict.from - START) - 8000000000) < 30000000);
	for (size_t i = 0; i < ARRAY_SIZE(rises); i++) {
		CHECK_EQ(verdict.culprits[i].subject, scene.jobs[i].program);
		CHECK_EQ(verdict.culprits[i].nr_processes, 100);
		CHECK(fabs(verdict.levels[scene.jobs[i].program].after - rises[i]) < 0.1);
	}
	verdict__exit(&verdict);
	clear_scene();
}

/* When most of the time before it is lost, a steady service seems to have just begun. */
UNIT_TEST(explain_takes_lost_records_for_no_change)
{
	struct verdict verdict;

	set_stage(4, 10, 499);
	add_job(2, 2);
	run(0.2, 7);
	CHECK(verdict__reach(&verdict, &scene.usage));
	CHECK_EQ(verdict.finding, FINDING__STEADY);
	CHECK(fabs((double)verdict.unknown / SECOND - 6.8) < 0.1);
	verdict__exit(&verdict);

	scene.usage.gaps.nr = 0;
	CHECK(verdict__reach(&verdict, &scene.usage));
	CHECK_EQ(verdict.finding, FINDING__RISE);
	verdict__exit(&verdict);
	clear_scene();
}

/* No one of them is large enough by itself. */
UNIT_TEST(explain_blames_a_cgroup_of_many_programs)
{
	struct verdict verdict;

	set_stage(8, 10, 499);
	add_job(2, 2)->cgroup = 0;
	for (int i = 0; i < 30; i++) {
		struct job *job = add_job(0.1, 1);

		job->from = 7;
		job->cgroup = 2;
	}
	run(0, 0);
	CHECK(verdict__reach(&verdict, &scene.usage));
	CHECK_EQ(verdict.nr_culprits, 1);
	CHECK_EQ(verdict.culprits[0].subject, 2);
	verdict__exit(&verdict);
	clear_scene();
}
