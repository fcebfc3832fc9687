/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COMMON_OPTION_LIST_H
#define __PERF_COMMON_OPTION_LIST_H

/* Several entries of an option table as a macro's value, which plain parentheses cannot enclose. */
#define OPT_LIST(...) __VA_ARGS__

#endif /* __PERF_COMMON_OPTION_LIST_H */
