// SPDX-License-Identifier: GPL-2.0
/*
 * usage: batch-calls SCENE...
 *
 * A program that knows nothing of perf, to be probed. Its functions take a known number of page
 * faults, and leave in all the ways that a function can.
 */
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>
#include "batch-calls.h"

#define PAGE 4096L

/* As <sys/sdt.h> would make it, with a semaphore. */
#define USDT(name) do {									\
	if (name##_semaphore)								\
		asm volatile("990: nop\n"						\
			     ".pushsection .note.stapsdt, \"\", @note\n.balign 4\n"	\
			     ".4byte 8, 992f - 991f, 3\n.asciz \"stapsdt\"\n"		\
			     "991: .8byte 990b, usdt_base, " #name "_semaphore\n"	\
			     ".asciz \"shop\", \"" #name "\", \"\"\n"			\
			     "992: .balign 4\n.popsection" ::: "memory");		\
} while (0)

asm(".pushsection .stapsdt.base, \"a\"\nusdt_base: .byte 0\n.popsection");

__attribute__((section(".probes"))) volatile short job__start_semaphore, job__done_semaphore;

static __thread jmp_buf landing;
static ucontext_t contexts[2];

static char *fresh(long nr)
{
	char *pages = mmap(NULL, (nr + 1) * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, (nr + 1) * PAGE, MADV_NOHUGEPAGE);
	return pages;
}

PROBED void touch(long nr)
{
	volatile char *pages = fresh(nr);

	for (long i = 0; i < nr; i++)
		pages[i * PAGE] = 1;
}

static inline __attribute__((always_inline)) void only_inlined(void)
{
	touch(0);
}

/* Takes @nr faults, and then does @last, if there is one. */
PROBED void work(long nr, void (*last)(void))
{
	touch(nr);
	if (last)
		last();
	NO_TAIL_CALL;
}

/* The compiler makes both of these into jumps. */
PROBED void tail(char *pages, long nr)
{
	memset(pages, 1, nr * PAGE);
}

PROBED void near_tail(long nr)
{
	touch(nr);
}

static void descend(void)
{
	static int depth;

	if (++depth < 100)
		work(1, descend);
	depth--;
}

static void jump(void)
{
	longjmp(landing, 1);
}

static void jump_within(void)
{
	if (!setjmp(landing))
		work(1, jump);
	work(2, NULL);
}

static PROBED void deep_jump(void)
{
	volatile char room[256];

	room[0] = 0;
	work(room[0] + 3, jump);
	NO_TAIL_CALL;
}

/* It leaves the return address of an abandoned call untouched. */
PROBED void deeper_call(long nr)
{
	volatile char room[1024];

	room[0] = 0;
	work(room[0] + nr, NULL);
	NO_TAIL_CALL;
}

static void scene_longjmp(void)
{
	if (!setjmp(landing))
		deep_jump();
	deeper_call(5);
	work(4, jump_within);
}

static void scene_recursion(void)
{
	work(1, descend);
	work(7, NULL);
}

static void quit(void)
{
	pthread_exit(NULL);
}

static void *worker(void *nr)
{
	work((long)nr, nr == (void *)30 ? quit : NULL);
	return NULL;
}

/* While this thread is in a batch, another takes faults in a batch of its own. */
static void in_thread(long nr)
{
	pthread_t thread;

	pthread_create(&thread, NULL, worker, (void *)nr);
	pthread_join(thread, NULL);
}

static void start_thread(void)
{
	in_thread(200);
}

static void scene_threads(void)
{
	in_thread(30);
	work(10, start_thread);
}

static void scene_child(void)
{
	if (!fork()) {
		/* The first call copies the pages that it writes to. */
		work(0, NULL);
		work(40, NULL);
		_exit(0);
	}
	wait(NULL);
}

static void yield(void)
{
	swapcontext(&contexts[1], &contexts[0]);
}

static void coroutine(void)
{
	work(1, yield);
}

static void scene_coroutine(void)
{
	getcontext(&contexts[1]);
	contexts[1].uc_stack = (stack_t){ .ss_sp = fresh(16), .ss_size = 16 * PAGE };
	contexts[1].uc_link = &contexts[0];
	makecontext(&contexts[1], coroutine, 0);
	swapcontext(&contexts[0], &contexts[1]);
	work(6, NULL);
	swapcontext(&contexts[0], &contexts[1]);
}

static void scene_tails(void)
{
	tail(fresh(9), 9);
	near_tail(8);
	touch(50);
}

/* Until its input ends, it alternates two functions at one call. */
static void scene_pointer(void)
{
	void (*volatile functions[])(char *, long) = { tail, (void *)touch };

	while (getchar() != EOF) {
		for (volatile int i = 0; i < 2; i++)
			functions[i](i ? (char *)50 : fresh(9), 9);
	}
}

static void scene_usdt(void)
{
	for (int i = 1; i <= 3; i++) {
		USDT(job__start);
		touch(i);
		USDT(job__done);
		touch(20);
	}
}

static long long thread_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long nr_switches(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

static long long inner_ns;
static long inner_switches;

static void doze(void)
{
	inner_switches = -nr_switches();
	inner_ns = -thread_ns();
	for (int i = 0; i < 20; i++) {
		for (long long end = thread_ns() + 1000000; thread_ns() < end;)
			;
		usleep(5000);
	}
	inner_ns += thread_ns();
	inner_switches += nr_switches();
}

/* Prints the CPU time, and the context switches just inside the call and just outside. */
static void scene_doze(void)
{
	long outer = -nr_switches();

	work(0, doze);
	outer += nr_switches();
	printf("%lld %ld %ld\n", inner_ns, inner_switches, outer);
}

static void nap(void)
{
	usleep(20);
}

static void scene_naps(void)
{
	for (int i = 0; i < 3000; i++)
		work(0, nap);
}

static void scene_many(void)
{
	for (int i = 0; i < 20000; i++)
		near_tail(0);
}

/* For each byte of input it works, and says whether it is probed, and its semaphore. */
static void scene_requests(void)
{
	while (getchar() != EOF) {
		work(11, NULL);
		printf("%d %d\n", !!memchr((void *)work, 0xcc, 5), job__start_semaphore);
		fflush(stdout);
	}
}

static const struct {
	const char	*name;
	void		(*play)(void);
} scenes[] = {
	{ "child", scene_child }, { "coroutine", scene_coroutine }, { "doze", scene_doze },
	{ "exceptions", scene_exceptions }, { "longjmp", scene_longjmp }, { "many", scene_many },
	{ "pointer", scene_pointer }, { "recursion", scene_recursion },
	{ "naps", scene_naps }, { "requests", scene_requests },
	{ "tails", scene_tails }, { "threads", scene_threads }, { "usdt", scene_usdt },
};

/* So that no batch is the first to touch the program's code, its stack, or the probes' page. */
static PROBED void warm_up(void)
{
	volatile char stack[64 * PAGE];

	for (size_t i = 0; i < sizeof(stack); i += PAGE)
		stack[i] = 0;
	mlockall(MCL_CURRENT);
	only_inlined();
}

int main(int argc, char **argv)
{
	warm_up();
	for (int arg = 1; arg < argc; arg++) {
		for (size_t i = 0; i < sizeof(scenes) / sizeof(*scenes); i++) {
			if (!strcmp(argv[arg], scenes[i].name))
				scenes[i].play();
		}
	}
	return 0;
}
