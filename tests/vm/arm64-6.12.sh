#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
KERNEL=6.12
# shellcheck source=tests/vm/arm64.bash
. "$(dirname "$0")/arm64.bash"

main "$@"
