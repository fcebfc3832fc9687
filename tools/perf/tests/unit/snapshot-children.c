// SPDX-License-Identifier: GPL-2.0
/* The recorder's children, as real processes. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include "snapshot/children.h"
#include "tests/unit/unit.h"

struct outcome {
	/* Each line that fits, after the number of its stream. */
	char			lines[256];
	size_t			nr_bytes;
	struct child_end	end;
};

static void on_line(void *ctx, int fd, char *text)
{
	struct outcome *outcome = ctx;
	size_t len = strlen(outcome->lines);

	snprintf(outcome->lines + len, sizeof(outcome->lines) - len, "%d:%s;", fd, text);
	outcome->nr_bytes += strlen(text);
}

static void on_ended(void *ctx, const struct child_end *end)
{
	((struct outcome *)ctx)->end = *end;
}

static struct outcome run(const char *program, const char *script, u64 time_limit)
{
	struct outcome outcome = {};
	struct child_spec spec = {
		.argv = (const char *[]){ program, "-c", script, NULL },
		.env = (const char *[]){ "HOME=$new", NULL },
		.time_limit = time_limit, .ctx = &outcome, .line = on_line, .ended = on_ended,
	};
	struct children children;
	struct loop loop;

	CHECK(!loop__init(&loop) && !children__init(&children, &loop));
	CHECK(!children__start(&children, &spec));
	while (children.nr_unreaped) {
		loop__wait(&loop, 10 * NSEC_PER_MSEC);
		children__advance(&children);
	}
	CHECK(!children.nr_running && waitpid(-1, NULL, WNOHANG) < 0);
	close(children.wake.fd);
	loop__exit(&loop);
	return outcome;
}

UNIT_TEST(children_pass_on_lines_and_status)
{
	struct outcome got = run("sh", "printf 'a\\n\\n%s' \"$HOME\"; exit 3", 0);

	CHECK_STR(got.lines, "1:a;1:;1:$new;");
	CHECK(got.end.status == W_EXITCODE(3, 0) && !got.end.err && !got.end.timed_out);
	CHECK_STR(run("sh", "cat; echo oops >&2", 0).lines, "2:oops;");
	CHECK_EQ(run("sh", "printf %300000s x", 0).nr_bytes, 300000);
	CHECK_EQ(run("/no/such/program", "", 0).end.err, -ENOENT);
}

UNIT_TEST(children_inherit_nothing)
{
	int fd = open("/dev/null", O_RDONLY);
	sighandler_t old = signal(SIGPIPE, SIG_IGN);

	CHECK_STR(run("sh", "ls /proc/$$/fd; :", 0).lines, "1:0;1:1;1:2;");
	CHECK_EQ(run("sh", "kill -PIPE $$", 0).end.status, SIGPIPE);
	signal(SIGPIPE, old);
	close(fd);
}

UNIT_TEST(children_are_killed_when_overdue)
{
	struct outcome got = run("sh", "trap '' TERM; sleep 100", 100 * NSEC_PER_MSEC);

	CHECK(got.end.timed_out && WIFSIGNALED(got.end.status));
}
