// SPDX-License-Identifier: GPL-2.0
/* Requests on the recorder's socket, and the values of its options. */
#include <linux/kernel.h>
#include "snapshot/ipc/protocol.h"
#include "snapshot/ipc/request.h"
#include "snapshot/trigger/values.h"
#include "tests/unit/unit.h"

static struct request request;

#define PARSE(text) request__parse(text, sizeof(text) - 1, &request)

UNIT_TEST(requests_as_sent)
{
	CHECK(!PARSE("") && !PARSE("take slow"));
	CHECK(PARSE(" Take  'slow frame' \r\nlist\n") && !*request.error.s);
	CHECK_EQ(request.verb, REQUEST__TAKE);
	CHECK_STR(request.label, "slow frame");
	CHECK(PARSE("notify a\033b\n") && !*request.error.s);
	CHECK_STR(request.label, "a?b");
	CHECK(PARSE("status -j\r\n") && request.verb == REQUEST__STATUS && request.json);
	CHECK(PARSE("list\n") && request.verb == REQUEST__LIST && !request.json);
	CHECK(PARSE("drop 3, 10 7\n") && request.list.nr == 3 && request.list.ids[1] == 10);
	CHECK(PARSE("dump\n") && !request.list.nr && !*request.error.s);
}

UNIT_TEST(bad_requests_name_the_cause)
{
	static char big[REQUEST_MAX + 1] = "dump";

	CHECK(PARSE("takeover\n") && strstr(request.error.s, "does not know"));
	CHECK(PARSE("dump\0 7\n") && strstr(request.error.s, "does not know"));
	CHECK(PARSE("take a\033b\n") && strstr(request.error.s, "control characters"));
	CHECK(PARSE("drop 1 -2\033\n") && strstr(request.error.s, "'-2?'"));
	CHECK(PARSE("drop 18446744073709551617\n") && strstr(request.error.s, "no snapshot"));

	for (size_t i = strlen(big); i < REQUEST_MAX; i++)
		big[i] = " 1"[i % 2];
	big[REQUEST_MAX] = '\n';
	CHECK(!request__parse(big, REQUEST_MAX - 1, &request));
	CHECK(request__parse(big, sizeof(big), &request) && strstr(request.error.s, "32768 bytes"));
	big[REQUEST_MAX - 1] = '\n';
	CHECK(request__parse(big, sizeof(big), &request) && strstr(request.error.s, "4096 ids"));
}

/* NULL if it is refused. */
static const char *cgroup_of(const char *option)
{
	static char name[PATH_MAX];
	struct pressure_limit limit;

	return value__parse_pressure(option, &limit) ||
	       value__cgroup_name(&limit, "/sys/fs/cgroup/unified", name) ? NULL : name;
}

UNIT_TEST(cgroups_as_typed)
{
	static const char *const same[] = {
		"cpu:40@a.slice/b@c:d", "cpu:40%@/a.slice/b@c:d/", "'CPU: 40 @ ./a.slice//b@c:d'\r",
		"cpu:40@/sys/fs/cgroup/a.slice/b@c:d", "cpu:40@sys/fs/cgroup/unified/a.slice/b@c:d",
		"cpu:40@0::/a.slice/b@c:d", "cpu:40@\"a.slice/b@c:d\"",
	};

	for (size_t i = 0; i < ARRAY_SIZE(same); i++)
		CHECK_STR(cgroup_of(same[i]) ?: "refused", "a.slice/b@c:d");
	CHECK_STR(cgroup_of("io:1@/sys/fs/cgroup/"), "");
	CHECK_STR(cgroup_of("io:1@/sys/fs/cgroups/..a"), "sys/fs/cgroups/..a");
	CHECK(!cgroup_of("cpu:40@") && !cgroup_of("cpu:40@''") && !cgroup_of("cpu:40@a/../b"));
	CHECK(!cgroup_of("cpu@a:40") && !cgroup_of("@a"));
}

UNIT_TEST(trigger_values_as_typed)
{
	static const char *const bad[] = {
		"", "cpu", "cpu:", ":40", "disk:40", "cpu:0", "cpu:100.01", "cpu:-4", "cpu:4x",
		"cpu:0.001", "cpu:4294967336", "cpu:40,io:10", "cpu:40%%",
	};
	struct pressure_limit limit;
	u64 ns;

	CHECK(!value__parse_pressure("cpu:100", &limit) && limit.share == 10000);
	CHECK(!value__parse_pressure(" 'IO : 2.5 %'\r\n", &limit));
	CHECK(limit.resource == PRESSURE__IO && limit.share == 250);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		CHECK(value__parse_pressure(bad[i], &limit));

	CHECK(!value__parse_time("0", &ns) && !ns);
	CHECK(!value__parse_time("\"1.5 S\"", &ns) && ns == 1500000000);
	CHECK(value__parse_time("5", &ns) && value__parse_time("1441m", &ns));
}
