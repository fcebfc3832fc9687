// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include "stat/formula.h"
#include "stat/metrics.h"
#include "util/expr.h"

struct compiled_metric {
	struct compiled_metric	*next;
	const char		*text;
	bool			is_simple;
	struct formula		formula;
};

static double literal_value(void *ctx, const char *name)
{
	return expr__get_literal(name, &((struct expr_parse_ctx *)ctx)->sctx);
}

static double name_value(void *ctx, const char *name)
{
	struct expr_id_data *data;

	return expr__resolve_id(ctx, name, &data) ? NAN : expr_id_data__value(data);
}

bool compiled_metrics__evaluate(struct compiled_metric **list, double *result,
				struct expr_parse_ctx *ctx, const char *text)
{
	while (*list && (*list)->text != text)
		list = &(*list)->next;
	if (!*list) {
		*list = calloc(1, sizeof(**list));
		if (!*list)
			return false;
		(*list)->text = text;
		(*list)->is_simple = formula__compile(&(*list)->formula, text, literal_value, ctx);
	}
	if ((*list)->is_simple)
		*result = formula__evaluate(&(*list)->formula, name_value, ctx);
	return (*list)->is_simple;
}

void compiled_metrics__delete(struct compiled_metric *list)
{
	while (list) {
		struct compiled_metric *next = list->next;

		free(list);
		list = next;
	}
}
