// SPDX-License-Identifier: GPL-2.0
/* The script that the command of --snapshot-exec becomes. */
#include <linux/kernel.h>
#include <stdlib.h>
#include "snapshot/exec-script.h"
#include "tests/unit/unit.h"

UNIT_TEST(exec_commands_as_typed)
{
	static const struct {
		const char	*command, *script;
		size_t		program_length;
	} cases[] = {
		{ "/bin/up",			"/bin/up \"$1\"",		7 },
		{ " up -v ;\r\n",		"up -v \"$1\"",			2 },
		{ "up \\;",			"up \\; \"$1\"",		2 },
		{ "cp \"$1\" /mnt",		"cp \"$1\" /mnt",		2 },
		{ "cp \"it's ${1}\" /mnt",	"cp \"it's ${1}\" /mnt",	2 },
		{ "A=1 up \"$@\" -v",		"A=1 up \"$@\" -v",		0 },
		{ "sh -c 'up $1' sh",		"sh -c 'up $1' sh \"$1\"",	2 },
		{ "~/up \\$1 $",		"~/up \\$1 $ \"$1\"",		0 },
		{ "f () { :; }; f",		"f () { :; }; f \"$1\"",	0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *script = exec_script__new(cases[i].command);

		CHECK_STR(script, cases[i].script);
		CHECK_EQ(exec_script__program_length(script), cases[i].program_length);
		free(script);
	}
}
