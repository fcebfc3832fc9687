#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record --switch-in. Most tests run with BPF and with perf's own filter.
# shellcheck disable=SC2016 # conditions for awk
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# perf record otherwise takes up to a second to end.
QUICK=(-N --no-bpf-event)
SWITCHES=$WORK/switches

need_bpf() {
	[ -e /sys/kernel/btf/vmlinux ] || skip "a kernel with BTF"
}

# each_filter FUNCTION: runs it with $HOW set to either form of the option
each_filter() {
	need_witness
	for HOW in --switch-in=perf --switch-in=bpf; do
		echo "with $HOW"
		[ "$HOW" = --switch-in=perf ] || need_bpf
		mkdir "${HOW#*=}"
		cd "${HOW#*=}"
		"$1"
		cd ..
	done
}

trace() {
	"$PERF" record "$HOW" -k mono --no-bpf-event "$@" 2>recorder.log
}

# switches [FILE]: lists them in 'switches', as TIME CPU PREV STATE NEXT PREV_COMM NEXT_COMM
switches() {
	local when='\[([0-9]+)\] +([0-9.]+):' next='next_comm=(.*) next_pid=([0-9]+)'
	local prev='prev_comm=(.*) prev_pid=([0-9]+) .* prev_state=([^ ]+)'

	script "${1:-perf.data}" --ns -G -F sw:time -F hw:time -F trace:cpu,time,trace >script.out
	sed -nE "s/^ *$when $prev ==> $next .*/\2 \1 \4 \5 \7 \3 \6/p" script.out >switches
}

count() {
	awk "$1 { n++ } END { print n + 0 }" switches
}

# Some VMs' kernels give nobody the tracepoint for a switch from the VM's own agent, however
# busy that is. A stock recorder of switch records and tracepoints tells which those were.
need_witness() {
	need_tracepoints
	mkfifo "$HOME"/witness.{ctl,ack}
	"$STOCK" record "${QUICK[@]}" -a -m 8M --synth=no --switch-events \
		-e sched:sched_switch -o - \
		--control "fifo:$HOME/witness.ctl,$HOME/witness.ack" >"$HOME/witness" 2>/dev/null &
	flush_witness
}

# It reads its rings between two commands.
flush_witness() {
	for _ in 1 2; do
		asks 'ping\n' ack 5<>"$HOME/witness.ctl" 6<>"$HOME/witness.ack"
	done
}

# untraced TID...: how many switches to those threads had no tracepoint
untraced() {
	flush_witness
	"$STOCK" script -i - --show-switch-events -F tid,cpu,trace <"$HOME/witness" 2>/dev/null |
		awk -v tids=" $* " '/ next_pid=/ { traced[$2] = $(NF - 1) }
			/_WIDE IN / { n += traced[$2] != "next_pid=" $1 && index(tids, " " $1 " ")
				      traced[$2] = "" }
			END { print n + 0 }'
}

# none_missing COUNT TID...: so many switch-ins of those threads are not in the file
none_missing() {
	[ "$1" -le 0 ] || between "$1" 0 "$(untraced "${@:2}")" "missing switch-ins"
}

# The thread's switches are in and out by turns, so none is missing or twice there.
alternates() {
	local outs ins

	read -r outs ins < <(awk -v tid="$1" '$3 == tid || $5 == tid {
		side = $3 == tid ? "out" : "in"; twice[side] += side == last; last = side }
		END { print twice["out"] + 0, twice["in"] + 0 }' switches)
	expect "$ins" 0 "switch-ins of $1 that follow another"
	none_missing "$outs" "$1"
}

# naps_are COUNT: alpha slept so often, and came back each time that it left
naps_are() {
	local tid surplus=$(($(count '$7 == "alpha"') - $(count '$6 == "alpha"')))

	tid=$(awk '$6 == "alpha" { print $3; exit }' switches)
	# A nap may be over before the thread has left the CPU.
	between "$(count '$6 == "alpha" && $4 == "S"')" "$1 * 0.95" "$1" sleeps
	[ $surplus -le 1 ] || fail "$surplus more ins than outs"
	none_missing $((-1 - surplus)) "$tid"
	alternates "$tid"
}

# agrees_with_kernel THREADS: by what the workload 'switches' printed into 'truth'
agrees_with_kernel() {
	local missing

	expect "$(wc -l <truth)" "$1" threads
	missing=$(awk 'NR == FNR { want[$1] = $2; until[$1] = $3; next }
	     $3 in want && $1 < until[$3] { outs[$3]++ }
	     $5 in want && $1 < until[$5] { ins[$5]++ }
	     END { for (tid in want) if (outs[tid] != want[tid] || ins[tid] != want[tid] + 1) {
		print tid ": " outs[tid] " out, " ins[tid] " in; the kernel has " \
			want[tid] >"/dev/stderr"
		bad += outs[tid] != want[tid] || ins[tid] > want[tid]
		missing += want[tid] + 1 - ins[tid] }
		print missing + 0; exit bad }' truth switches) || fail "counts differ"
	none_missing "$missing" "$(cut -d' ' -f1 truth | xargs)"
}

# Attaches to $target, a shell that runs what 'run' gives it.
attach() {
	local option=$1

	shift
	mkfifo shell.in shell.done
	exec 7<>shell.in 8<>shell.done
	open_control
	bash shell.in 7>&- 8>&- &
	target=$!
	run true
	"$PERF" record "$HOW" -k mono --no-bpf-event "$option" $target --control fifo:ctl,ack "$@" \
		2>recorder.log &
	recorder=$!
	asks 'ping\n' ack
}

detach() {
	asks 'stop\n' ack
	wait "$recorder"
	switches
}

test_guide() {
	need_witness
	chrt --fifo 1 true || skip "real-time priority"
	blocks "$ROOT/Documentation/guide-switch-in.md" c >sleeps.c
	blocks "$ROOT/Documentation/guide-switch-in.md" sh >guide.sh
	PATH=$(dirname "$PERF"):$PATH bash -e guide.sh >out 2>recorder.log
	# A page that is not cached, or a migration, is a switch too.
	between "$(head -1 out)" 95 100 "switch-outs"
	between "$(tail -1 out)" 0 110 "switch-ins"
	none_missing $(($(head -1 out) - 1 - $(tail -1 out))) \
		"$(sed -n '/prev_comm=sleeps /{s/.*prev_pid=\([0-9]*\).*/\1/p;q}' switches.txt)"
}

beside_other_options() {
	local options

	for options in "" "-e sched:sched_switch" "-e sched:sched_switch -e cpu-clock -F 10" \
		"-e cpu-clock -c 100000000" "-e sched:sched_sw*" \
		"-g" "-z" "--aio -z" "--threads -z" "--latency" \
		"-e {cpu-clock,sched:sched_switch}"; do
		echo "and $options"
		read -ra options <<<"$options"
		rm -rf perf.data
		trace "${options[@]}" -- "$ALPHA" naps 50 >/dev/null
		switches
		naps_are 50
	done
}
test_beside_other_options() { each_filter beside_other_options; }

pipe_output() {
	trace -o - -- sh -c "exec $ALPHA naps 50 >/dev/null" >piped
	switches - <piped
	naps_are 50
}
test_pipe_output() { each_filter pipe_output; }

migration() {
	trace -- "$SWITCHES" 1 8 300 >truth
	switches
	agrees_with_kernel 8
	expect_none "$(cut -d' ' -f1,2 switches | uniq -d)" "switches recorded twice"
}
test_migration() { each_filter migration; }

short_lived_threads() {
	trace -- sh -c "$SWITCHES 250 4 1; true" >truth
	switches
	agrees_with_kernel 1000
}
test_short_lived_threads() { each_filter short_lived_threads; }

attached() {
	local option

	for option in -p -t; do
		rm -f shell.* ctl ack
		attach $option
		"$ALPHA" naps 500 >/dev/null &
		run "$SWITCHES 2 2 20 >truth; $ALPHA naps 50 >/dev/null"
		detach
		agrees_with_kernel 4
		alternates $target
		between "$(count "\$5 == $target")" 2 1000 "switch-ins of the shell"
		# The namesake is there only as the other side of the target's switches.
		expect "$(count "(\$3 == $! && \$5 == 0) || (\$3 == 0 && \$5 == $!)")" 0 \
			"a namesake's"
		wait $!
	done
}
test_attached() { each_filter attached; }

test_user() {
	need_witness
	need_idle_user
	refused "no process" "$PERF" record --switch-in -u news -- true
	cp "$ALPHA" .
	chmod a+x .
	mkfifo -m 666 go
	setpriv --reuid news sh -c 'read -r _ <go; ./alpha naps 50' >/dev/null &
	target=$!
	eventually grep -qx sh /proc/$target/comm
	open_control
	"$PERF" record --switch-in "${QUICK[@]}" -u news --control fifo:ctl,ack 2>recorder.log &
	asks 'ping\n' ack
	echo >go
	wait $target $!
	switches
	naps_are 50
}

reused_id() {
	local old

	attach -p
	run "$BETA naps 5 >/dev/null & wait; echo \$! >old"
	old=$(cat old)
	"$ALPHA" naps-as 50 "$old" >/dev/null || skip "clone3 with set_tid"
	detach
	between "$(count "\$5 == $old && \$7 == \"beta\"")" 4 100 \
		"switch-ins of the id's first owner"
	expect "$(count "\$7 == \"alpha\" && \$3 != $target")" 0 "switch-ins of its new owner"
}
test_reused_id() { each_filter reused_id; }

pid_namespace() {
	unshare -pf --mount-proc true || skip "PID namespaces"
	unshare -pf --mount-proc "$PERF" record "$HOW" -- "$ALPHA" naps 50 >/dev/null 2>recorder.log
	switches
	naps_are 50
}
test_pid_namespace() { each_filter pid_namespace; }

no_inherit() {
	trace --no-inherit -- sh -c "$ALPHA naps 50; true" >/dev/null
	switches
	between "$(count '$7 == "sh"')" 1 20 "the parent's switch-ins"
	expect "$(count '$6 != "sh" && $7 != "sh"')" 0 "switches without the parent"
}
test_no_inherit() { each_filter no_inherit; }

enable_and_disable() {
	attach -p -D -1
	run "$BETA naps 30 >/dev/null"
	asks 'enable\n' ack
	run "$ALPHA naps 50 >/dev/null"
	asks 'disable\n' ack
	run "$BETA naps 30 >/dev/null"
	asks 'enable\n' ack
	run "$SWITCHES 1 2 20 >truth"
	detach
	naps_are 50
	agrees_with_kernel 2
	expect "$(count '$6 == "beta" || $7 == "beta"')" 0 "switches while disabled"
}
test_enable_and_disable() { each_filter enable_and_disable; }

delay() {
	trace -D 1000 -- sh -c "$BETA naps 5; sleep 2; $ALPHA naps 50" >/dev/null
	switches
	naps_are 50
	expect "$(count '$6 == "beta" || $7 == "beta"')" 0 "switches before the delay"
}
test_delay() { each_filter delay; }

stacks() {
	local start

	printf '#!/bin/sh\nexec "$@"\n' >wrapper
	chmod +x wrapper
	for start in env "taskset -c 0" ./wrapper; do
		# shellcheck disable=SC2086 # a command and its arguments
		trace --call-graph dwarf -- $start "$ALPHA" naps 50 >/dev/null
		switches
		naps_are 50
		"$PERF" script --no-inline -F comm,event,ip,sym -F trace:comm,trace,ip,sym \
			2>/dev/null |
			awk -v RS= '/prev_comm=alpha .*prev_state=S/ && / main\n/' \
			ORS='\n\n' >stacks
		expect "$(grep -c prev_comm stacks)" "$(count '$6 == "alpha" && $4 == "S"')" \
			"stacks to main"
	done
}
test_stacks() { each_filter stacks; }

dwarf_loses_nothing() {
	trace --call-graph dwarf -- "$SWITCHES" 1 4 300 >truth
	switches
	agrees_with_kernel 4
}
test_dwarf_loses_nothing() { each_filter dwarf_loses_nothing; }

nothing_foreign() {
	local neighbour

	chrt --fifo 1 true || skip "real-time priority"
	# It has the CPU while the target sleeps, ahead of whatever else wants that.
	mkfifo go
	chrt --fifo 1 taskset -c 0 sh -c "read -r _ <go; exec $BETA spin 0.3" >/dev/null &
	neighbour=$!
	trace --call-graph dwarf --intr-regs -d -e sched:sched_switch -- \
		chrt --fifo 2 taskset -c 0 sh -c "echo >go; exec $ALPHA naps 50" >/dev/null
	wait $neighbour
	switches
	naps_are 50
	between "$(count "\$3 == $neighbour")" 10 1000 "switches from the neighbour"
	"$STOCK" script -D 2>/dev/null >dump
	! grep -E "PERF_RECORD_(MMAP2?|COMM|FORK).*\b$neighbour\b" dump ||
		fail "records of the neighbour"
	awk -v RS= "/PERF_RECORD_SAMPLE.*: $neighbour\\/$neighbour:/" dump >foreign
	expect "$(grep -c ': 0 period: 1 addr: 0$' foreign)" "$(count "\$3 == $neighbour")" \
		"no addresses"
	! grep -E 'chain: nr:[1-9]|regs: mask 0x[1-9a-f].*(32|64)-bit|ustack: size [1-9]' foreign ||
		fail "stacks or registers of the neighbour"
}
test_nothing_foreign() { each_filter nothing_foreign; }

# It also holds our records, field by field, against the tracepoint's.
beside_stock_recorder() {
	open_control
	"$STOCK" record -a -m 4M -k mono -e sched:sched_switch -o all.data --control fifo:ctl,ack \
		2>stock.log &
	local stock=$!

	asks 'ping\n' ack
	# With another priority than its neighbours', so that the two of a switch differ.
	trace -- sh -c "nice -n 1 $ALPHA naps 50; true" >/dev/null &
	"$SWITCHES" 1 2 200 >truth
	wait $!
	asks 'stop\n' ack
	wait $stock
	ALL_TASKS=1 switches all.data
	agrees_with_kernel 2

	script perf.data -F sw:time -F hw:time -F trace:trace | grep 'next_comm=alpha ' >ours
	ALL_TASKS=1 script all.data -F trace:trace >all
	grep -m "$(wc -l <ours)" "$(grep -om1 'next_comm=alpha next_pid=[0-9]* ' ours)" all >theirs
	between "$(wc -l <ours)" 45 1000 switch-ins
	diff ours theirs >&2 || fail "our switch-ins are not the tracepoint's"
}
test_beside_stock_recorder() { each_filter beside_stock_recorder; }

timehist() {
	local pid ran waited

	[ -e /proc/self/schedstat ] || skip schedstat
	mkfifo never
	cat >work.sh <<-'EOF'
		exec 3<>never
		for ((i = 0; i < 100; i++)); do
			for ((j = 0; j < 1000; j++)); do :; done
			read -rt 0.01 <&3
		done
		read -r counts </proc/$$/schedstat
		echo $$ $counts >truth
		read -rt 0.001 <&3 || true
	EOF
	trace -- bash work.sh
	read -r pid ran waited _ <truth
	"$STOCK" sched timehist 2>/dev/null | grep -F "bash[$pid]" >stays
	matches_cpu_time "$(awk '{ ms += $6 } END { print ms }' stays)" "$ran / 1e6" "run time"
	between "$(awk '{ ms += $4 } END { print ms }' stays)" 990 "1500 + $waited / 1e6" \
		"wait time"
	"$PERF" sched timehist 2>/dev/null | tail -n +4 >ours
	diff stays ours >&2 || fail "our rows are not just stock's for the target"
}
test_timehist() { each_filter timehist; }

# 60000 switches on CPU 0. The target's own ring has room for them, and that of the switch-ins not.
# overflow [COMMAND]: the recorder finds the command when it goes on, before it reads the rings.
overflow() {
	suspend_recorder
	run "taskset -c 0 $STOCK bench sched pipe -l 30000 >/dev/null"
	[ $# = 0 ] || echo "$1" >&5
	kill -CONT "$recorder"
}

losses_are_counted() {
	# At most so many switches fit into the ring, and one takes at most so many records.
	local room=$(((4 << 20) / 128)) records=3 rounds=2 kept lost

	attach -p -e sched:sched_switch -m 8M
	[ "$HOW" != --switch-in=bpf ] || room=$(((1 << 20) / 80)) records=1
	overflow
	# The kernel tells of the first loss with the ring's next record. The second has none.
	asks 'ping\n' ack
	asks 'ping\n' ack
	overflow disable
	answers ack
	asks 'stop\n' ack
	wait "$recorder"
	LOSSY=1 script perf.data --show-lost-events -F trace:event >events
	contains recorder.log 'and lost'
	kept=$(grep -c 'sched_switch: *$' events)
	lost=$(awk '/PERF_RECORD_LOST / { n += $NF } END { print n }' events)
	between "$kept" "$rounds * 50000" 1e9 "switches kept"
	between "$lost" "$kept - $rounds * $room" "$kept * $records" "records lost"
	expect "$(awk -v least=$((kept / rounds - room)) \
		'/PERF_RECORD_LOST / && $NF >= least' events |
		wc -l)" $rounds "overflows told"
}
test_losses_are_counted() { each_filter losses_are_counted; }

snapshot_queue() {
	record_shell "$HOW" -k mono -g
	run "$ALPHA naps 50 >/dev/null; $SWITCHES 2 2 20 >truth"
	capture
	stop
	switches "$file"
	naps_are 50
	agrees_with_kernel 4
	script "$file" --show-mmap-events --show-task-events -G >records
	contains records 'PERF_RECORD_MMAP2?.*alpha'
	! grep -E 'PERF_RECORD_(MMAP2?|COMM).*perf\b' records || fail "records of another task"
}
test_snapshot_queue() { each_filter snapshot_queue; }

# The other task's samples must not count as the target's parallelism.
test_latency() {
	need_tracepoints
	taskset -c 0 "$BETA" spin 20 >/dev/null &
	HOW=--switch-in trace --latency -- taskset -c 0 "$ALPHA" spin 0.5 >/dev/null
	switches
	between "$(count '$3 != 0 && $7 == "alpha"')" 2 1e6 "switches from other tasks"
	report --latency -s comm,parallelism
	between "$(awk '$3 == "alpha" && $4 == 1 { print $1; exit }' rows)" 95 100 "alpha's latency"
}

# same_latency OPTION...: from the tracepoint, and from a stock recorder's switch records
same_latency() {
	local options=(-F "latency,comm" --comms "phases,worker" --percentage relative)
	local share='$2 == "phases" { print $1; exit }' clock=cpu-clock/period=100000/ scope

	echo "with $*"
	rm -f perf.data
	"$STOCK" record -o truth.data "${QUICK[@]}" --switch-events --sample-cpu -e $clock -- \
		"${AS[@]}" "$PERF" record "${QUICK[@]}" -e $clock "$@" -- "$WORK/phases" 2 4 20 30 \
		>/dev/null 2>recorder.log
	report -i truth.data --latency-scope=process "${options[@]}"
	mv rows truth
	for scope in all process; do
		report --latency-scope=$scope "${options[@]}"
		contains out "method: switches"
		# With -a, all of the machine's threads are another scope than the truth's.
		[[ $scope$* != all*" -a" ]] || continue
		between "$(awk "$share" rows) - $(awk "$share" truth)" -2 2 "error of $scope"
	done
}

test_latency_from_the_tracepoint() {
	need_tracepoints
	# A neighbour, whose time on the target's CPUs must not count.
	"$BETA" naps 100000 >/dev/null &
	same_latency --switch-in
	same_latency --switch-in=perf --tail-synthesize
	same_latency --wakeups
	same_latency --wakeups -a
	unshare -pf --mount-proc true || skip "PID namespaces"
	AS=(unshare -pf --mount-proc)
	same_latency --switch-in
}

test_latency_needs_both_directions() {
	need_tracepoints
	"$STOCK" record "${QUICK[@]}" -e cpu-clock -e sched:sched_switch --sample-cpu \
		true 2>recorder.log
	refused 'no context switches' "$PERF" report --latency
	# Only the command line tells of a filter, and mainline's stock perf does not store it.
	"$PERF" record "${QUICK[@]}" -a -e cpu-clock -e sched:sched_switch \
		--filter 'prev_pid == 0' true 2>recorder.log
	refused 'no context switches' "$PERF" report --latency-from=switches
	"$STOCK" record "${QUICK[@]}" -a -e cpu-clock -e sched:sched_switch true 2>recorder.log
	report --latency-from=switches
	contains out "method: switches"
}

# The target is one thread. A wake-up's sample is of the waker, which may be on another CPU.
test_latency_leaves_wakers_out() {
	need_tracepoints
	[ "$(nproc)" -ge 2 ] || skip "two CPUs"
	mkfifo pipe
	taskset -c 1 bash -c \
		'exec 3>pipe 4<> <(:); for _ in {1..20}; do read -rt 0.01 <&4; echo >&3; done' &
	taskset -c 0 "$PERF" record "${QUICK[@]}" --latency --wakeups -e cpu-clock -- \
		bash -c 'while read -r; do for ((i = 0; i < 1000; i++)); do :; done; done <pipe' \
		2>recorder.log
	between "$(script perf.data -F sw:tid -F trace:tid,event | grep -c " $! .*sched_waking")" \
		1 1000 "wake-ups by the stranger"
	report -F parallelism,pid --comms bash \
		--pid "$("$STOCK" script -F sw:pid -F trace: | head -n 1 | xargs)"
	expect "$(sort -n rows | awk 'END { print $1 }')" 1 "most threads at once"
}

# locked KB COMMAND...: as in a container, and as a user who has the kernel's allowance alone
locked() {
	local caps=+perfmon,+bpf,+dac_override

	prlimit --memlock=$(($1 * 1024)) setpriv --reuid 65533 \
		--inh-caps $caps --ambient-caps $caps "${@:2}" 2>recorder.log
}

need_memlock_limit() {
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -ge 0 ] || skip "perf_event_paranoid >= 0"
	locked "$1" "$STOCK" record "${QUICK[@]}" true || skip "CAP_PERFMON, and ulimit -l $1"
}

test_low_memlock_limit() {
	local how

	need_witness
	need_memlock_limit 0
	for how in "record --switch-in" "record --switch-in=perf" "record --wakeups" \
		   "wall record --wakeups" "record --wakeups -a"; do
		[[ $how != wall* ]] || offers wall record || continue
		echo "$how"
		# shellcheck disable=SC2086 # a command and its options
		locked 0 "$PERF" $how "${QUICK[@]}" -- "$ALPHA" naps 10 >/dev/null
		ALL_TASKS=1 LOSSY=1 switches
		between "$(count '$7 == "alpha"')" 1 1000 switch-ins
		grep -q 'and lost' script.err || naps_are 10
	done
}

# The rings get what the limit has room for: at least half, as their sizes are powers of two.
test_rings_grow_to_the_limit() {
	local cpus limit=4096

	need_tracepoints
	need_memlock_limit $limit
	offers wall record || skip "perf wall"
	cpus=$(getconf _NPROCESSORS_ONLN)
	locked $limit "$PERF" wall record "${QUICK[@]}" -- sh -c 'cat /proc/$PPID/smaps' >smaps
	limit=$((limit + cpus * $(cat /proc/sys/kernel/perf_event_mlock_kb)))
	between "$(grep -A1 -F '[perf_event]' smaps |
		awk '/^Size/ { kb += $2 } END { print kb }')" "$limit / 2" $limit "KB of rings"
}

test_hotspot_reads_it() {
	local parser

	need_tracepoints
	parser=$(compgen -G '/usr/lib/*/libexec/hotspot-perfparser') || skip "Debian's hotspot"
	HOW=--switch-in trace --call-graph dwarf -- "$ALPHA" naps 50 >/dev/null
	"$parser" --input perf.data --print-stats >stats
	between "$(sed -n 's/^samples: //p' stats)" 90 1e6 "samples, of 50 naps in both directions"
	expect "$(sed -n 's/^samples: //p' stats)" "$(script perf.data -G -F time | wc -l)" samples
}

test_falls_back_without_bpf() {
	need_witness
	AS=(setpriv --bounding-set "-bpf,-sys_admin")
	"${AS[@]}" "$PERF" record --switch-in -- "$ALPHA" naps 50 >/dev/null 2>recorder.log
	contains recorder.log 'cannot use BPF'
	switches
	naps_are 50
	refused 'needs BPF and BTF' "${AS[@]}" "$PERF" record --switch-in=bpf true
}

test_unprivileged() {
	need_nobody
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -ge 0 ] || skip "perf_event_paranoid >= 0"
	refused 'needs root.*CAP_PERFMON' "${AS[@]}" "$PERF" record --switch-in true
	contains refused.err --switch-events
}

test_refusals() {
	need_tracepoints
	refused 'use -e sched:sched_switch' "$PERF" record --switch-in -a true
	refused 'use --snapshot-queue' "$PERF" record --switch-in --overwrite true
	refused 'needs timestamps' "$PERF" record --switch-in --no-timestamp true
	refused 'no filter' \
		"$PERF" record --switch-in -e sched:sched_switch --filter 'next_pid > 1' true
	refused 'takes bpf or perf' "$PERF" record --switch-in=both true
	"$PERF" record '--switch-in= Perf ' true 2>recorder.log
}

main "$@"
