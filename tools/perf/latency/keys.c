// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include "latency/keys.h"
#include "util/evlist.h"
#include "util/sort.h"

#define KEY_BREAKS "{}, +"

/* perf accepts any prefix of a key's name. One of fewer than @least letters means another key. */
static const struct {
	const char	*name;
	size_t		least;
} spellings[] = {
	[KEY__LATENCY]		= { "latency_children", 2 },
	[KEY__LATENCY_ACC]	= { "latency_children", 8 },
	[KEY__OVERHEAD]		= { "overhead", 1 },
	[KEY__OVERHEAD_ACC]	= { "overhead_children", 10 },
	[KEY__PARALLELISM]	= { "parallelism", 4 },
};

bool keys__start_with(const char *keys, enum sort_key key)
{
	size_t len = strcspn(keys, KEY_BREAKS);

	return len >= spellings[key].least && !strncasecmp(keys, spellings[key].name, len);
}

static const char *first_key(const char *keys)
{
	return keys ? keys + strspn(keys, KEY_BREAKS) : "";
}

bool keys__have(const char *keys, enum sort_key key)
{
	for (const char *at = first_key(keys); *at; at = first_key(at + strcspn(at, KEY_BREAKS))) {
		if (keys__start_with(at, key))
			return true;
	}
	return false;
}

/* The default sort keys, or NULL if perf will not use them, as when all events are tracepoints. */
static const char *default_keys(struct evlist *evlist)
{
	struct evsel *evsel;

	if (sort__mode != SORT_MODE__NORMAL || is_strict_order(sort_order ?: field_order))
		return NULL;
	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.type != PERF_TYPE_TRACEPOINT)
			return default_sort_order;
	}
	return evlist__empty(evlist) ? default_sort_order : NULL;
}

static bool is_in_use(struct evlist *evlist, enum sort_key key)
{
	return keys__have(sort_order, key) || keys__have(field_order, key) ||
	       keys__have(default_keys(evlist), key);
}

bool keys__have_latency(struct evlist *evlist)
{
	return is_in_use(evlist, KEY__LATENCY);
}

bool keys__have_parallelism(struct evlist *evlist)
{
	return is_in_use(evlist, KEY__PARALLELISM);
}

bool keys__rank_by_latency(struct evlist *evlist, bool by_default)
{
	const char *fields = is_strict_order(field_order) ? field_order : NULL;
	const char *first = first_key(sort_order ?: fields);

	if (keys__start_with(first, KEY__OVERHEAD) || keys__start_with(first, KEY__OVERHEAD_ACC))
		return false;
	/* The command line goes before the configuration. */
	return keys__start_with(first, KEY__LATENCY) || by_default ||
	       keys__start_with(first_key(default_keys(evlist)), KEY__LATENCY);
}
