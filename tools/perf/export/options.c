// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include "common/text.h"
#include "export/options.h"
#include "export/output.h"
#include "util/debug.h"
#include "util/strbuf.h"

/* Blanks around a name are not part of it. */
int export__parse_comms(const struct option *option __maybe_unused, const char *text, int unset)
{
	static struct strbuf list;
	char *names = unset ? NULL : strdup(text), *rest = names;
	int err = !names;

	list.len = 0;
	while (rest && !err)
		err = strbuf_addf(&list, "%s%s", list.len ? "," : "", strim(strsep(&rest, ",")));
	symbol_conf.comm_list_str = err ? NULL : list.buf;
	free(names);
	return err && !unset ? -1 : 0;
}

int export__parse_format(const struct option *option, const char *text, int unset)
{
	static const char *const names[] = { "folded", "pprof", "trace-json" };
	int format = unset ? EXPORT__FOLDED : text__choice(text, names, ARRAY_SIZE(names));

	if (format < 0) {
		pr_err("--format takes folded, pprof or trace-json\n");
		return -1;
	}
	*(enum export_format *)option->value = format;
	return 0;
}
