// SPDX-License-Identifier: GPL-2.0
//
// For an address outside the map that it is given, maps__find_ams() drops a reference to that map,
// and takes one to the map that it finds. Its callers held none, so each indirect call in the
// disassembly brought the function's own map nearer to being freed while in use.

// in util/disasm.c, 3 times
@hold_map@
statement S;
@@
+ target.ms.map = map__get(map);
  if (<+... maps__find_ams(...) ...+>) S
+ map__zput(target.ms.map);

// in arch/loongarch/annotate/instructions.c, 2 times
@hold_map@
statement S;
@@
+ target.ms.map = map__get(map);
  if (<+... maps__find_ams(...) ...+>) S
+ map__zput(target.ms.map);

// in arch/s390/annotate/instructions.c
@hold_map@
statement S;
@@
+ target.ms.map = map__get(map);
  if (<+... maps__find_ams(...) ...+>) S
+ map__zput(target.ms.map);
