#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: stage.sh perf|perf-extras BUILD_DIR STAGE PREFIX
#
# Completes what upstream's Makefile has installed into STAGE. As perf-extras, it also renames
# all that the distribution's perf has too.
set -eu
umask 022

name=$1 build=$2 stage=$3 prefix=${4%/}
repo=$(realpath "$(dirname "$0")/../..")
cd "$stage$prefix"

# put FOLDER FILE...
put() {
	install -D -m 644 -t "$@"
}

# library FOLDER
library() {
	put include "$build/include/perfctl.h"
	put "$1" "$build"/lib/libperfctl.{a,so.1}
	ln -s libperfctl.so.1 "$1/libperfctl.so"
	mkdir -p "$1/pkgconfig"
	sed "s|^prefix=.*|prefix=$prefix|; /^libdir=/s|/lib$|/$1|" \
		"$build/lib/pkgconfig/libperfctl.pc" >"$1/pkgconfig/libperfctl.pc"
}

# Upstream's script knows none of our subcommands, and is where bash does not look for it.
completion() {
	local script

	script=$(find "$stage" -path '*/etc/bash_completion.d/perf')
	mkdir -p share/bash-completion/completions
	sed 's/^\t__perf_prev_skip_opts$/\t__perf_subcommand \&\& return\n&/' \
		"$repo/tools/dev/completion.sh" "$script" >"share/bash-completion/completions/$name"
	rm -r "${script%/bash_completion.d/perf}"
}

# unit NAME CONFIG
unit() {
	mkdir -p lib/systemd/system
	sed "s|@PERF@|$prefix/bin/$name|g; s|@CONFIG@|$2|g; s|man:perf|man:$name|g" \
		"$repo/tools/dev/perf-daemon.service.in" >"lib/systemd/system/$1.service"
}

rename_command() {
	mv bin/perf bin/perf-extras
	rm -r bin/trace include/perf
	# perf puts this folder first in PATH, and its scripts run 'perf'.
	ln -s ../../bin/perf-extras lib/perf-extras/perf
	# Both completions may be loaded into one shell.
	sed -i -E 's/\<(_+perf)/\1_extras/g; /^\s*(type|compdef|complete|\|\| complete) /s/ perf\>/ perf-extras/' \
		share/bash-completion/completions/perf-extras
}

# 'man perf-extras-record' finds the page, and 'perf-extras help record' a link in its own folder.
rename_pages() {
	local page renamed

	mkdir -p share/perf-extras/man/man1
	for page in share/man/man1/perf*.1; do
		renamed=${page/\/perf//perf-extras}
		sed -E -e '/^\.TH /s/"PERF/&\\-EXTRAS/' -e '/^\.SH "NAME"/{n;s/^perf/&-extras/}' \
			-e 's/\\fBperf((\\?-[a-z0-9]+)*\\fR\(1\))/\\fBperf-extras\1/g' "$page" >"$renamed"
		rm "$page"
		ln -s "../../../${renamed#share/}" "share/perf-extras/${page#share/}"
	done
}

put share/man/man1 "$build"/share/man/man1/*
put share/man/man3 "$build"/share/man/man3/*
put share/doc/perf-extras "$repo"/Documentation/*.* "$repo"/{CHANGELOG.md,COPYING}
put share/doc/perf-extras/examples "$repo"/Documentation/examples/*
completion

if [ "$name" = perf ]; then
	library lib
	[ "$prefix" = /usr ] && etc=/etc || etc=$prefix/etc
	unit perf-daemon "$etc/perf-daemon.conf"
else
	library "lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)"
	unit perf-extras /etc/perf-extras/daemon.conf
	rename_command
	rename_pages
fi
