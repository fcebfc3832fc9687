// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/bitops.h>
#include "compat/files/unused.h"
#include "util/debug.h"

static const struct {
	const char	*name;
	/* Whether reports lose nothing, so that no warning is due. */
	bool		is_quiet;
} records[NEWER_RECORD_LIMIT] = {
	[NEWER_RECORD_CALLCHAIN_DEFERRED]	= { "CALLCHAIN_DEFERRED", true },
	[NEWER_RECORD_BPF_METADATA]		= { "BPF_METADATA", true },
	[NEWER_RECORD_SCHEDSTAT_CPU]		= { "SCHEDSTAT_CPU", false },
	[NEWER_RECORD_SCHEDSTAT_DOMAIN]		= { "SCHEDSTAT_DOMAIN", false },
};

/* Every file of 7.3 has some of these, and no command of 6.12 needs them. */
static const char * const features[HEADER_FEAT_BITS] = {
	[NEWER_FEATURE_CPU_DOMAIN_INFO]	= "CPU_DOMAIN_INFO",
	[NEWER_FEATURE_E_MACHINE]	= "E_MACHINE",
	[NEWER_FEATURE_CLN_SIZE]	= "CLN_SIZE",
};

const char *newer_record__name(u32 type, char name[NEWER_NAME_SIZE])
{
	snprintf(name, NEWER_NAME_SIZE, "TYPE_%u", type);
	return records[type].name ?: name;
}

void newer_feature__fprintf(unsigned int feature, FILE *fp)
{
	fprintf(fp, "# feature %u (%s) is of a newer perf, and is passed over\n", feature,
		features[feature] ?: "unknown");
}

void unused_parts__warn(const struct unused_parts *unused, bool are_copied)
{
	char name[NEWER_NAME_SIZE];
	unsigned int feature;

	for (u32 type = 0; type < NEWER_RECORD_LIMIT && !are_copied; type++) {
		if (unused->nr_records[type] && !records[type].is_quiet)
			pr_warning("Passed over %" PRIu64 " %s record(s) of a newer perf.\n",
				   unused->nr_records[type], newer_record__name(type, name));
	}
	for_each_set_bit(feature, unused->features, HEADER_FEAT_BITS) {
		if (!features[feature])
			pr_warning("Passed over the header's feature %u, of a newer perf.\n",
				   feature);
	}
	if (unused->nr_attrs)
		pr_warning("Passed over settings of a newer perf in %u event(s).\n",
			   unused->nr_attrs);
}

void unused_parts__fprintf_header(const struct unused_parts *unused, FILE *fp)
{
	unsigned int feature;

	for_each_set_bit(feature, unused->features, HEADER_FEAT_BITS)
		newer_feature__fprintf(feature, fp);
	if (unused->nr_attrs)
		fprintf(fp, "# settings of a newer perf are passed over in %u event(s)\n",
			unused->nr_attrs);
}

size_t unused_parts__fprintf_stats(const struct unused_parts *unused, u32 total, FILE *fp)
{
	char name[NEWER_NAME_SIZE];
	size_t printed = 0;

	for (u32 type = 0; type < NEWER_RECORD_LIMIT; type++) {
		u64 nr = unused->nr_records[type];

		if (nr)
			printed += fprintf(fp, "%20s events: %10" PRIu64 "  (%4.1f%%)%s\n",
					   newer_record__name(type, name), nr,
					   100.0 * (double)nr / total,
					   type == NEWER_RECORD_CALLCHAIN_DEFERRED ? "" :
					   "  passed over");
	}
	return printed;
}
