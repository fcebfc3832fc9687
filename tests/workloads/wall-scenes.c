// SPDX-License-Identifier: GPL-2.0
/*
 * Scenes for perf wall, each of which lasts about MS. They are built without frame pointers.
 *
 *   shares MS   takes turns at two short waits and two short pieces of work; prints the ms of each
 *   pool MS     eight threads take turns to wake the main one, which waits two thirds of its time
 *   crowd MS    a hundred workers wait for work that never comes, and one more is slow
 *   lock MS     two threads wait for a mutex, which a third holds while it sleeps
 *   chain MS    the client asks the proxy, which asks the backend; that works 1 ms and sleeps 3
 *   tcp MS      the same client asks a server over loopback
 *   pingpong MS two threads wake each other as fast as they can; prints how often
 *   naps MS     sleeps 1 ms and works 0.1 ms
 *   deep MS DEPTH   sleeps that many calls down, in frames of 256 bytes
 *   requests MS starts a thread for each wait of 0.4 ms
 *   readers MS NR   so many threads wait for a lock, whose holder sleeps in two functions
 *   threads MS NR   so many threads each sleep 200 ms at a time
 */
#include <netinet/in.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static double end;
static long number;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t never, turns[8], answered;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void work(double ms)
{
	for (double until = now() + ms; now() < until;) {
		for (int i = 0; i < 1000; i++)
			__asm__("");
	}
}

static void start(void *(*function)(void *), const void *arg)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 16);
	if (pthread_create(&thread, &small, function, (void *)arg))
		exit(1);
}

static void wait_briefly(void)
{
	usleep(50);
}

static void wait_longer(void)
{
	usleep(400);
}

static void work_briefly(void)
{
	work(0.1);
}

static void work_longer(void)
{
	work(0.3);
}

static void shares(void)
{
	void (*const parts[])(void) = { wait_briefly, work_longer, wait_longer, work_briefly };
	double spent[4] = {}, time = now();

	for (int i = 0; time < end; i = (i + 1) % 4) {
		parts[i]();
		spent[i] -= time;
		time = now();
		spent[i] += time;
	}
	printf("wait_briefly %f\nwork_longer %f\nwait_longer %f\nwork_briefly %f\n", spent[0],
	       spent[1], spent[2], spent[3]);
}

static void *answer_turns(void *turn)
{
	prctl(PR_SET_NAME, "worker");
	while (!sem_wait(turn)) {
		usleep(2000);
		sem_post(&answered);
	}
	return NULL;
}

static void await_pool(int turn)
{
	sem_post(&turns[turn]);
	sem_wait(&answered);
}

static void pool(void)
{
	for (int i = 0; i < 8; i++)
		start(answer_turns, &turns[i]);
	for (int i = 0; now() < end; i++) {
		work(1);
		await_pool(i % 8);
	}
}

static void slow_job(void)
{
	usleep(20000);
}

static void *await_job(void *is_slow)
{
	prctl(PR_SET_NAME, "worker");
	while (is_slow)
		slow_job();
	sem_wait(&never);
	return NULL;
}

static void crowd(void)
{
	for (int i = 0; i < 100; i++)
		start(await_job, NULL);
	start(await_job, "slow");
	usleep((useconds_t)((end - now()) * 1000));
}

static void hold_the_mutex(void)
{
	pthread_mutex_lock(&mutex);
	usleep(20000);
	pthread_mutex_unlock(&mutex);
}

static void *want_the_mutex(void *arg)
{
	prctl(PR_SET_NAME, "waiter");
	for (;;) {
		pthread_mutex_lock(&mutex);
		pthread_mutex_unlock(&mutex);
		usleep(500);
	}
	return arg;
}

static void lock(void)
{
	start(want_the_mutex, NULL);
	start(want_the_mutex, NULL);
	while (now() < end) {
		hold_the_mutex();
		usleep(1000);
	}
}

/* A server's descriptor, and that of its own server or -1. */
struct hop {
	const char	*name;
	int		from, to;
};

static void ask(int fd)
{
	char byte = 0;

	if (write(fd, &byte, 1) != 1 || read(fd, &byte, 1) != 1)
		exit(1);
}

static void sync_to_disk(void)
{
	usleep(3000);
}

static void *serve(void *arg)
{
	const struct hop *hop = arg;
	char byte;

	prctl(PR_SET_NAME, hop->name);
	while (read(hop->from, &byte, 1) == 1) {
		if (hop->to >= 0) {
			ask(hop->to);
		} else if (!number) {
			work(1);
			sync_to_disk();
		}
		if (write(hop->from, &byte, 1) != 1)
			break;
	}
	return NULL;
}

/* Starts a server, and returns the descriptor to ask it with. */
static int serve_pair(struct hop *hop, const char *name, int to)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair))
		exit(1);
	*hop = (struct hop){ name, pair[0], to };
	start(serve, hop);
	return pair[1];
}

static long client(int fd)
{
	long nr = 0;

	prctl(PR_SET_NAME, "client");
	for (; now() < end; nr++)
		ask(fd);
	return nr;
}

static void chain(void)
{
	static struct hop hops[2];

	client(serve_pair(&hops[0], "proxy", serve_pair(&hops[1], "backend", -1)));
}

static void pingpong(void)
{
	static struct hop hop;

	number = 1;
	printf("%ld\n", client(serve_pair(&hop, "server", -1)));
}

static void tcp(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int listener = socket(AF_INET, SOCK_STREAM, 0), fd = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);
	static struct hop hop = { "server", .to = -1 };

	if (bind(listener, (void *)&address, size) || listen(listener, 1) ||
	    getsockname(listener, (void *)&address, &size) || connect(fd, (void *)&address, size))
		exit(1);
	hop.from = accept(listener, NULL, NULL);
	start(serve, &hop);
	client(fd);
}

static void naps(void)
{
	while (now() < end) {
		usleep(1000);
		work(0.1);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void deep(void)
{
	volatile char frame[232] = {};

	if (number-- > 0)
		deep();
	else
		usleep((useconds_t)((end - now()) * 1000) + frame[0]);
}

static void *doze(void *arg)
{
	for (;;)
		usleep(200000);
	return arg;
}

static void threads(void)
{
	for (long i = 0; i < number; i++)
		start(doze, NULL);
	while (now() < end)
		usleep(10000);
}

static void *request(void *arg)
{
	prctl(PR_SET_NAME, "request");
	wait_longer();
	return arg;
}

static void requests(void)
{
	for (pthread_t thread; now() < end && !pthread_create(&thread, NULL, request, NULL);)
		pthread_join(thread, NULL);
}

static void *read_once(void *lock)
{
	prctl(PR_SET_NAME, "reader");
	pthread_rwlock_rdlock(lock);
	sem_post(&answered);
	return NULL;
}

static void first_half(void)
{
	usleep(25000);
}

static void second_half(void)
{
	usleep(25000);
}

static void readers(void)
{
	static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

	pthread_rwlock_wrlock(&lock);
	for (long i = 0; i < number; i++)
		start(read_once, &lock);
	for (int i = 0; i < 10 || now() < end; i++) {
		first_half();
		second_half();
	}
	pthread_rwlock_unlock(&lock);
	while (number--)
		sem_wait(&answered);
}

#define SCENE(name) { #name, name }

int main(int argc, char **argv)
{
	static const struct {
		const char	*name;
		void		(*play)(void);
	} scenes[] = {
		SCENE(shares), SCENE(pool), SCENE(crowd), SCENE(lock), SCENE(chain), SCENE(tcp),
		SCENE(pingpong), SCENE(naps), SCENE(deep), SCENE(threads),
		SCENE(requests), SCENE(readers),
	};

	for (size_t i = 0; argc > 2 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (strcmp(argv[1], scenes[i].name) != 0)
			continue;
		end = now() + strtod(argv[2], NULL);
		number = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
		scenes[i].play();
		return 0;
	}
	return 2;
}
