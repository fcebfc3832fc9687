#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# -h and the man pages agree on all that we have added.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2034 # for main
NO_RECORDING=1
OURS=$BUILD/linux/tools/perf THEIRS=$BUILD/upstream/tools/perf
OPTION='(?<![^ ,])--?[[:alnum:]][[:alnum:]-]*'
export LC_ALL=C

# Those that are new, or whose source or page we change.
our_commands() {
	local command

	for command in $("$PERF" --list-cmds); do
		[ -e "$OURS/builtin-$command.c" ] || continue
		cmp -s {"$OURS","$THEIRS"}/"builtin-$command.c" &&
			cmp -s {"$OURS","$THEIRS"}/"Documentation/perf-$command.txt" ||
			echo "$command"
	done
}

usage() {
	"$@" -h 2>&1 || true
}

# subcommands PERF COMMAND: as its usage names them
subcommands() {
	usage "$@" | grep -oP "(Usage|or): perf $2 (\[<options>\] )?\{?\K[a-z|]+" |
		tr '|' '\n' | sort -u
}

# offered PERF COMMAND: the options in -h. A subcommand such as 'wall record' has another's.
offered() {
	local subcommand

	for subcommand in "" $(subcommands "$@"); do
		usage "$@" ${subcommand:+"$subcommand"} >help
		! grep -q "Usage: perf $2" help ||
			grep -oP '^ {4}(-\w(, --[\w-]+)?| {4}--[\w-]+)' help || true
	done | grep -oP -- "$OPTION" | sort -u
}

# page TREE FILE: its source, with what it includes
page() {
	local file

	cat "$1/Documentation/$2" 2>/dev/null || return 0
	while read -r file; do
		page "$1" "$file"
	done < <(grep -oP '^include::\K[^[]+' "$1/Documentation/$2" || true)
}

# described TREE COMMAND: the options that have an entry
described() {
	page "$1" "perf-$2.txt" | grep -oP '^-.*?::' | grep -oP -- "$OPTION" | sort -u
}

test_options() {
	local command option

	for command in $(our_commands); do
		offered "$PERF" "$command" >in-help
		described "$OURS" "$command" >in-page
		offered "$STOCK" "$command" | comm -23 in-help - >new-in-help
		described "$THEIRS" "$command" | comm -23 in-page - >new-in-page
		expect_none "$(comm -23 new-in-help in-page | xargs)" "only in 'perf $command -h'"
		expect_none "$(comm -23 new-in-page in-help | xargs)" "only in perf-$command(1)"

		MANWIDTH=1000 "$PERF" help "$command" >shown
		while read -r option; do
			grep -qwe "$option" shown || fail "'perf help $command' lacks $option"
			echo "$command $option" >>checked
		done <new-in-help
	done
	for option in "record --snapshot-queue" "stat --batch" "batch --threshold" "wall -b"; do
		contains checked "^$option$"
	done
}

test_commands() {
	local command new

	new=$(comm -23 <("$PERF" --list-cmds | xargs -n1 | sort) \
		<("$STOCK" --list-cmds | xargs -n1 | sort))
	[ -n "$new" ] || fail "no command is new"
	for command in $new; do
		contains <(usage "$PERF") "^ +$command +[A-Z]"
		# This one has no subcommands.
		[ "$command" != export ] || continue
		expect "$(subcommands "$PERF" "$command" | xargs)" \
			"$("$PERF" "$command" --list-cmds | xargs -n1 | sort | xargs)" \
			"$command's usage"
		expect "$(page "$OURS" "perf-$command.txt" |
			sed -n '/^SYNOPSIS/,/^DESCRIPTION/p' | tr -d "'" |
			  grep -oP "^perf $command (\[<options>\] )?\K[a-z]+" | sort -u | xargs)" \
			"$(subcommands "$PERF" "$command" | xargs)" "$command's synopsis"
	done
}

main "$@"
