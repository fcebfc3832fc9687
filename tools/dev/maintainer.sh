#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Prints "NAME <ADDRESS>" of whoever signs the package and the series.
set -eu
cd "$(dirname "$0")"

if name=$(git config user.name) && address=$(git config user.email); then
	echo "$name <$address>"
elif git log -1 --no-show-signature --format='%an <%ae>'; then
	echo "git has no user.name and user.email: using the last commit's author." >&2
else
	echo "The package and the series are made from a git checkout." >&2
	exit 1
fi
