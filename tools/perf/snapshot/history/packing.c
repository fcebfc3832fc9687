// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <linux/compiler.h>
#include <string.h>
#include "snapshot/history/packing.h"

/*
 * A token is a byte. Its low 3 bits count the right guesses before a wrong one, and the others
 * say how that word is given. A token from FIRST_RUN on only counts right guesses.
 */
#define RUN_BITS	3
#define SHORT_RUN	((1 << RUN_BITS) - 1)
#define FIRST_RUN	(NR_WAYS << RUN_BITS)
#define LONG_RUN	(256 - FIRST_RUN)

enum {
	/* Its index among the known words: the high bits are added here, and a byte follows. */
	WAY__KNOWN = 0,
	/* 1 to 8 bytes follow, the lowest first: its XOR with the guess, or the word before. */
	WAY__NEAR_GUESS = 1 << (PACKING_KNOWN_BITS - 8),
	WAY__NEAR_LAST = WAY__NEAR_GUESS + 8,
	/* The sample's address, which its call chain repeats. */
	WAY__IP = WAY__NEAR_LAST + 8,
	NR_WAYS,
};

/* Addresses this close together mostly have the same caller. */
#define FUNCTION_SHIFT	4

/*
 * Where things are in a record, in words. An event whose samples have other fields than the
 * layout's is only guessed less well.
 */
struct shape {
	unsigned int	nr, task, chain;
	u64		header, kind;
	bool		is_sample;
};

static __always_inline struct shape shape_of(const struct record_layout *layout, u64 first_word)
{
	struct shape shape = { .header = first_word };
	struct perf_event_header header;

	memcpy(&header, &first_word, sizeof(header));
	shape.nr = header.size / sizeof(u64);
	shape.kind = header.type << 16 | header.misc;
	shape.is_sample = header.type == PERF_RECORD_SAMPLE;
	if (shape.is_sample) {
		shape.task = layout->sample_offset / sizeof(u64);
		shape.chain = shape.task + 2 + layout->nr_plain_fields;
	} else {
		shape.task = shape.nr - layout->id_size / sizeof(u64);
		shape.chain = shape.nr;
	}
	return shape;
}

bool packing__accepts(const struct record_layout *layout, const struct perf_event_header *header)
{
	size_t least = header->type == PERF_RECORD_SAMPLE ?
		       layout->sample_offset + sizeof(struct record_origin) :
		       sizeof(*header) + layout->id_size;

	return header->type < PERF_RECORD_USER_TYPE_START && header->size >= least &&
	       header->size <= PACKING_MAX_RECORD && !(header->size % sizeof(u64));
}

static __always_inline u32 hash(u64 key, int bits)
{
	return key * 0x9e3779b97f4a7c15ULL >> (64 - bits);
}

static __always_inline u64 *guess_by(struct packing_model *model, u64 key, u64 position)
{
	return &model->guesses[hash(key + (position << 56), PACKING_GUESS_BITS)];
}

/* For any word but the header and the task, which come first. */
static __always_inline u64 *guess_for(struct packing_model *model, const struct shape *shape,
				      const u64 *words, unsigned int i)
{
	if (i > shape->chain + 1)
		return guess_by(model, words[i - 1] >> FUNCTION_SHIFT, 0);
	/* The chain's length and its first context follow from the record's size and mode. */
	if (i >= shape->chain)
		return guess_by(model, shape->header, i);
	if (i == shape->task + 1)
		return &model->last_time;
	if (!shape->is_sample)
		return guess_by(model, shape->kind, i);
	return guess_by(model, model->last_task ^ (i == shape->task - 1 ? shape->kind : 0), i + 2);
}

struct packer {
	struct packing_model	*model;
	u8			*out;
	unsigned int		run;
};

static __always_inline void put_run(struct packer *packer, unsigned int most_left)
{
	while (packer->run > most_left) {
		unsigned int part = packer->run < LONG_RUN ? packer->run : LONG_RUN;

		*packer->out++ = FIRST_RUN + part - 1;
		packer->run -= part;
	}
}

static __always_inline void put_word(struct packer *packer, u64 word, u64 *guess, u64 last, u64 ip)
{
	u64 difference = word ^ *guess;
	unsigned int way, size;
	u32 index;

	if (!difference) {
		packer->run++;
		return;
	}
	index = hash(word, PACKING_KNOWN_BITS);
	if (word == ip) {
		way = WAY__IP;
		size = 0;
	} else if (packer->model->known[index] == word) {
		way = WAY__KNOWN + (index >> 8);
		difference = index;
		size = 1;
	} else {
		way = (word ^ last) < difference ? WAY__NEAR_LAST : WAY__NEAR_GUESS;
		difference = way == WAY__NEAR_LAST ? word ^ last : difference;
		size = 8 - __builtin_clzll(difference | 1) / 8;
		way += size - 1;
	}
	if (guess != &packer->model->last_time)
		packer->model->known[index] = word;
	*guess = word;

	put_run(packer, SHORT_RUN);
	*packer->out++ = way << RUN_BITS | packer->run;
	packer->run = 0;
	difference = htole64(difference);
	memcpy(packer->out, &difference, sizeof(difference));
	packer->out += size;
}

static __always_inline u64 ip_before(const struct shape *shape, const u64 *words, unsigned int i)
{
	return i > shape->task ? words[shape->task - 1] : 0;
}

u8 *packing__pack(struct packing_model *model, const struct record_layout *layout,
		  const union perf_event *event, u8 *out)
{
	const u64 *words = (const void *)event;
	const struct shape shape = shape_of(layout, words[0]);
	struct packer packer = { .model = model, .out = out };

	put_word(&packer, words[0], guess_by(model, model->last_task, 1), 0, 0);
	put_word(&packer, words[shape.task], guess_by(model, model->last_task, 2),
		 model->last_task, 0);
	model->last_task = words[shape.task];
	for (unsigned int i = 1; i < shape.nr; i++) {
		if (i != shape.task)
			put_word(&packer, words[i], guess_for(model, &shape, words, i),
				 words[i - 1], ip_before(&shape, words, i));
	}
	put_run(&packer, 0);
	return packer.out;
}

struct unpacker {
	struct packing_model	*model;
	/* @in is NULL once the input has proved unsound. */
	const u8		*in, *end;
	/* What is left of the last token: right guesses, and then a word unless @way is NR_WAYS. */
	unsigned int		run, way;
};

static __always_inline u64 get_bytes(struct unpacker *unpacker, unsigned int size)
{
	u64 value = 0;

	if (!unpacker->in || unpacker->end - unpacker->in < (long)size) {
		unpacker->in = NULL;
		return 0;
	}
	for (unsigned int i = 0; i < size; i++)
		value |= (u64)*unpacker->in++ << i * 8;
	return value;
}

static __always_inline u64 get_word(struct unpacker *unpacker, u64 *guess, u64 last, u64 ip)
{
	struct packing_model *model = unpacker->model;
	unsigned int way;
	u64 word;

	if (!unpacker->run && unpacker->way == NR_WAYS) {
		unsigned int token = get_bytes(unpacker, 1);

		unpacker->run = token < FIRST_RUN ? token & SHORT_RUN : token - FIRST_RUN + 1;
		unpacker->way = token < FIRST_RUN ? token >> RUN_BITS : NR_WAYS;
	}
	if (unpacker->run) {
		unpacker->run--;
		return *guess;
	}
	way = unpacker->way;
	unpacker->way = NR_WAYS;
	if (way == WAY__IP)
		word = ip;
	else if (way >= WAY__NEAR_LAST)
		word = last ^ get_bytes(unpacker, way - WAY__NEAR_LAST + 1);
	else if (way >= WAY__NEAR_GUESS)
		word = *guess ^ get_bytes(unpacker, way - WAY__NEAR_GUESS + 1);
	else
		word = model->known[(way - WAY__KNOWN) << 8 | get_bytes(unpacker, 1)];
	if (guess != &model->last_time)
		model->known[hash(word, PACKING_KNOWN_BITS)] = word;
	*guess = word;
	return word;
}

const u8 *packing__unpack(struct packing_model *model, const struct record_layout *layout,
			  const u8 *in, const u8 *end, u64 *words)
{
	struct unpacker unpacker = { .model = model, .in = in, .end = end, .way = NR_WAYS };
	struct shape shape;

	words[0] = get_word(&unpacker, guess_by(model, model->last_task, 1), 0, 0);
	if (!packing__accepts(layout, (const void *)words))
		return NULL;
	shape = shape_of(layout, words[0]);
	model->last_task = get_word(&unpacker, guess_by(model, model->last_task, 2),
				    model->last_task, 0);
	words[shape.task] = model->last_task;
	for (unsigned int i = 1; i < shape.nr; i++) {
		if (i != shape.task)
			words[i] = get_word(&unpacker, guess_for(model, &shape, words, i),
					    words[i - 1], ip_before(&shape, words, i));
	}
	return unpacker.run || unpacker.way != NR_WAYS ? NULL : unpacker.in;
}
