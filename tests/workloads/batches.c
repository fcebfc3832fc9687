// SPDX-License-Identifier: GPL-2.0
/*
 * Marks batches whose counts are known.
 *
 * usage: batches lib|CTL_FD,ACK_FD STEP...
 *
 * begin=LABEL  next=LABEL  end=ITEMS  enable  disable  say=COMMAND
 * touch=PAGES  spin=LOOPS  sleep=MS  print=TEXT  wait=FILE  snapshot=LABEL  crash
 * numbered  begins a batch whose label is the next number after number=N, at first 0
 * late=N  the batch of that number touches 2 pages more
 * meet    waits for all the threads to come here
 * evict   drops the program's code from memory, as the kernel may at any time
 * repeat=N  threads=N  forks=N   do all the steps that follow, so often or so many at once
 *
 * A call that fails prints its error. cpu prints the thread's CPU time in ms, now the
 * monotonic clock in ms, tid the thread's id, and faults its page faults since the last
 * 'faults', by getrusage().
 */
#include <errno.h>
#include <perfctl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The linker's marks around the program's code and data. */
extern char image_start[] __asm__("__executable_start"), etext[], edata[];

static int ctl_fd = -1, ack_fd = -1;
static pthread_barrier_t meeting;
static long last_number, late_number;
static const char *snapshot_label;
static volatile sig_atomic_t snapshot_result;

static void *run(void *steps);

static void check(int err)
{
	if (err)
		dprintf(STDOUT_FILENO, "%s\n", strerrorname_np(-err));
}

static void say(const char *verb, const char *arg)
{
	char text[512];
	int len = snprintf(text, sizeof(text), "%s%s%s\n", verb, *arg ? " " : "", arg);

	if (write(ctl_fd, text, len) != len)
		exit(1);
	len = read(ack_fd, text, sizeof(text));
	if (len != 5 || memcmp(text, "ack\n", 5))
		dprintf(STDOUT_FILENO, "%.*s", len, text);
}

static void touch(long pages)
{
	size_t page = getpagesize(), size = (pages + 1) * page;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, size, MADV_NOHUGEPAGE);
	for (long i = 0; i < pages; i++)
		((volatile char *)memory)[i * page] = 1;
	munmap(memory, size);
}

/* Each step waits for the last, so the time depends little on what shares the core. */
static void spin(long loops)
{
	unsigned long x = 3;

	while (loops--) {
		x = x * x + 1;
		__asm__ volatile("" : "+r"(x));
	}
}

static void take_snapshot(int signo)
{
	(void)signo;
	/* NOLINTNEXTLINE(bugprone-signal-handler): that it is safe there is what is tested */
	snapshot_result = perfctl_snapshot(snapshot_label);
}

static void print_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	dprintf(STDOUT_FILENO, "%f\n", (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6);
}

static void print_faults(void)
{
	static __thread long last;
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	dprintf(STDOUT_FILENO, "%ld\n", usage.ru_minflt + usage.ru_majflt - last);
	getrusage(RUSAGE_THREAD, &usage);
	last = usage.ru_minflt + usage.ru_majflt;
}

static void begin_numbered(void)
{
	char label[24];

	snprintf(label, sizeof(label), "%ld", ++last_number);
	check(perfctl_batch_begin(label));
	if (last_number == late_number)
		touch(2);
}

static bool is(const char *step, const char *name)
{
	return !strncmp(step, name, strlen(name));
}

static void do_step(const char *step, const char *arg, long number)
{
	if (is(step, "begin") && ctl_fd < 0) {
		check(perfctl_batch_begin(*arg ? arg : NULL));
	} else if (is(step, "end") && ctl_fd < 0) {
		check(perfctl_batch_end(number));
	} else if (is(step, "begin") || is(step, "end") || is(step, "next")) {
		say(*step == 'b' ? "batch begin" : *step == 'e' ? "batch end" : "batch next", arg);
	} else if (is(step, "spin")) {
		spin(number);
	} else if (is(step, "enable") || is(step, "disable") || is(step, "say")) {
		say(*step == 's' ? arg : step, "");
	} else if (is(step, "touch")) {
		touch(number);
	} else if (is(step, "sleep")) {
		usleep(number * 1000);
	} else if (is(step, "print") || is(step, "tid")) {
		dprintf(STDOUT_FILENO, "%s%.0d\n", arg, *step == 't' ? gettid() : 0);
	} else if (is(step, "wait")) {
		while (access(arg, F_OK))
			usleep(10000);
	} else if (is(step, "snapshot")) {
		snapshot_label = arg;
		signal(SIGUSR1, take_snapshot);
		raise(SIGUSR1);
		check(snapshot_result);
	} else if (is(step, "cpu") || is(step, "now")) {
		print_clock(*step == 'c' ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC);
	} else if (is(step, "faults")) {
		print_faults();
	} else if (is(step, "numbered")) {
		begin_numbered();
	} else if (is(step, "number")) {
		last_number = number;
	} else if (is(step, "late")) {
		late_number = number;
	} else if (is(step, "meet")) {
		pthread_barrier_wait(&meeting);
	} else if (is(step, "evict")) {
		madvise(image_start, etext - image_start, MADV_DONTNEED);
	} else if (is(step, "crash")) {
		raise(SIGKILL);
	} else {
		exit(2);
	}
}

/* NOLINTBEGIN(misc-no-recursion) */
static void run_many(const char *how, long nr, char **steps)
{
	pthread_t threads[1000] = {};

	if (is(how, "threads"))
		pthread_barrier_init(&meeting, NULL, nr);
	for (long i = 0; i < nr; i++) {
		if (is(how, "repeat"))
			run(steps);
		else if (is(how, "threads"))
			pthread_create(&threads[i], NULL, run, steps);
		else if (!fork())
			exit(!!run(steps));
	}
	for (long i = 0; i < nr && is(how, "threads"); i++)
		pthread_join(threads[i], NULL);
	while (is(how, "forks") && wait(NULL) > 0)
		;
}

static void *run(void *steps)
{
	for (char **step = steps; *step; step++) {
		const char *equals = strchr(*step, '='), *arg = equals ? equals + 1 : "";
		long number = strtol(arg, NULL, 10);

		if (is(*step, "repeat") || is(*step, "threads") || is(*step, "forks")) {
			run_many(*step, number, step + 1);
			break;
		}
		do_step(*step, arg, number);
	}
	return NULL;
}

/* NOLINTEND(misc-no-recursion) */

/*
 * So that the only faults in a batch are those of touch. The kernel takes back pages of
 * code whenever it likes, and where the stack crosses into a new page is random.
 */
static void keep_in_memory(void)
{
	volatile char stack[32 * 1024];

	for (size_t i = 0; i < sizeof(stack); i += 1024)
		stack[i] = 0;
	mlock(image_start, edata - image_start);
	touch(1);
}

int main(int argc, char **argv)
{
	if (argc < 2 || (strcmp(argv[1], "lib") && sscanf(argv[1], "%d,%d", &ctl_fd, &ack_fd) != 2))
		return 2;
	keep_in_memory();
	if (ctl_fd >= 0)
		say("ping", "-");
	return !!run(argv + 2);
}
