#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: foreign.sh DEBIAN_ARCH STATE_DIR DEST PACKAGE...
#
# Unpacks Debian packages that this machine cannot install into DEST: those of another architecture,
# or with SUITE set, those of that suite on the machine's Debian mirror. apt's state is private, so
# this needs no root, and adds no architecture to dpkg and no source to apt.
# A PACKAGE that begins with ^ is a pattern, and stands for the newest package that it matches.
set -euo pipefail

arch=$1 state=$(realpath -m "$2") dest=$(realpath -m "$3")
shift 3

# Only Debian and its derivatives have it.
command -v apt-get >/dev/null || { echo "Fetching $* needs Debian's apt-get." >&2; exit 1; }

options=(-o "APT::Architecture=$arch" -o "APT::Architectures=$arch" -o "Dir::State=$state"
	 -o "Dir::State::status=/dev/null" -o "Dir::Cache=$state" -o Acquire::Retries=3
	 -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)")
mkdir -p "$state/lists/partial"
if [ -n "${SUITE:-}" ]; then
	# shellcheck disable=SC2016 # apt expands it
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
		"${mirror:-http://deb.debian.org/debian} $SUITE main" >"$state/sources.list"
	options+=(-o "Dir::Etc::sourcelist=$state/sources.list" -o Dir::Etc::sourceparts=-)
fi
# The host's hooks are not for this state. A source that fails matters only if a package is missed.
cat >"$state/apt.conf" <<-'END'
	#clear APT::Update::Pre-Invoke;
	#clear APT::Update::Post-Invoke;
	#clear APT::Update::Post-Invoke-Success;
END
if [ -z "$(find "$state/updated" -mmin -60 2>/dev/null)" ]; then
	! apt-get "${options[@]}" -c "$state/apt.conf" -qq update || touch "$state/updated"
fi

packages=()
for name; do
	if [[ $name == ^* ]]; then
		found=$(apt-cache "${options[@]}" search --names-only "$name" | cut -d' ' -f1 |
			sort -V | tail -n 1)
		[ -n "$found" ] || { echo "No apt source has $name for $arch." >&2; exit 1; }
		name=$found
	fi
	packages+=("$name")
done

echo "Unpacking for ${SUITE:-$arch}: ${packages[*]}" >&2
rm -rf "$dest" "$dest.new"
mkdir -p "$dest.new"
cd "$dest.new"
apt-get "${options[@]}" -qq download "${packages[@]}"
for deb in *.deb; do
	# A kernel's modules are most of its package; ONLY keeps what is wanted.
	# shellcheck disable=SC2086 # one word per pattern, which tar expands
	(set -f; dpkg-deb --fsys-tarfile "$deb" | tar -x --wildcards ${ONLY:-})
	rm "$deb"
done
mv "$dest.new" "$dest"
touch "$dest"
