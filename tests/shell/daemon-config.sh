#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf daemon's config: its syntax, its errors, and reloads.
# shellcheck source=tests/shell/daemon-lib.sh
. "$(dirname "$0")/daemon-lib.sh"

IDLE="$PLAIN sleep 100"

test_words_as_in_a_shell() {
	local line

	printf '#!/bin/sh\nexec sleep 100\n' >idle
	chmod +x idle
	line=$(paste -sd' ' <<-'END'
		'a == 1 || b == 2' "two  words" 'c == "x"' "it's" a\ b ''
		'x;y' "#1" -o'p q'r "\"\\" '\n'
	END
	)
	start '[session-a]' "run = $PLAIN $PWD/idle $line \$HOME * ~ # comment"
	eval "set -- $PLAIN $PWD/idle $line"
	# shellcheck disable=SC2016 # no expansion
	expect "$(words_of "$(pid_of a)")" "$(IFS='|' && echo "$*")"'|$HOME|*|~' words
}

test_filter_and_quoted_path() {
	need_tracepoints
	start '[session-a]' "run = -o \"my file#1\" -e sched:sched_process_exec \\" \
		"  --filter 'filename == \"/bin/true\" || pid == 0' sh -c '/bin/true; /bin/echo'"
	eventually shows 'state: +finished'
	script 'base/session-a/my file#1' -F trace:trace >events
	expect "$(grep -o 'filename=[^ ]*' events)" filename=/bin/true 'what passed the filter'
}

test_its_folder_is_replaced() {
	mkdir one two base
	ln -s one/conf conf
	config '[session-a]' "run = $IDLE"
	sed 's/session-a/session-b/' conf >two/conf
	trap end_daemon EXIT
	"$PERF" daemon start --config one/conf
	mv one old && mv two one
	eventually is_up b
	config '[session-c]' "run = $IDLE"
	eventually is_up c
}

test_another_user_s_folder_in_an_open_base() {
	need_root
	mkdir -m 1777 base
	install -d -o 65534 base/session-a
	echo precious >victim
	ln -s "$PWD/victim" base/session-a/output
	start '[session-a]' "run = $IDLE"
	contains start.err "another user's"
	expect "$(cat victim)" precious "the link's target"
}

# The words that stock perf gives its recorders are the truth.
test_as_stock_reads_it() {
	local ours=$PERF name

	printf '#!/bin/sh\nexec sleep 100\n' >idle
	chmod +x idle
	mkdir base
	{
		printf '\xef\xbb\xbf'
		sed "s|IDLE|$PLAIN $PWD/idle|; s|BASE|$PWD/base|; s/\$/\r/" <<-'END'
			; comment
			[colors]
			top = "red, # default" ; it's another tool's
			[report "sub ] section"]
			children = false#too
			[Session-A] Run=IDLE   many	 blanks ; don't
			[session-b]
			run = "IDLE all#quoted \"inner\"" # comment
			[session-e]
			run = "IDLE first" then more
			[session-c]
			run = overridden
			note = not a key
			[session-d]
			run = IDLE con\
			tinued \
			   sched:* "x;y" a\tb c\\d comm==\"x\" it's;
			[session-off]
			#run = IDLE
			[session-c]
			run = IDLE last# comment
			[DAEMON]
			base = "BASE"  # comment
		END
	} >conf
	for PERF in "$STOCK" "$ours"; do
		start
		for name in a b c d; do
			eventually eval "daemon ping --session $name | grep -q ^OK"
			words_of "$(pid_of $name)"
		done >seen
		{ daemon && daemon -v && daemon -x: && daemon -x && daemon ping && daemon signal &&
			! daemon ping --session none; } |
			sed -E 's/^(\[?)[0-9]+/\1/; s/\[[0-9]+\]//; s/\b\s+/ /g' >>seen
		mv seen "seen.$([ "$PERF" = "$ours" ] && echo ours || echo stock)"
		name=$(pid_of daemon)
		daemon stop
		eventually is_gone "$name"
	done
	diff seen.stock seen.ours || fail 'differs from stock'
	contains seen.ours 'continued\|sched:\*\|x;y\|a\|b\|'
	contains seen.ours "signal 12 sent to session 'd"
	contains start.err "line 13: .session-c. has no key 'note'"
}

# bad PATTERN LINE...
bad() {
	config "${@:2}"
	refused "$1" daemon start
	[ ! -e base/control ] || fail "a daemon was started for: $*"
}

test_errors_name_the_line() {
	trap end_daemon EXIT
	bad "line 4: a '#'.*: run = -o run#1.data --overwrite" '[session-a]' \
		'run = -o run#1.data --overwrite'
	bad "line 5: a '#' or ';'" '[session-a]' "run = -a \\" ' -o a;b'
	bad "line 4: unknown key 'rnu'" '[session-a]' 'rnu = -a'
	bad 'line 4: a single quote is not closed' '[session-a]' "run = --filter 'a == 1" "# it's"
	bad 'line 4: a double quote is not closed' '[session-a]' 'run = -o "a'
	bad 'line 4: there are blanks after the backslash' '[session-a]' 'run = -a \ ' ' -g'
	bad 'line 3: a section is' '[session-a' 'run = -a'
	bad 'line 3: a section is' '[session-../a]' 'run = -a'
	bad "line 4: a session's name" '[session-a.b]' 'run = -a'
	bad 'line 4: expected .section. or key = value: run -a' '[session-a]' 'run -a'
	bad "line 3: a '#'" "base = $PWD/base#2"
	bad "the base '$PWD/none'.*create it" "base = $PWD/none"
	bad 'is not a directory' "base = $PWD/conf"
	mkdir "$(printf %0120d 0)"
	bad 'too long for a socket' "base = $PWD/$(printf %0120d 0)"

	config '[session-a]' "run = $IDLE"
	iconv -t UTF-16 conf >wide
	refused 'save it as UTF-8' "$PERF" daemon start --config wide
	refused 'cannot read the config.*No such file' "$PERF" daemon start --config none
	refused 'over 1M' "$PERF" daemon start --config /dev/zero
	tail -n 2 conf >baseless
	refused 'base not defined' "$PERF" daemon start --config baseless
}

test_pasted_no_break_spaces() {
	config '[session-a]' "  run = $PLAIN \\" "  -o 'a_b' sleep 100 # comment"
	sed -i "s/ /\xc2\xa0/g; s/a_b/a\xc2\xa0b/" conf
	start
	expect "$(words_of "$(pid_of a)")" "${PLAIN// /|}|-o|a"$'\xc2\xa0''b|sleep|100' words
}

test_letter_case() {
	start '[session-Web]' "RUN = $QUEUE sleep 100" '[sesion-db]' "run = $IDLE"
	expect "$(daemon ping --session Web)" 'OK   web' ping
	daemon signal --session WEB
	expect "$(session wEb take)" 2 'the second id'
	contains start.err 'line 6: not run, as .sesion-db. is no'
}

test_bad_config_keeps_the_old() {
	local pid

	start '[session-a]' "run = $IDLE"
	pid=$(pid_of a)
	# Even the base comes after the error.
	printf '%s\n' '[session-a' "run = $IDLE" '[daemon]' "base = $PWD/base" >conf
	eventually shows 'config: +not reloaded: .*line 1'
	contains base/output 'keeping the old config: .*conf, line 1: .*\[session-a$'

	mkdir other
	printf '%s\n' '[daemon]' "base = $PWD/other" >conf
	eventually grep -q 'base cannot change' base/output

	config '[session-a]' "run =   $IDLE # same words" '[session-b]' "run = $IDLE"
	eventually is_up b
	expect "$(pid_of a)" "$pid" 'the unchanged session'
	! shows config: || fail 'the error is still listed'
}

test_a_longer_or_shorter_run_line_restarts() {
	local pid words

	start '[session-a]' "run = $QUEUE sleep 100"
	for words in "100 1" 100; do
		pid=$(pid_of a)
		config '[session-a]' "run = $QUEUE sleep $words"
		eventually has_replaced a "$pid"
		expect "$(words_of "$(pid_of a)")" "${QUEUE// /|}|sleep|${words/ /|}" words
	done
}

# saved_as NAME: a config with that session, on stdout
saved_as() {
	printf '%s\n' '[daemon]' "base = $PWD/base" "[session-$1]" "run = $IDLE"
}

test_every_way_to_save() {
	mkdir base one two
	saved_as first >one/real
	ln -s one/real conf
	start

	saved_as renamed_target >one/new && mv one/new one/real
	eventually is_up renamed_target
	saved_as relinked >two/real && ln -sf two/real conf
	eventually is_up relinked
	saved_as in_place >two/real
	eventually is_up in_place
	sed -i s/in_place/renamed/ conf
	eventually is_up renamed
	mv conf conf~ && saved_as anew >conf
	eventually is_up anew
	# A write through another name is not seen.
	ln conf one/hard && saved_as hup >one/hard
	kill -HUP "$(pid_of daemon)"
	eventually is_up hup
	expect "$(daemon -x | wc -l)" 2 'lines in the listing'
}

test_default_config_and_relative_base() {
	trap end_daemon EXIT
	mkdir base
	printf '%s\n' '[daemon]' 'base = base' '[session-a]' "run = $QUEUE sleep 100" >.perfconfig
	export PERF_CONFIG_NOSYSTEM=1
	"$PERF" daemon start
	expect "$("$PERF" snapshot take --session a)" 1 'by the default config'
	rm .perfconfig
	expect "$("$PERF" snapshot take --session a --base base)" 2 'by the base'
	refused 'config not found' "$PERF" daemon stop
	"$PERF" daemon stop --base base
	expect "$(dumps a | wc -l)" 2 files
}

test_log_is_bounded() {
	start '[session-a]' "run = $IDLE"
	# Each reload warns of these.
	{ saved_as a && echo '[daemon]' && seq -f 'key%g = 1' 5000; } >conf
	for _ in $(seq 20); do
		touch conf
		daemon ping >/dev/null
	done
	[ -s base/output.old ] || fail 'never rotated'
	between "$(cat base/output* | wc -c)" 1 3000000 'bytes of log'
}

main "$@"
