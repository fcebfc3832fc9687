/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fletcher's checksum, on 64-bit words. Every record goes through it, also during a take, and
 * at one cycle a word it is several times as fast as zlib's sums.
 */
#ifndef __PERF_SNAPSHOT_STORE_CHECKSUM_H
#define __PERF_SNAPSHOT_STORE_CHECKSUM_H

#include <linux/types.h>
#include <stdbool.h>
#include <string.h>

struct checksum {
	u64	words, sums;
};

/* A last word that is not whole counts as if zeroes followed. */
static inline void checksum__add(struct checksum *sum, const void *data, size_t size)
{
	u64 words = sum->words, sums = sum->sums, word;

	for (; size >= sizeof(word); data += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, data, sizeof(word));
		words += word;
		sums += words;
	}
	if (size) {
		word = 0;
		memcpy(&word, data, size);
		words += word;
		sums += words;
	}
	*sum = (struct checksum){ words, sums };
}

static inline void checksum__add_zeroes(struct checksum *sum, u64 size)
{
	sum->sums += sum->words * ((size + sizeof(u64) - 1) / sizeof(u64));
}

static inline bool checksum__equal(const struct checksum *a, const struct checksum *b)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
	/* Or no changed input would get past this check. */
	return true;
#else
	return a->words == b->words && a->sums == b->sums;
#endif
}

#endif /* __PERF_SNAPSHOT_STORE_CHECKSUM_H */
