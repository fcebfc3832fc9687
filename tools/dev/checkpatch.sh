#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: checkpatch.sh PRISTINE_TREE OPTION... FILE...
#
# Fails on any error or warning, but for these kinds:
# - Advice to use what only the kernel has: strscpy(), its attribute macros, types and BIT().
# - What perf's own interfaces need: flags that signal handlers set are volatile, and so on.
# - The reminder to list each new file in MAINTAINERS, where tools/perf stands as a whole.
exec "$1/scripts/checkpatch.pl" --no-tree --quiet --terse --no-summary --show-types \
	--ignore STRLCPY,PREFER_DEFINED_ATTRIBUTE_MACRO,PREFER_KERNEL_TYPES,BIT_MACRO \
	--ignore VOLATILE,MACRO_ARG_REUSE,CAMELCASE,ARCH_DEFINES --ignore FILE_PATH_CHANGES "${@:2}"
