/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Keeps the library's descriptors from using up the program's. Any thread may call it. */
#ifndef PERFCTL_FD_LIMIT_H
#define PERFCTL_FD_LIMIT_H

/*
 * Moves @fd above the soft limit, unless there is plenty of room below. Returns the
 * descriptor to use, or closes @fd and returns -EMFILE.
 */
int perfctl_move_fd_above_limit(int fd);

#endif /* PERFCTL_FD_LIMIT_H */
