// SPDX-License-Identifier: GPL-2.0
/*
 * usage: explain-scenes SCENE NAME MS
 *
 * Incidents, and work that is none, in a process with that name. Each ends after MS.
 *
 *   hog       burns CPU in compress_logs()
 *   swarm     the same, in processes that live for two milliseconds each
 *   periodic  works for 60 ms of every 200
 *   service   serves requests. After SIGUSR1, most of each is in rescan_table(). After SIGUSR2,
 *             it waits half a second for its thread "flusher".
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t request;

static long ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#define DEFINE_WORK(name)					\
	static void name(long duration)				\
	{							\
		for (long end = ms() + duration; ms() < end;) {	\
			for (int i = 0; i < 20000; i++)		\
				__asm__("");			\
		}						\
	}

DEFINE_WORK(compress_logs)
DEFINE_WORK(collect_metrics)
DEFINE_WORK(serve_request)
DEFINE_WORK(rescan_table)

static void hog(void)
{
	compress_logs(1);
}

static void swarm(void)
{
	if (!fork()) {
		compress_logs(2);
		_exit(0);
	}
	wait(NULL);
}

static void periodic(void)
{
	collect_metrics(60);
	usleep(140000);
}

static void *flush(void *unused)
{
	prctl(PR_SET_NAME, "flusher");
	usleep(500000);
	return unused;
}

static void service(void)
{
	pthread_t flusher;

	serve_request(1);
	if (request == SIGUSR1)
		rescan_table(3);
	if (request == SIGUSR2 && !pthread_create(&flusher, NULL, flush, NULL))
		request = pthread_join(flusher, NULL);
}

static void on_signal(int number)
{
	request = number;
}

int main(int argc, char **argv)
{
	static const struct {
		const char	*name;
		void		(*step)(void);
	} scenes[] = {
		{ "hog", hog }, { "swarm", swarm }, { "periodic", periodic },
		{ "service", service },
	};

	signal(SIGUSR1, on_signal);
	signal(SIGUSR2, on_signal);
	for (size_t i = 0; argc == 4 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (strcmp(argv[1], scenes[i].name) != 0)
			continue;
		prctl(PR_SET_NAME, argv[2]);
		for (long end = ms() + strtol(argv[3], NULL, 10); ms() < end;)
			scenes[i].step();
		return 0;
	}
	return 2;
}
