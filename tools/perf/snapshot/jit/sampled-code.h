/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The addresses of generated code that one pid's samples have, and their names by that pid's
 * logs. As in needed-maps.h, any word of a sample may be an address. For a dump's thread.
 */
#ifndef __PERF_SNAPSHOT_JIT_SAMPLED_CODE_H
#define __PERF_SNAPSHOT_JIT_SAMPLED_CODE_H

#include "snapshot/history/layout.h"
#include "snapshot/jit/names.h"

struct mapping;

/* Whether it is code in a process's own memory, with no binary. For any thread. */
bool mapping__is_generated(const struct mapping *map);

/* A log as it was at one moment, although its writer may go on. */
struct mapped_log {
	struct jit_log_header	header;
	/* The rest is private. */
	struct mapped_log	*next;
	void			*file;
	size_t			size;
	struct jit_log		log;
	struct jit_names	names;
};

/* Returns NULL and sets errno if it fails. */
struct mapped_log *mapped_log__new(int fd);
bool mapped_log__is_whole(struct mapped_log *log);
void mapped_log__delete(struct mapped_log *log);

/* All zeroes is an empty one. */
struct sampled_code {
	/* The pid's latest program first, and of one program's logs that of its jitdump. */
	struct mapped_log	*logs;
	/* The starts and the ends of its mappings of generated code, merged where they touch. */
	struct jit_addresses	bounds;
	/* It is in order, and without repeats, once the logs have been read. */
	struct jit_addresses	addresses;
	size_t			bounds_capacity, capacity;
};

/* In the order of their use. Those that can fail return 0 or a negative errno. */

/* It takes @log over. */
void sampled_code__add_log(struct sampled_code *code, struct mapped_log *log);
int sampled_code__add_range(struct sampled_code *code, u64 start, u64 end);
int sampled_code__add_sample(struct sampled_code *code, const union perf_event *sample,
			     const struct record_origin *from);
/* Prepares for the times from @since on. After a failure, some logs give no names. */
int sampled_code__read_logs(struct sampled_code *code, u64 since);
/* As jit_names__find(), for the program that had the pid at @time. */
const struct jit_function *sampled_code__find(struct sampled_code *code, size_t index, u64 time,
					      bool *doubt);
void sampled_code__exit(struct sampled_code *code);

struct sample_words {
	const char	*at, *origin, *end;
};

/* The sample's own address comes right before its origin. */
#define SAMPLE_WORDS(sample, from) ((struct sample_words){			\
	(const char *)(from) - sizeof(u64), (const char *)(from),		\
	(const char *)(sample) + (sample)->header.size })

/* Finds the sample's next address. Returns false after the last. */
bool sampled_code__next(const struct sampled_code *code, struct sample_words *words, size_t *index);

#endif /* __PERF_SNAPSHOT_JIT_SAMPLED_CODE_H */
