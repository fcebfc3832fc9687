/* SPDX-License-Identifier: GPL-2.0 */
/* Lets a feature keep its options in its own header, and hook them in with one line. */
#ifndef __PERF_COMMON_OPTION_LIST_H
#define __PERF_COMMON_OPTION_LIST_H

/* checkpatch wants a macro's value enclosed, and parentheses cannot enclose a table's entries. */
#define OPT_LIST(...) __VA_ARGS__

#endif /* __PERF_COMMON_OPTION_LIST_H */
