// SPDX-License-Identifier: GPL-2.0
//
// A snapshot may have two versions of a program, with different functions at one address.

// in util/sort.c
@same_address_other_name@
typedef int64_t;
@@
- return (int64_t)(sym_r->end - sym_l->end);
+ return (int64_t)(sym_r->end - sym_l->end) ?: strcmp(sym_l->name, sym_r->name);
