/* SPDX-License-Identifier: GPL-2.0 */
/* Gives util/srcline.c the inlined calls at an address, from debug-file.c. */
#ifndef __PERF_UNWIND_INLINES_H
#define __PERF_UNWIND_INLINES_H

#include "util/srcline.h"
#include "util/symbol.h"
#include "unwind/binary.h"

/* The functions with which util/srcline.c builds a list of frames. They may be static there. */
struct inlines_builder {
	struct symbol *(*new_symbol)(struct dso *dso, struct symbol *outer, const char *name);
	char *(*new_srcline)(const char *source, unsigned int line);
	int (*append)(struct symbol *symbol, char *srcline, struct inline_node *node);
};

#define INLINES_BUILDER \
	(&(struct inlines_builder){ new_inline_sym, srcline_from_fileline, inline_list__append })

struct inlines_request {
	struct dso *dso;
	struct inline_node *node;
	struct symbol *symbol;
	const struct inlines_builder *builder;
};

/* The outermost frame keeps its symbol, whose name may be that of an alias or a clone. */
static inline void inlines__append(void *arg, const char *function, const char *source,
				   unsigned int line)
{
	struct inlines_request *request = arg;
	const struct inlines_builder *builder = request->builder;
	struct symbol *symbol = request->symbol;

	if (function)
		symbol = builder->new_symbol(request->dso, symbol, function);
	if (symbol)
		builder->append(symbol, builder->new_srcline(source ?: "??", line), request->node);
}

/* Fills @node. Returns false to leave that to perf, as when the user has named an addr2line. */
static inline bool inlines__find(const char *path, struct dso *dso, struct inline_node *node,
				 struct symbol *symbol, const struct inlines_builder *builder)
{
	struct inlines_request request = { dso, node, symbol, builder };

	return node && symbol && !symbol_conf.addr2line_path &&
	       binary__visit_frames(dso, path, node->addr, inlines__append, &request);
}

#endif /* __PERF_UNWIND_INLINES_H */
