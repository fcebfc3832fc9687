// SPDX-License-Identifier: GPL-2.0
#include "latency/threads.h"
#include "common/array.h"
#include "common/hash.h"

void thread_table__init(struct thread_table *table, enum latency_scope scope)
{
	*table = (struct thread_table){ .scope = scope };
	idmap__init(&table->known);
	idmap__init(&table->own_cpus);
}

void thread_table__exit(struct thread_table *table)
{
	idmap__free(&table->known);
	hashmap__clear(&table->own_cpus);
	free(table->free_cpus);
}

void thread_table__add(struct thread_table *table, u32 id, struct scoped_tid who)
{
	struct scoped_tid *known = idmap__find_or_add(&table->known, id, sizeof(*known));

	if (known)
		*known = who;
}

const struct scoped_tid *thread_table__find(const struct thread_table *table, u32 id)
{
	const struct scoped_tid *known = idmap__find(&table->known, id);

	/* An exit removes only the entry under the thread's own tid, so that one decides. */
	return known && known->tid != id ? idmap__find(&table->known, known->tid) : known;
}

struct scoped_tid thread_table__guess(const struct thread_table *table, u32 id)
{
	const struct scoped_tid *known = thread_table__find(table, id);
	u64 scope = table->scope == SCOPE__PROCESS ? id : ~0ULL - id;

	return known ? *known : (struct scoped_tid){ id, table->scope == SCOPE__ALL ? 0 : scope };
}

u32 thread_table__own_cpu(struct thread_table *table, u32 tid)
{
	long cpu = 0;

	if (!hashmap__find(&table->own_cpus, tid, &cpu)) {
		cpu = table->nr_free_cpus ? table->free_cpus[--table->nr_free_cpus] :
					    table->nr_cpus++;
		table->out_of_memory |= hashmap__add(&table->own_cpus, tid, cpu) != 0;
	}
	return cpu;
}

void thread_table__remove(struct thread_table *table, u32 tid)
{
	void *known = NULL;
	long cpu = 0;

	hashmap__delete(&table->known, tid, NULL, &known);
	free(known);
	if (hashmap__delete(&table->own_cpus, tid, NULL, &cpu) &&
	    array__make_room(&table->free_cpus, &table->capacity, table->nr_free_cpus))
		table->free_cpus[table->nr_free_cpus++] = cpu;
}
