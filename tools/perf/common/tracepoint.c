// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include "common/tracepoint.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/evsel_config.h"
#include "util/parse-events.h"

int evsel__sample_every_hit(struct evsel *evsel)
{
	struct evsel_config_term *term = malloc(sizeof(*term));

	if (!term)
		return -ENOMEM;
	*term = (struct evsel_config_term){ .type = EVSEL__CONFIG_TERM_PERIOD, .val.period = 1 };
	list_add_tail(&term->list, &evsel->config_terms);
	return 0;
}

struct evsel *evlist__add_every_hit(struct evlist *evlist, const char *name)
{
	if (parse_event(evlist, name) || evsel__sample_every_hit(evlist__last(evlist)))
		return NULL;
	return evlist__last(evlist);
}
