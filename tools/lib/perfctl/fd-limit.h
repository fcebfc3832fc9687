/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef PERFCTL_FD_LIMIT_H
#define PERFCTL_FD_LIMIT_H

/* Returns @fd, or a descriptor that has taken its place; or closes it and returns -EMFILE. */
int perfctl_move_fd_above_limit(int fd);

#endif /* PERFCTL_FD_LIMIT_H */
