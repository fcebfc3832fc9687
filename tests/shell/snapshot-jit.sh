#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The names of generated code, from perf maps and jitdump files.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

GENERATE=$WORK/generate
# Three of the workload's functions.
A=10000000 B=10000100 C=10000200

# line ADDRESS NAME: quoted for 'run'
line() {
	printf %q "$1 100 $2"$'\n'
}

# java_line ADDRESS NAME: the same, in the form of Java's
java_line() {
	printf '%q' "$(printf '0x%016x 0x%016x %s' "0x$1" 256 "$2")"$'\n'
}

# generate ARGUMENT...: runs the workload, adds to 'truth', and notes its pid in 'pids'
generate() {
	at_exit tidy_up
	run "${PREFIX:-} $GENERATE $* >>truth & echo \$! >>pids; wait \$!"
}

# The same, but it returns once the workload awaits a file.
generate_and_wait() {
	at_exit tidy_up
	run "${PREFIX:-} $GENERATE $* >>truth 2>said & echo \$! >>pids"
	eventually grep -qs waiting said
}

remove_maps() {
	local pid

	while read -r pid; do
		rm -f "/tmp/perf-$pid.map"
	done <pids
}

# clean_up, which must get the test's status, after what the runtimes have left.
tidy_up() {
	touch go more disk/go 2>/dev/null || :
	remove_maps
}

# Holds each sample of $file in generated code against 'truth', in which the name "-" asks for
# none. Sets 'shares' to lines "NAME PERCENT": how many of a function's samples have its name.
judge() {
	script "$file" -G --ns -F time,ip,sym >samples.txt
	awk 'NR == FNR { name[NR] = $1; start[NR] = $2; end[NR] = $3; nr = NR; next }
	     $2 ~ /^10000[0-9a-f][0-9a-f][0-9a-f]$/ {
		for (i = 1; i < nr && $1 + 0 > end[i]; i++);
		all[name[i]]++
		if ($3 == name[i])
			right[name[i]]++
		else if ($3 != "[unknown]" && !wrong++)
			print "not " name[i] ": " $0 >"/dev/stderr"
	     }
	     END { for (n in all) print n, 100 * right[n] / all[n]; exit !!wrong }' \
		truth samples.txt >shares || fail "a wrong name"
}

# named PERCENT NAME...: at least so many of each one's samples have its name
named() {
	local name

	for name in "${@:2}"; do
		between "$(awk -v name="$name" '$1 == name { print $2 }' shares)" "$1" 100 \
			"the percentage of named samples of $name"
	done
}

test_names_outlive_the_process_and_its_map() {
	record_shell -g
	generate write "$(line $A first)$(line $B second)" spin $A 0.3 first spin $B 0.3 second
	snapshot take >/dev/null
	eventually status_at_least memory_jit 1
	sleep 0.5
	remove_maps
	file=$(snapshot dump)
	# Whatever has that pid on the reader's machine does not count.
	echo "$A 1000 stale" >"/tmp/perf-$(cat pids).map"
	judge
	named 100 first second
	report -i "$file" --no-children -g none --sort dso,sym
	contains rows "jit-$(cat pids) \[\.\] first"
	expect "$(status 'lost_jit_files + .lost_jit_lines + .lost_jit_samples')" 0 losses

	# On another machine.
	PATH=$(dirname "$STOCK"):$PATH "$STOCK" archive "$file" >/dev/null
	rm -r .debug
	judge
	expect "$(cut -d' ' -f2 shares | sort -u)" 0 "named without the cache"
	mkdir .debug && tar xf "$file.tar.bz2" -C .debug
	judge
	named 100 first second
}

test_mainline_reads_them() {
	need_mainline
	record_shell -g
	generate load $A first spin $A 0.2 first load $A second spin $A 0.2 second spin $B 0.1 -
	capture
	STOCK=$MAINLINE judge
	named 100 first second
}

# The map is looked at ten times.
test_looks_start_no_threads() {
	need_tracepoints
	record_shell
	generate_and_wait write "$(line $A first)" spin $A 1 first await go spin $A 60 first
	touch go
	"$STOCK" stat -x, -o forks -e sched:sched_process_fork -p "$recorder" -- sleep 2
	kill "$(cat pids)"
	between "$(awk -F, '/fork/ { print $1 }' forks)" 0 4 "threads started"
	capture
	judge
	named 100 first
}

test_an_address_is_used_again() {
	record_shell
	generate write "$(line $A first)" spin $A 0.7 first write "$(line $A second)" \
		spin $A 0.7 second rewrite "$(line $B third)" spin $B 0.7 third spin $A 0.1 -
	capture
	judge
	named 50 first second third
	between "$(status lost_jit_samples)" 1 600 "samples in doubt"
}

test_names_from_after_the_take_do_not_count() {
	record_shell
	generate_and_wait write "$(line $A first)" spin $A 0.3 first spin $B 0.2 - await go \
		rewrite "$(line $A later)$(line $B later)" spin $A 0.3 later
	sleep 0.4
	snapshot take >/dev/null
	touch go
	run wait
	file=$(snapshot dump)
	judge
	named 100 first
}

test_jitdump_has_exact_times() {
	record_shell
	generate load $A first spin $A 0.1 first load $A second spin $A 0.1 second move $A $B \
		spin $B 0.1 second spin $A 0.05 - move $C $B spin $B 0.05 -
	capture
	rm jit-*.dump
	judge
	named 100 first second
}

test_odd_lines() {
	local odd

	odd=$(printf %q "0x$A 0X100  first "$'\r\n\r\n'"nonsense"$'\n'"$B 100 a"$'\e[2Jb\n')
	record_shell
	generate write "$odd$(line $C old)" spin $A 0.1 first spin $B 0.1 'a?[2Jb' \
		write "'$C 100 hal'" spin $C 0.5 - write "$'f\\n'" spin $C 0.5 half
	capture
	judge
	named 100 first 'a?[2Jb'
	named 80 half
	expect "$(status lost_jit_lines)" 1 "bad lines"
}

test_a_deleted_map() {
	record_shell
	generate write "$(line $A first)" delete spin $A 0.5 first write "$(line $A second)" \
		spin $A 0.7 second close spin $A 0.3 second
	capture
	judge
	named 35 first second
}

# Of two lists, only what both say holds between them.
test_lists_written_after_the_samples() {
	record_shell
	generate spin $A 0.2 first spin $B 0.2 kept \
		rewrite "$(java_line $A first)$(java_line $B kept)" spin $B 0.5 kept spin $A 0.2 - \
		rewrite "$(java_line $A second)$(java_line $B kept)" spin $A 0.4 second
	capture
	judge
	named 100 first kept
	named 80 second
}

test_an_earlier_programs_map() {
	record_shell
	generate write "$(line $A first)" spin $A 0.6 first exec spin $A 0.4 - \
		write "$(line $B second)" spin $B 0.2 second spin $A 0.1 -
	capture
	judge
	named 50 first
	named 100 second
}

test_a_short_life() {
	record_shell
	suspend_recorder
	generate write "$(line $A first)" spin $A 0.1 first
	kill -CONT "$recorder"
	capture
	judge
	named 100 first
}

test_without_privilege() {
	cp "$GENERATE" .
	need_nobody
	record_shell
	GENERATE=./generate generate write "$(line $A first)" spin $A 0.3 first \
		load $B second spin $B 0.3 second
	capture
	judge
	named 100 first second
}

# Sets PREFIX to run a command as pid 1, with the root 'disk', in which /tmp is a link.
make_container() {
	need_root
	unshare -mpf true || skip namespaces
	mkdir -p disk/var/tmp disk/usr
	ln -s /var/tmp disk/tmp
	ln -s usr/lib usr/lib64 disk
	cp "$GENERATE" disk
	GENERATE=/generate
	PREFIX="unshare -mpf sh -c 'mount --rbind /usr disk/usr && exec chroot disk \"\$@\"' -"
}

test_container() {
	make_container
	record_shell
	generate_and_wait write "$(line $A first)" spin $A 0.3 first load $B second \
		spin $B 0.3 second await /go
	sleep 0.4
	touch disk/go
	run wait
	rm disk/var/tmp/perf-1.map disk/jit-1.dump
	capture
	judge
	named 100 first second
}

# refuses COMMAND: which plants something in the place of a container's map
refuses() {
	rm -f disk/go disk/var/tmp/perf-1.map said
	generate_and_wait await /go spin $A 0.45 -
	echo "$A 100 planted" >planted
	eval "$1 disk/var/tmp/perf-1.map"
	touch disk/go
	run wait
}

test_files_that_are_not_its_own() {
	make_container
	record_shell
	refuses "ln -s $PWD/planted"
	refuses "ln planted"
	refuses "install -o 65534 planted"
	refuses mkfifo
	# In the container, this link leads nowhere.
	mkdir outside
	ln -sfn "$PWD/outside" disk/tmp
	refuses "cp planted outside/perf-1.map #"
	capture
	judge
	contains shares '^- 0'
	expect "$(status lost_jit_files)" 4 "refused files"
}

test_a_huge_map_crowds_out_nobody() {
	record_shell --snapshot-memory=8M
	generate_and_wait write "$(line $A dropped)" fill 100000 write "$(line $B newest)" \
		spin $B 0.3 newest spin $A 0.1 - await go
	eventually status_at_least lost_jit_names 80000
	generate fill 3000 write "$(line $A other)" spin $A 0.3 other
	capture
	judge
	named 100 other
	named 90 newest
	between "$(status memory_jit)" $((1 << 19)) $((2 << 20)) "the names' memory"
	kill_and_recover
	judge
	named 90 other newest
}

test_a_small_store_costs_no_names() {
	need_mounts
	mkdir disk
	mount -t tmpfs -o size=6M,mode=700 none disk
	PERF_SNAPSHOT_STORE=$PWD/disk record_shell --snapshot-memory=64M
	generate_and_wait write "$(line $A first)" spin $A 0.3 first await more fill 80000 \
		write "$(line $B second)" spin $B 0.3 second await go
	eventually compgen -G 'disk/*/jit.*'
	touch more
	eventually status_at_least memory_jit 6000000
	expect_none "$(compgen -G 'disk/*/jit.*' || :)" "logs in the store"
	between "$(status lost_store)" 1 9 "what the store had no room for"
	touch go
	run wait
	capture
	judge
	named 90 first second
}

test_rotation_removes_the_symbols() {
	record_shell --switch-max-files=1 --snapshot-window=500ms
	for name in first second; do
		: >truth
		sleep 0.5
		generate write "$(line $A $name)" spin $A 0.1 $name
		capture
	done
	judge
	named 100 second
	expect "$(find '.debug/[jit]' -name elf | wc -l)" 1 "files of symbols"
}

test_dwarf_call_graphs() {
	record_shell --call-graph dwarf,512 -F 250
	generate write "$(line $A first)" spin $A 0.3 first
	capture
	judge
	named 100 first
	for reader in "$STOCK" "$PERF"; do
		STOCK=$reader report -i "$file" --no-children -g none --sort sym
		contains rows '\[\.\] first'
	done
}

# mostly PATTERN: over half of $file's samples in generated code have such a name
mostly() {
	between "$(samples "$file" "$1.*/jit-[0-9]+\)")" "$(samples "$file" //anon) / 2 + 20" 1e9 \
		"samples of $1"
}

SPIN_JS='function hotLoop(n) { let s = 0; for (let i = 0; i < n; i++) s += i % 7; return s }
	 for (const end = Date.now() + 700; Date.now() < end;) hotLoop(1e5);
	 require("fs").writeFileSync("pids", process.pid + "\n")'

run_node() {
	command -v node >/dev/null || skip nodejs
	echo "$SPIN_JS" >spin.js
	at_exit tidy_up
	record_shell -g
	run "node $1 spin.js"
	sleep 0.5
	remove_maps
}

test_node_with_a_perf_map() {
	run_node --perf-basic-prof
	capture
	mostly hotLoop
	rm -r .debug
	kill_and_recover
	mostly hotLoop
}

test_node_with_a_jitdump() {
	run_node --perf-prof
	rm jit*
	capture
	mostly hotLoop
}

# Kills the recorder, and sets $file to its last window.
kill_and_recover() {
	stop_with KILL
	file=$("$PERF" snapshot recover -o perf.data | tail -n 1)
}

test_a_damaged_store_gives_no_wrong_name() {
	record_shell
	generate load $A first spin $A 0.2 first load $B second spin $B 0.2 second \
		load $B third spin $B 0.2 third
	sleep 0.4
	stop_with KILL
	sed -i s/third/thirt/ "$PERF_SNAPSHOT_STORE"/perf-snapshot."$recorder".*/jit.*
	refused 'is damaged' "$PERF" snapshot recover -o perf.data
	file=$(cat refused.out)
	judge
	named 100 first
}

# It lists its code twice: when jcmd asks, after the first take, and as it exits.
test_java() {
	command -v javac >/dev/null || skip "a JDK"
	cat >Spin.java <<-'EOF'
	class Spin {
		static long total;
		static void early(int n) { for (int i = 0; i < n; i++) total += i % 7; }
		static void late(int n) { for (int i = 0; i < n; i++) total += i % 11; }
		static long now() { return System.currentTimeMillis(); }
		public static void main(String[] args) throws Exception {
			for (long end = now() + 500; now() < end;) early(10000);
			System.out.println("waiting");
			while (!new java.io.File("go").exists()) Thread.sleep(10);
			for (long end = now() + 500; now() < end;) late(10000);
		}
	}
	EOF
	javac Spin.java
	at_exit tidy_up
	record_shell -g --snapshot-window=60s
	run "java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:-Inline Spin >said &
	     echo \$! >pids"
	eventually grep -qs waiting said
	snapshot take >/dev/null
	jcmd "$(cat pids)" Compiler.perfmap >/dev/null
	file=$(snapshot dump)
	between "$(samples "$file" 'void Spin.early\(int\)')" 30 1e9 "samples of early()"
	touch go
	run wait
	sleep 0.5
	remove_maps
	capture
	between "$(samples "$file" 'void Spin.late\(int\)')" 30 1e9 "samples of late()"
	between "$(samples "$file" 'void Spin.early\(int\)')" 30 1e9 "samples of early()"
}

main "$@"
