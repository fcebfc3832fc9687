// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "common/hash.h"
#include "sched/switch-in/members.h"

struct member {
	/* The latest times. A thread that was seen after an exit has reused the id. */
	u64	seen, exited;
	/* It had exited at the last pruning. */
	bool	is_stale;
};

void members__note(struct hashmap *members, int tid, enum member_event event, u64 time)
{
	struct member *member = idmap__find_or_add(members, tid, sizeof(*member));

	if (member && event == MEMBER__EXITED)
		member->exited = max(member->exited, time);
	else if (member)
		member->seen = max(member->seen, time);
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
