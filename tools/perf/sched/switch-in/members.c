// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "common/hash.h"
#include "sched/switch-in/members.h"

struct member {
	u64	seen, exited;
	bool	is_stale;
};

static struct member *find_or_add(struct hashmap *members, long tid)
{
	struct member *member = idmap__find(members, tid);

	if (!member) {
		member = calloc(1, sizeof(*member));
		if (member && hashmap__add(members, tid, member)) {
			free(member);
			return NULL;
		}
	}
	return member;
}

void members__seen(struct hashmap *members, int tid, u64 time)
{
	struct member *member = find_or_add(members, tid);

	if (member)
		member->seen = max(member->seen, time);
}

void members__exited(struct hashmap *members, int tid, u64 time)
{
	struct member *member = find_or_add(members, tid);

	if (member)
		member->exited = max(member->exited, time);
}

bool members__has(const struct hashmap *members, int tid, u64 time)
{
	const struct member *member = idmap__find(members, tid);

	return member && (member->seen >= member->exited || time <= member->exited);
}

void members__prune(struct hashmap *members)
{
	struct hashmap_entry *entry, *next;
	size_t bucket;

	hashmap__for_each_entry_safe(members, entry, next, bucket) {
		struct member *member = entry->pvalue;
		bool is_gone = member->exited > member->seen;

		if (is_gone && member->is_stale) {
			hashmap__delete(members, entry->key, NULL, NULL);
			free(member);
		} else {
			member->is_stale = is_gone;
		}
	}
}
