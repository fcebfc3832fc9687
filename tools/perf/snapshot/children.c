// SPDX-License-Identifier: GPL-2.0
/*
 * Each child has a thread, which starts it with vfork() and then waits for it. fork() would copy
 * the page tables of the whole history, and vfork() holds its caller until the exec is over.
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/kernel.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include "common/spawn.h"
#include "snapshot/children.h"
#include "snapshot/dump/priority.h"

#define EXIT_CANNOT_RUN	127
/* Bounds the children that are stuck in the kernel, beyond the reach of SIGKILL. */
#define MAX_UNREAPED	64
/* Enough to empty a pipe. What a child has left in the background may write for ever. */
#define LAST_READS	256

/* A child's stdout or stderr. */
struct stream {
	struct watch	watch;
	struct child	*child;
	/* The child's end of the pipe, and the number that it has there. */
	int		write_fd, number;
	size_t		len;
	char		text[PATH_MAX + 1];
};

struct child {
	struct list_head	node;
	struct children		*children;
	struct child_spec	spec;
	char			**argv, **env;
	struct stream		streams[2];
	int			wake_fd;
	pid_t			parent;

	/* The child sets these two itself, so that it can be killed while its exec hangs. */
	pid_t			pid;
	int			err;
	/* Set by the thread as it lets go of this struct. The child is then a zombie. */
	bool			has_ended;

	/* When its time runs out, or else when the next step of killing it is due. */
	u64			deadline;
	enum { CHILD__RUNNING, CHILD__TERMINATED, CHILD__KILLED, CHILD__GIVEN_UP } state;
};

static size_t count_strings(const char *const *strings)
{
	size_t nr = 0;

	while (strings && strings[nr])
		nr++;
	return nr;
}

static void free_strings(char **strings)
{
	for (char **string = strings; string && *string; string++)
		free(*string);
	free(strings);
}

static bool is_overridden(const char *variable, const char *const *env)
{
	size_t len = strcspn(variable, "=") + 1;

	while (env && *env && strncmp(*env, variable, len) != 0)
		env++;
	return env && *env;
}

static bool append(char **strings, size_t *nr, const char *string)
{
	strings[*nr] = strdup(string);
	return strings[(*nr)++];
}

/* Copies @strings, and then the variables of @inherited that they do not set. */
static char **copy_strings(const char *const *strings, const char *const *inherited)
{
	char **copy = calloc(count_strings(strings) + count_strings(inherited) + 1, sizeof(*copy));
	bool ok = copy;
	size_t nr = 0;

	for (const char *const *own = strings; ok && own && *own; own++)
		ok = append(copy, &nr, *own);
	for (; ok && inherited && *inherited; inherited++) {
		if (!is_overridden(*inherited, strings))
			ok = append(copy, &nr, *inherited);
	}
	if (!ok)
		free_strings(copy);
	return ok ? copy : NULL;
}

/* O_CLOEXEC would not do: perf leaves it off in places, and it acts only once the exec is over. */
static void close_other_descriptors(void)
{
	struct rlimit files = {};

	getrlimit(RLIMIT_NOFILE, &files);
#ifdef SYS_close_range
	if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0))
#endif
		for (rlim_t fd = STDERR_FILENO + 1; fd < files.rlim_cur; fd++)
			close((int)fd);
	/* The recorder has raised its limit, which programs that use select() cannot bear. */
	files.rlim_cur = min_t(rlim_t, files.rlim_cur, FD_SETSIZE);
	setrlimit(RLIMIT_NOFILE, &files);
}

/* It shares the recorder's memory, so it may only make system calls. All signals are blocked. */
static void __noreturn become_program(struct child *child)
{
	sigset_t none;

	setsid();
	__atomic_store_n(&child->pid, getpid(), __ATOMIC_RELEASE);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != child->parent)
		_exit(EXIT_CANNOT_RUN);

	for (size_t i = 0; i < ARRAY_SIZE(child->streams); i++)
		dup2(child->streams[i].write_fd, child->streams[i].number);
	close_other_descriptors();
	close(STDIN_FILENO);
	open("/dev/null", O_RDONLY);

	sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){});
	if (getpriority(PRIO_PROCESS, 0) < 0)
		setpriority(PRIO_PROCESS, 0, 0);
	for (int sig = 1; sig < NSIG; sig++)
		signal(sig, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);

	execvpe(child->argv[0], child->argv, child->env);
	child->err = -errno;
	_exit(EXIT_CANNOT_RUN);
}

static noinline pid_t launch(struct child *child)
{
	/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
	pid_t pid = vfork();

	if (!pid)
		become_program(child);
	/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
	return pid < 0 ? -errno : pid;
}

/* It must outlive the child, since PR_SET_PDEATHSIG goes by the parent's thread. */
static void *child_thread(void *arg)
{
	struct child *child = arg;
	int wake_fd = child->wake_fd;
	siginfo_t info;
	pid_t pid;

	prctl(PR_SET_NAME, "perf-child");
	pid = launch(child);
	for (size_t i = 0; i < ARRAY_SIZE(child->streams); i++)
		close(child->streams[i].write_fd);
	/* The main thread reaps, so that a pid which it signals cannot have been reused. */
	while (pid > 0 && waitid(P_PID, pid, &info, WEXITED | WNOWAIT) && errno == EINTR)
		;
	if (pid < 0)
		child->err = pid;
	__atomic_store_n(&child->has_ended, true, __ATOMIC_RELEASE);
	eventfd_write(wake_fd, 1);
	return NULL;
}

static void stream__pass_on(struct stream *stream, size_t start, size_t end)
{
	const struct child_spec *spec = &stream->child->spec;

	stream->text[end] = '\0';
	spec->line(spec->ctx, stream->number, stream->text + start);
}

static void stream__close(struct stream *stream)
{
	if (stream->watch.fd < 0)
		return;
	if (stream->len)
		stream__pass_on(stream, 0, stream->len);
	loop__remove(stream->child->children->loop, &stream->watch);
	close(stream->watch.fd);
	stream->watch.fd = -1;
}

/* Reads once, so that a flood cannot hold the main loop. Returns whether there may be more. */
static bool stream__read(struct stream *stream)
{
	ssize_t size = read(stream->watch.fd, stream->text + stream->len, PATH_MAX - stream->len);
	size_t start = 0;
	const char *end;

	if (!size)
		stream__close(stream);
	if (size <= 0)
		return false;
	stream->len += size;
	while ((end = memchr(stream->text + start, '\n', stream->len - start))) {
		stream__pass_on(stream, start, end - stream->text);
		start = end + 1 - stream->text;
	}
	if (!start && stream->len == PATH_MAX) {
		stream__pass_on(stream, 0, PATH_MAX);
		start = PATH_MAX;
	}
	stream->len -= start;
	memmove(stream->text, stream->text + start, stream->len);
	return true;
}

static void on_output(struct watch *watch, u32 events __maybe_unused)
{
	stream__read(container_of(watch, struct stream, watch));
}

static int stream__open(struct stream *stream)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	stream->watch = (struct watch){ .fd = ends[0], .ready = on_output };
	stream->write_fd = ends[1];
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	return loop__add(stream->child->children->loop, &stream->watch, EPOLLIN);
}

static void child__delete(struct child *child)
{
	free_strings(child->argv);
	free_strings(child->env);
	free(child);
}

static int child__start(struct child *child)
{
	int err = child->argv && child->env ? 0 : -ENOMEM;
	pthread_t thread;

	for (int i = 0; i < (int)ARRAY_SIZE(child->streams); i++) {
		child->streams[i] = (struct stream){
			.watch.fd = -1, .child = child, .write_fd = -1, .number = STDOUT_FILENO + i,
		};
		err = err ?: stream__open(&child->streams[i]);
	}
	err = err ?: spawn_thread(&thread, child_thread, child);
	if (!err)
		return -pthread_detach(thread);

	for (size_t i = 0; i < ARRAY_SIZE(child->streams); i++) {
		stream__close(&child->streams[i]);
		if (child->streams[i].write_fd >= 0)
			close(child->streams[i].write_fd);
	}
	return err;
}

int children__start(struct children *children, const struct child_spec *spec)
{
	u64 now = clock__ns(CLOCK_MONOTONIC);
	struct child *child;
	int err;

	if (children->nr_unreaped >= MAX_UNREAPED)
		return -EAGAIN;
	child = malloc(sizeof(*child));
	if (!child)
		return -ENOMEM;
	*child = (struct child){
		.children = children, .spec = *spec, .wake_fd = children->wake.fd,
		.parent = getpid(), .argv = copy_strings(spec->argv, NULL),
		.env = copy_strings(spec->env, (const char *const *)environ),
		.deadline = spec->time_limit ? now + spec->time_limit : NEVER,
	};
	err = child__start(child);
	if (err) {
		child__delete(child);
		return err;
	}
	list_add_tail(&child->node, &children->all);
	children->nr_running++;
	children->nr_unreaped++;
	return 0;
}

static void child__signal(const struct child *child, int sig)
{
	pid_t pid = __atomic_load_n(&child->pid, __ATOMIC_ACQUIRE);

	if (pid)
		kill(-pid, sig);
}

void children__hurry(struct children *children, const void *ctx)
{
	struct child *child;

	list_for_each_entry(child, &children->all, node) {
		pid_t pid = __atomic_load_n(&child->pid, __ATOMIC_ACQUIRE);

		if (pid && child->spec.ctx == ctx)
			priority__restore(pid);
	}
}

static void child__report(struct child *child, int status, int err)
{
	struct child_end end = { status, err, .timed_out = child->state != CHILD__RUNNING };

	for (size_t i = 0; i < ARRAY_SIZE(child->streams); i++) {
		struct stream *stream = &child->streams[i];
		int reads = LAST_READS;

		while (reads-- && stream->watch.fd >= 0 && stream__read(stream))
			;
		stream__close(stream);
	}
	child->children->nr_running--;
	child->spec.ended(child->spec.ctx, &end);
}

static void child__reap(struct child *child)
{
	int status = W_EXITCODE(EXIT_CANNOT_RUN, 0);

	/* A shell may die of SIGTERM while what it has started does not. */
	if (child->state != CHILD__RUNNING)
		child__signal(child, SIGKILL);
	if (child->pid)
		waitpid(child->pid, &status, WNOHANG);
	child->children->nr_unreaped--;
	if (child->state != CHILD__GIVEN_UP)
		child__report(child, status, child->err);
	list_del(&child->node);
	child__delete(child);
}

static void child__kill_if_due(struct child *child, u64 now)
{
	bool is_running = child->state == CHILD__RUNNING;

	if (now < child->deadline && !(is_running && now >= child->children->deadline))
		return;
	child__signal(child, is_running ? SIGTERM : SIGKILL);
	child->deadline = now + CHILD_KILL_DELAY;
	if (child->state != CHILD__GIVEN_UP && ++child->state == CHILD__GIVEN_UP)
		child__report(child, W_EXITCODE(0, SIGKILL), 0);
}

void children__stop(struct children *children, const void *ctx)
{
	struct child *child;

	list_for_each_entry(child, &children->all, node) {
		if (child->spec.ctx == ctx && child->state == CHILD__RUNNING)
			child->deadline = 0;
	}
}

/* Children are freed here and not in a handler, which may free no other watch than its own. */
void children__advance(struct children *children)
{
	struct child *child, *next;

	list_for_each_entry_safe(child, next, &children->all, node) {
		if (__atomic_load_n(&child->has_ended, __ATOMIC_ACQUIRE))
			child__reap(child);
		else
			child__kill_if_due(child, clock__ns(CLOCK_MONOTONIC));
	}
}

static void on_wake(struct watch *watch, u32 events __maybe_unused)
{
	eventfd_t count;

	eventfd_read(watch->fd, &count);
}

int children__init(struct children *children, struct loop *loop)
{
	*children = (struct children){
		.loop = loop, .deadline = NEVER,
		.wake = { .fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), .ready = on_wake },
	};
	INIT_LIST_HEAD(&children->all);
	return children->wake.fd < 0 ? -errno : loop__add(loop, &children->wake, EPOLLIN);
}
