// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include "common/text.h"
#include "snapshot/exec-script.h"

/* Within single quotes, as in sh -c 'cp $1 /tmp' sh, $1 is another program's business. */
static bool uses_argument(const char *at)
{
	char quote = 0;

	for (; *at; at++) {
		if (quote ? *at == quote : *at == '\'' || *at == '"') {
			quote = quote ? 0 : *at;
		} else if (quote != '\'' && *at == '\\' && at[1]) {
			at++;
		} else if (quote != '\'' && *at == '$') {
			char name = at[1 + (at[1] == '{')];

			if (name && strchr("1@*", name))
				return true;
		}
	}
	return false;
}

char *exec_script__new(const char *command)
{
	const char *start = command + strspn(command, BLANKS);
	int len = (int)strlen(start);
	char *script;

	/* After a last ';', the path would be run as a command of its own. */
	while (len && strchr(BLANKS ";", start[len - 1]) && (len < 2 || start[len - 2] != '\\'))
		len--;
	return asprintf(&script, "%.*s%s", len, start, uses_argument(start) ? "" : " \"$1\"") < 0 ?
	       NULL : script;
}

size_t exec_script__program_length(const char *script)
{
	size_t len = strcspn(script, BLANKS "\"'\\$`~=*?[(){}<>|&;#!");

	return strchr(BLANKS, script[len]) && script[len + strspn(script + len, BLANKS)] != '(' ?
	       len : 0;
}
