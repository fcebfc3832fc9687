// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <string.h>
#include <unistd.h>
#include "snapshot/prometheus.h"

/* With this bound, a line with two labels still fits in an answer. */
#define MAX_LABEL_VALUE 2560

static void add_label(struct strbuf *labels, const char *name, const char *text)
{
	strbuf_addf(labels, ",%s=\"", name);
	for (size_t end = labels->len + MAX_LABEL_VALUE; *text && labels->len < end; text++) {
		if (*text == '"' || *text == '\\')
			strbuf_addch(labels, '\\');
		strbuf_addch(labels, *text);
	}
	strbuf_addch(labels, '"');
}

/* The help must be the same from every recorder, or a collector refuses to merge their files. */
static void put_metric(const struct prometheus *to, const char *key, struct metric_kind kind,
		       const char *text, const char *number)
{
	struct strbuf labels = STRBUF_INIT;
	char name[128];

	/* These two are the labels. */
	if (!strcmp(key, "pid") || !strcmp(key, "output"))
		return;
	scnprintf(name, sizeof(name), "perf_snapshot_%s%s%s", key,
		  strstr(key, kind.unit) ? "" : kind.unit, kind.is_counter ? "_total" : "");
	strbuf_addf(&labels, "pid=\"%d\"", getpid());
	add_label(&labels, "output", to->output);
	if (text)
		add_label(&labels, "value", text);

	ipc_client__say(to->client, ANSWER__OUTPUT,
			"# HELP %s The field '%s' under FIELDS OF STATUS in perf-snapshot(1).",
			name, key);
	ipc_client__say(to->client, ANSWER__OUTPUT, "# TYPE %s %s", name,
			kind.is_counter ? "counter" : "gauge");
	ipc_client__say(to->client, ANSWER__OUTPUT, "%s{%s} %s", name, labels.buf, number);
	strbuf_release(&labels);
}

void prometheus__number(const struct prometheus *to, const char *key, struct metric_kind kind,
			const char *number)
{
	put_metric(to, key, kind, NULL, number);
}

void prometheus__text(const struct prometheus *to, const char *key, const char *text)
{
	put_metric(to, key, (struct metric_kind){ .unit = "_info" }, text, *text ? "1" : "0");
}
