/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf record's -u records whole CPUs through a filter on the running task's user. That hides a
 * switch to one of the user's threads, and does not tell when they have all exited.
 */
#ifndef __PERF_COMMON_USER_TARGET_H
#define __PERF_COMMON_USER_TARGET_H

struct target;

/*
 * Makes the present processes of *@user the target, and clears *@user, which may be NULL already.
 * Returns 0, or a negative errno after a message.
 */
int target__expand_user(struct target *target, const char **user);

#endif /* __PERF_COMMON_USER_TARGET_H */
