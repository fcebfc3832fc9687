// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include "util/callchain.h"
#include "util/dso.h"
#include "util/evsel_fprintf.h"
#include "util/map.h"
#include "util/symbol.h"
#include "common/compat.h"
#include "unwind/print.h"

#define REQUIRED_OPTS (EVSEL__PRINT_IP | EVSEL__PRINT_SYM)
#define OPTIONAL_OPTS (EVSEL__PRINT_SYMOFFSET | EVSEL__PRINT_DSO)

/* Gathers small pieces, to write them at once. */
struct output {
	FILE *fp;
	int printed;
	size_t used;
	char buffer[4096];
};

static void flush(struct output *out)
{
	out->printed += fwrite(out->buffer, 1, out->used, out->fp);
	out->used = 0;
}

static void put(struct output *out, const char *text, size_t length)
{
	if (length > sizeof(out->buffer) - out->used) {
		flush(out);
		out->printed += fwrite(text, 1, length, out->fp);
		return;
	}
	memcpy(out->buffer + out->used, text, length);
	out->used += length;
}

static inline void put_string(struct output *out, const char *text)
{
	put(out, text, strlen(text));
}

static void put_hex(struct output *out, u64 value, bool padded)
{
	char digits[16];
	size_t first = sizeof(digits);

	memset(digits, ' ', sizeof(digits));
	do {
		digits[--first] = "0123456789abcdef"[value & 0xf];
		value >>= 4;
	} while (value);
	if (padded)
		first = 0;
	put(out, digits + first, sizeof(digits) - first);
}

static unsigned long symbol_offset(const struct callchain_cursor_node *node)
{
	struct map *map = node->ms.map;
	u64 address = map ? map__map_ip(map, node->ip) : 0;

	if (address >= node->ms.sym->end && map)
		address -= map__start(map);
	return address - node->ms.sym->start;
}

static void put_frame(struct output *out, const struct callchain_cursor_node *node,
		      unsigned int print_opts)
{
	const struct dso *dso = node->ms.map ? map__dso(node->ms.map) : NULL;
	const struct symbol *symbol = node->ms.sym;

	put_string(out, "\t");
	put_hex(out, node->ip, true);
	put_string(out, " ");
	put_string(out, symbol ? symbol->name : "[unknown]");
	if (symbol && (print_opts & EVSEL__PRINT_SYMOFFSET)) {
		put_string(out, "+0x");
		put_hex(out, symbol_offset(node), false);
	}
	if (symbol && symbol__inlined(symbol)) {
		put_string(out, " (inlined)");
	} else if (print_opts & EVSEL__PRINT_DSO) {
		put_string(out, " (");
		put_string(out, dso ? dso__name(dso) : "[unknown]");
		put_string(out, ")");
	}
	put_string(out, "\n");
}

bool callchain__is_plain(int left_alignment, unsigned int print_opts, struct strlist *stop_list)
{
	return (print_opts & ~OPTIONAL_OPTS) == REQUIRED_OPTS && !left_alignment && !stop_list &&
	       !symbol_conf.show_kernel_path && !symbol_conf.pad_output_len_dso;
}

int callchain__print_plain(struct callchain_cursor *cursor, unsigned int print_opts, FILE *fp)
{
	struct callchain_cursor_node *node;
	struct output out;

	out.fp = fp;
	out.printed = 0;
	out.used = 0;
	while ((node = callchain_cursor_current(cursor))) {
		put_frame(&out, node, print_opts);
		callchain_cursor_advance(cursor);
	}
	flush(&out);
	return out.printed;
}
