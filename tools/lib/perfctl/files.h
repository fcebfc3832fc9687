/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef PERFCTL_FILES_H
#define PERFCTL_FILES_H

/* Returns @fd, or a descriptor that has taken its place; or closes it and returns -EMFILE. */
int perfctl_files__set_aside(int fd);

#endif /* PERFCTL_FILES_H */
