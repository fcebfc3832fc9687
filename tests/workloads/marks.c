// SPDX-License-Identifier: GPL-2.0
/* marks VALUE...: for each, calls late_frame(), which has the SDT marker marks:late. */
#include <stdlib.h>

#if __SIZEOF_POINTER__ == 8
#define ADDRESS ".8byte "
#else
#define ADDRESS ".4byte "
#endif

/* The note has the marker's address, its base, no semaphore, its names and no arguments. */
static void late_frame(long ms)
{
	(void)ms;
	__asm__ volatile("1: nop\n"
			 ".pushsection .stapsdt.base, \"a\"\n"
			 "2: .byte 0\n"
			 ".popsection\n"
			 ".pushsection .note.stapsdt, \"\", \"note\"\n"
			 ".balign 4\n"
			 ".4byte 8, 4f - 3f, 3\n"
			 ".asciz \"stapsdt\"\n"
			 "3: " ADDRESS "1b, 2b, 0\n"
			 ".asciz \"marks\", \"late\", \"\"\n"
			 "4: .balign 4\n"
			 ".popsection");
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		late_frame(strtol(argv[i], NULL, 10));
	return 0;
}
