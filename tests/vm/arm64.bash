# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# arm64 with 32 CPUs and a PMU, on any kernel. A cycle is a nanosecond there, even when idle.
# shellcheck disable=SC2016 # programs for awk
GUEST_ARCH=arm64
# shellcheck source=tests/vm/rig.bash
. "$(dirname "${BASH_SOURCE[0]}")/rig.bash"

test_snapshot_on_cycles() {
	local one two

	guest <<-'END'
	perf record -a -g -N -e cycles -c 2000000 --snapshot-queue --snapshot-window=500ms 2>record.err &
	until grep -q 'Queue of' record.err; do kill -0 $!; sleep 0.1; done
	taskset -c 31 alpha spin 0.2 >alpha.ms
	perf snapshot take one >one.id
	sleep 0.6
	taskset -c 17 beta spin 0.1 >beta.ms
	perf snapshot take two >two.id
	ls >before-dump
	perf snapshot dump >dumped
	kill $!
	wait $! || true
	END
	! grep perf.data before-dump || fail "written before the dump"
	{ read -r one; read -r two; } <dumped
	"$STOCK" evlist -f -i "${one##*/}" >events
	contains events cycles
	guest_script "${one##*/}" -G -F comm,cpu,ip,sym >one
	guest_script "${two##*/}" -G -F comm,cpu,ip,sym >two
	near "$(grep -c 'alpha .*\[031\]' one) * 2" "$(cat alpha.ms)" 10 "alpha's samples, in ms"
	near "$(grep -c 'beta .*\[017\]' two) * 2" "$(cat beta.ms)" 10 "beta's samples, in ms"
	contains one spin_alpha
	contains two spin_beta
	! grep beta one || fail "the first has samples from after its take"
	! grep alpha two || fail "the second has samples from before its window"
	expect "$(grep -oE '\[[0-9]{3}\]' two | sort -u | wc -l)" 32 "CPUs with samples"
}

# The module is loaded after the start. On 6.1, records have the upper layer's inode
# for a file that has been copied up, and stat() the lower's.
test_snapshot_on_overlayfs() {
	CPUS=1 guest <<-'END'
	mkdir /tmp/layers view
	mount -t tmpfs none /tmp/layers
	mkdir /tmp/layers/lower /tmp/layers/upper /tmp/layers/work
	cp /bin/alpha /tmp/layers/lower/app
	perf record -a -e cycles -c 200000 --snapshot-queue 2>record.err &
	until grep -q 'Queue of' record.err; do kill -0 $!; sleep 0.1; done
	insmod /job/overlay
	mount -t overlay -o lowerdir=/tmp/layers/lower,upperdir=/tmp/layers/upper,workdir=/tmp/layers/work \
		none view
	chmod go-r view/app
	sleep 0.1
	view/app spin 0.05 >alpha.ms
	for i in $(seq 3000); do : <view/app; done 2>/dev/null
	sleep 0.5
	cp /bin/beta view/app
	umount view
	kill $!
	wait $! || true
	perf script -i perf.data.2* -F comm,ip,sym,dso >samples
	rm -r .debug
	END
	near "$(grep -c 'app .* spin_alpha' samples) / 5" "$(cat alpha.ms)" 10 "the program's samples, in ms"
	between "$(grep -c ' ovl_' samples)" 1 1000 "samples in the module"
	guest_script perf.data.2* -F ip,dso >objects
	between "$(grep -c overlay objects)" "$(grep -c ' ovl_' samples)" 1000 "samples in its map"
}

# on_cpu FILE COMM CPU: milliseconds, by samples of 2 ms each
on_cpu() {
	guest_script "$1" -G -F comm,cpu,ip,sym | grep -c "$2 .*\[00$3\].* spin_$2" | awk '{ print 2 * $1 }'
}

# CPU 2 goes and comes back, and CPU 3 is offline at the start. One recorder has the whole
# machine, and one a shell's children.
test_snapshot_through_hotplug() {
	local name

	CPUS=4 guest <<-END
	cpus=/sys/devices/system/cpu
	echo 0 >\$cpus/cpu3/online
	mkfifo job done
	sh -c 'while read -r line; do eval "\$line"; echo >done; done' <>job &
	shell=\$!
	run() { echo "\$*" >job; cat done; }
	start() {
		name=\$1; shift
		perf record -N -e cycles -c 2000000 -o \$name --snapshot-queue "\$@" \
			--snapshot-on-event=$CALLS 2>\$name.err &
		echo \$! >\$name.pid
		until grep -q 'Queue of' \$name.err; do kill -0 \$!; sleep 0.05; done
	}
	ask() { name=\$1; shift; perf snapshot -p \$(cat \$name.pid) "\$@"; }
	start all -a -e page-faults
	start tasks -p \$shell --sample-cpu -e page-faults
	echo 0 >\$cpus/cpu2/online
	sleep 0.3
	ask all status -j >offline.json
	echo 1 >\$cpus/cpu2/online
	echo 1 >\$cpus/cpu3/online
	sleep 0.05
	run 'taskset -c 2 alpha spin 0.1 >alpha.ms; taskset -c 3 beta spin 0.1 >beta.ms'
	run 'taskset -c 3 ticker 5 >calls; taskset -c 2 ticker 5 >>calls'
	for name in all tasks; do
		ask \$name status -j >\$name.json
		mv \$(ask \$name dump 1) \$name.data
	done
	# With no swap, hibernation gives up once it has had all CPUs but one offline.
	echo disk >/sys/power/state || true
	sleep 2.5
	taskset -c 1 alpha spin 0.1 >woken.ms
	ask all status -j >woken.json
	mv \$(ask all dump \$(ask all take)) woken.data
	END
	for name in all tasks; do
		near "$(on_cpu $name.data alpha 2)" "$(cat alpha.ms)" 15 "$name: ms on the CPU that came back"
		near "$(on_cpu $name.data beta 3)" "$(cat beta.ms)" 15 "$name: ms on the CPU that came late"
		expect "$(pick $name.json '.taken + .suppressed')" "$(paste -sd+ calls | bc)" "$name: hits"
	done
	expect "$(pick offline.json .unrecorded)" "CPU 2 (offline)" "while it is offline"
	contains all.err 'not recording CPU 2 .offline.'
	expect "$(pick all.json '.gaps, .unrecorded')|$(pick tasks.json .gaps)" "2 |1" gaps
	between "$(pick all.json .gap_time)" 0.3 1 "seconds offline"
	near "$(on_cpu woken.data alpha 1)" "$(cat woken.ms)" 15 "ms after a suspend"
	expect "$(pick woken.json .gaps)" 5 "gaps after a suspend"
}

test_snapshot_has_switch_ins_after_hotplug() {
	local how

	CPUS=2 guest <<-'END'
	cat >job <<'JOB'
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 1 >/sys/devices/system/cpu/cpu1/online
	sleep 0.1
	switches 1 2 40
	JOB
	for how in bpf perf; do
		perf record -N --switch-in=$how --wakeups --snapshot-queue -o $how -- sh -e job \
			>truth.$how 2>record.err
		mv $how.2* $how.data
	done
	END
	for how in bpf perf; do
		guest_script $how.data -G -F trace:cpu,event,trace >events
		# Two threads nap 40 times each, on the two CPUs in turn.
		between "$(grep -c '.001.*sched_waking: comm=switches' events)" 38 50 "$how: wake-ups"
		between "$(grep -c '.001.*sched_switch.*next_comm=switches' events) - \
			$(grep -c '.001.*sched_switch: prev_comm=switches' events)" -1 4 "$how: ins less outs"
	done
}

# instructions FILE LABEL: the median, as other CPUs' instructions leak into a few batches
instructions() {
	jq -s --arg name "$2" '[.[] | select(.label == $name and (.event | test("^instructions")))
		| ."counter-value" | tonumber] | sort | .[length / 2 | floor]' "$1"
}

test_batches_on_instructions() {
	local access short

	guest <<-'END'
	for access in 0 1; do
		echo $access >/proc/sys/kernel/perf_user_access
		perf stat --batch -j -o rows.$access -e instructions:u,cycles:u -- \
			loop 100 1000 51000 >io.$access
	done
	perf batch record -o perf.batch -e instructions:u -- loop 100 1000 51000 >/dev/null
	perf batch report -j -i perf.batch >report
	END
	for access in 0 1; do
		grep '^{' rows.$access >rows
		expect "$(pick rows .batch | tr ' ' '\n' | sort -u | wc -l)" 200 batches
		short=$(instructions rows 1000)
		between "$short" 2000 2600 "1,000 turns, perf_user_access=$access"
		expect $(($(instructions rows 51000) - short)) 100000 "50,000 turns more"
	done
	between "$(awk '/^syscr/ { print $2 }' io.0)" 400 1000 "read() calls without user access"
	between "$(awk '/^syscr/ { print $2 }' io.1)" 0 20 "read() calls with user access"
	"$PERF" batch report -j -i perf.batch >here
	contains here instructions
	diff <(jq -c . report) <(jq -c . here) >&2 || fail "the host's report differs from the guest's"
}

# sum FILE EVENT [CPU]: of the rows of perf stat -A -x,
sum() {
	awk -F, -v event="$2" -v cpu="${3:-}" '$1 + 0 && $5 == event && (!cpu || $2 == cpu) { s += $3 }
		END { printf "%.0f\n", s }' "$1"
}

# The time of the last row, in nanoseconds and so in cycles.
elapsed() {
	awk -F, '$1 + 0 { last = $1 } END { printf "%.0f\n", last * 1e9 }' "$1"
}

CALLS=syscalls:sys_enter_getsid

# adds_up FILE: to the calls in FILE.calls, and on each CPU to the cycles that have passed
adds_up() {
	local cpu

	expect "$(sum "$1" $CALLS)" "$(awk '{ s += $1 } END { print s }' "$1.calls")" "calls in $1"
	for cpu in CPU{0..31}; do
		[ "$cpu" = "${OFFLINE:-}" ] ||
			near "$(sum "$1" cycles "$cpu")" "$(elapsed "$1")" 3 "$cpu's cycles in $1"
	done
}

test_leader_totals() {
	guest <<-END
	perf stat -a -A -x, -I 10 --leader-sampling -e cycles,instructions,$CALLS -o clock -- \
		taskset -c 30 ticker 300 >clock.calls
	perf stat -a -A -x, -I 10 --leader-sampling=cycles -e cycles,instructions,$CALLS -o cycles -- \
		taskset -c 30 ticker 300 >cycles.calls
	perf stat record -a -A -x, -I 10 --leader-sampling -e cycles,$CALLS -- \
		taskset -c 30 ticker 100 >recorded.calls 2>record.err
	END
	local file

	for file in clock cycles; do
		adds_up $file
		# All but the first and last rows have one interval's cycles.
		between "$(awk -F, '$5 == "cycles" { n++; good += $3 > 8.5e6 && $3 < 11.5e6 && $7 == 100 }
			END { print good / n }' $file)" 0.88 1 "share of whole rows in $file"
	done
	"$PERF" stat -x, report -A 2>recorded
	adds_up recorded
	"$STOCK" stat report 2>by-stock
	contains by-stock " $(cat recorded.calls) +$CALLS"
}

test_leader_with_more_events_than_counters() {
	local events event cpu

	events=$(printf 'armv8_pmuv3/cpu_cycles,name=c%d/,' {1..12})
	guest <<-END
	pmu=\$(basename /sys/bus/event_source/devices/armv8*)
	perf stat -a -A -x, -I 50 --leader-sampling --summary -e ${events//armv8_pmuv3/\$pmu}$CALLS \
		-o rows -- taskset -c 30 ticker 600 >rows.calls
	END
	expect "$(sum rows $CALLS)" "$(cat rows.calls)" calls
	for cpu in CPU0 CPU7 CPU30; do
		for event in c{1..12}; do
			near "$(sum rows "$event" $cpu)" "$(elapsed rows)" 10 "scaled $event on $cpu"
			near "$(grep "summary,$cpu,.*,$event," rows | cut -d, -f3)" "$(elapsed rows)" 3 \
				"summary of $event on $cpu"
		done
		# Seven counters, and two groups that take turns.
		between "$(awk -F, -v cpu=$cpu '$1 + 0 && $2 == cpu && $5 ~ /^c[0-9]/ { s += $7; n++ }
			END { print s / n }' rows)" 40 "700 / 12" "mean running percentage on $cpu"
	done
}

test_leader_with_a_cpu_offline() {
	local file

	guest <<-END
	cat >job <<'JOB'
	taskset -c 5 ticker 100
	echo 0 >/sys/devices/system/cpu/cpu5/online
	taskset -c 6 ticker 100
	sleep 0.4
	echo 1 >/sys/devices/system/cpu/cpu5/online
	sleep 0.4
	taskset -c 5 ticker 100
	JOB
	for leader in cpu-clock cycles; do
		perf stat -a -A -x, -I 20 --leader-sampling=\$leader -e cycles,$CALLS -o \$leader -- \
			sh -e job >\$leader.calls 2>\$leader.err
	done
	END
	for file in cpu-clock cycles; do
		OFFLINE=CPU5 adds_up $file
		between "$(grep -c 'CPU5,.*,cycles,.*offline' $file) * 20" 440 800 "ms marked offline"
		! grep 'CPU5,<not counted>.*,$' $file || fail "rows with no count and no mark"
		! grep '^ *[0-9].*offline' $file | grep -v CPU5, || fail "marks on other CPUs"
		near "$(sum $file cycles CPU5) + $(grep -c 'CPU5,.*,cycles,.*offline' $file) * 20e6" \
			"$(elapsed $file)" 6 "CPU5's cycles and time offline in $file"
		cat $file $file.err >said
		contains said '^# of.* offline'
	done
}

test_latency_system_wide() {
	local method

	guest <<-'END'
	for method in samples idle switches; do
		perf record -a -N -e cycles -c 1000000 --latency=$method -o $method.data -- \
			phases 24 3 30 60 >$method.truth
	done
	perf report -i switches.data --stdio --comms phases,worker --percentage relative \
		-F latency,comm >by-guest
	END
	for method in samples idle switches; do
		report -i $method.data "$SYMFS" --comms phases,worker --percentage relative -F latency,comm
		between "$(awk '$2 == "phases" { print $1; exit }' rows) - $(cat $method.truth)" -3 3 \
			"error in the serial share by $method"
		# By CPU time, the serial phase is all but hidden.
		"$STOCK" report -f -i $method.data "$SYMFS" --stdio --comms phases,worker \
			--percentage relative -s comm >by-cpu 2>err
		between "$(awk '$2 == "phases" { print $1 + 0; exit }' by-cpu)" 1 4 "serial share of CPU time"
	done
	rows_are "$(awk 'NF && !/^#/ { gsub("%", ""); $1 = $1; print }' by-guest | paste -sd'|')" \
		"the host's report against the guest's"
}

test_switch_in_with_bpf() {
	guest <<-'END'
	alpha naps 100000 &
	perf record -N -k mono --switch-in=bpf -e sched:sched_switch -- switches 2 4 40 >truth
	perf wall record -N -o wall.data -- alpha naps 50 2>wall.log
	perf wall report -i wall.data -j --by waker >wakers
	kill $!
	END
	switches_agree perf.data truth 8
	"$PERF" wall report -i wall.data -j --by thread >threads
	between "$(pick threads 'select(.comm == "alpha") | .blocked_ms')" 48 60 "ms blocked in 50 naps"
	expect_none "$(grep BPF wall.log)" "word of a fallback"
	between "$(jq -s 'map(select(.waker_comm == "[interrupt]" and
		(.stack // "" | test("^_start;.*main;.*do_nanosleep"))) | .ms) | add' wakers)" 48 60 \
		"the naps that have their whole stack"
}

# The target and the kind of stacks decide which of the program's paths the verifier follows.
test_wall_has_bpf_for_each_target() {
	local name

	CPUS=2 guest <<-'END'
	mount -t cgroup2 none /sys/fs/cgroup
	mkdir /sys/fs/cgroup/job
	alpha naps 100000 &
	echo $! >/sys/fs/cgroup/job/cgroup.procs
	for target in "p -p $!" "tree --tree -p $!" "cgroup -G job" "all -a" \
		"fp -p $! --call-graph fp" "dwarf -G job --call-graph dwarf"; do
		set -- $target
		perf wall record -N -o "$@" -- sleep 0.2 2>>wall.log
		perf wall report -i $1 -j --by thread -c alpha >$1.json
	done
	perf wall record -N -o command -- alpha naps 200 2>>wall.log
	perf wall report -i command -j --by thread >command.json
	kill $!
	END
	expect_none "$(grep BPF wall.log)" "word of a fallback"
	for name in p tree cgroup all fp dwarf command; do
		between "$(pick $name.json 'select(.comm == "alpha") | .blocked_ms')" 150 1000 \
			"$name: ms blocked in 200 ms of naps"
	done
}

test_wall_after_hotplug() {
	CPUS=2 guest <<-'END'
	mkfifo never
	cat never &
	cat >job <<'JOB'
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 1 >/sys/devices/system/cpu/cpu1/online
	sleep 1.2
	taskset 2 alpha naps 50 | cat
	JOB
	perf wall record -N -o hung.data -p $! -- sleep 0.1 2>record.err
	perf wall report -i hung.data -j --by stack >hung
	perf wall record -N -- sh -e job 2>record.err
	perf wall report -j --by waker >wakers
	END
	contains hung '"sleep".*;.*fifo_open'
	between "$(jq -s 'map(select(.comm == "alpha" and .stack) | .ms) | add' wakers)" 48 60 \
		"naps with a stack"
	between "$(jq -s 'map(select(.comm == "cat" and .waker_comm == "alpha") | .ms) | add' \
		wakers)" 48 200 "the wait for its output"
}
