/* SPDX-License-Identifier: GPL-2.0 */
/* What the programs that are probed share. */
#ifndef BATCH_CALLS_H
#define BATCH_CALLS_H

#ifdef __clang__
#define PROBED __attribute__((noinline))
#else
#define PROBED __attribute__((noipa))
#endif
#define NO_TAIL_CALL ({ asm volatile(""); })

/* From the linker. */
extern const char __executable_start[], etext[];

void touch(long nr);
void work(long nr, void (*last)(void));
void scene_exceptions(void);

#endif /* BATCH_CALLS_H */
