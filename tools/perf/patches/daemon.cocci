// SPDX-License-Identifier: GPL-2.0
//
// daemon/ takes the place of builtin-daemon.c, whose loop waits for one client or
// session at a time. patches/daemon/Build takes that file out of the build.

// in perf.c
@daemon_command@
@@
- cmd_daemon
+ daemon__command
