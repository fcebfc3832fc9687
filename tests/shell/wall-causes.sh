#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf wall names the right cause, in scenes that have a known one.
# shellcheck source=tests/shell/wall-lib.bash
. "$(dirname "$0")/wall-lib.bash"

test_a_pool_is_one_waker() {
	need_bpf
	wall_record -- "$SCENES" pool 400
	leads_with 1 \
		'wall-scenes .* waited .* for worker \(several\), which was blocked .*answer_turns'
	grep -m1 '% ' out >first
	contains first '[5-8][0-9]% blocked in .* under await_pool, woken by worker \(several\)'
}

test_the_holder_of_a_lock() {
	need_bpf
	wall_record -- "$SCENES" lock 400
	leads_with 1 'waiter \(2 threads\) waited .* for wall-scenes .* under hold_the_mutex'
	by waker --comms waiter
	between "$(total "$(under hold_the_mutex waker_stack)")" 300 800 \
		"waits that the holder ended"
}

test_path_across_three_threads() {
	local all asleep

	need_bpf
	STOLEN=$(stolen_ms)
	wall_record -- "$SCENES" chain 600
	by thread --comms client
	all=$(total true blocked_ms)
	by waker --comms backend
	asleep=$(total '.waker_comm == "[interrupt]"')
	by path --comms client
	between "$(total true)" "$all - 0.1" "$all + 0.1" "all paths"
	between "$(total ".cause_comm == \"backend\" and .via_comm == \"proxy\" and
		.state == \"sleep\" and $(under sync_to_disk)")" \
		"$asleep * 0.97" "$asleep * 1.01" "the wait for its sleep"
	between "$(total ".cause_comm == \"backend\" and $(under work)")" "$asleep / 6" \
		"$asleep / 2 + $(stolen_ms) - $STOLEN" "the wait for its work"
	leads_with 1 'client .* for backend .*, by way of proxy .* under sync_to_disk' \
		--comms client
}

# Most of them never have a sample.
test_many_short_threads() {
	local all

	need_bpf
	wall_record -- "$SCENES" requests 1000
	by thread --comms request
	all=$(total true lifetime_ms)
	by thread --symbol wait_longer
	between "$(total true lifetime_ms)" "$all * 0.6" "$all * 1.2" \
		"their time under the function"
}

test_a_large_pool_behind_one_holder() {
	need_bpf
	wall_record -- "$SCENES" readers 800 1000
	by path --comms reader
	for step in first_half second_half; do
		between "$(total "$(under $step)")" "$(total true) * 0.3" "$(total true) * 0.6" \
			"$step"
	done
}

test_loopback_peer() {
	need_bpf
	wall_record -- "$SCENES" tcp 400
	by waker --comms client
	between "$(total '.waker_comm == "server"')" "$(total true) * 0.9" 1000 \
		"waits that it ended"
	by waker --comms server
	expect "$(total ".waker_comm == \"client\" and $(under sync_to_disk)")" 0 \
		"sleeps that the client ended"
}

# cpu_ms PID
cpu_ms() {
	awk '{ print $1 / 1e6 }' "/proc/$1/schedstat"
}

# While the target is runnable throughout, the others' CPU time is the time that it waits for them.
test_true_share_of_each_preemptor() {
	local hog napper of_hog of_napper

	need_bpf
	need_schedstat
	taskset -c 0 "$BETA" spin 60 >/dev/null &
	hog=$!
	taskset -c 0 "$SCENES" naps 60000 &
	napper=$!
	taskset -c 0 "$ALPHA" spin 60 >/dev/null &
	start_wall -D -1 -p $!
	of_hog=$(cpu_ms $hog) of_napper=$(cpu_ms $napper)
	asks 'enable\n' ack
	sleep 1
	asks 'disable\n' ack
	of_hog="($(cpu_ms $hog) - $of_hog)" of_napper="($(cpu_ms $napper) - $of_napper)"
	stop_wall
	by preemptor
	between "$(total ".preemptor_tid == $hog")" "$of_hog * 0.85" \
		"$of_hog + 10 + $(stolen_ms) - $STOLEN" "time behind the hog"
	between "$(total ".preemptor_tid == $napper")" "$of_napper * 0.7" \
		"$of_napper * 1.3 + $(stolen_ms) - $STOLEN" "time behind the napper"
}

test_waking_an_idle_cpu() {
	need_bpf
	wall_record -- "$ALPHA" naps 300 >/dev/null
	by preemptor
	idle=$(total '.preemptor_comm == "[idle]"')
	by thread
	between "$(total true idle_exit_ms)" "$idle - 0.001" "$idle + 0.001" "waking idle CPUs"
	between "$idle" 0.01 "$(total true runnable_ms)" "that, within the runnable time"
	"$PERF" wall report --by preemptor >out
	contains out 'alpha .* waking an idle CPU$'
}

test_quota() {
	local way truth

	need_bpf
	need_cgroup cpu 'cpu.*[mc][af][xs]*'
	limit_cpu 20
	for way in "" --wakeups; do
		truth=$(throttled_ms)
		wall_record $way -- "${IN_CGROUP[@]}" taskset -c 0 "$ALPHA" spin 0.1 >/dev/null
		truth="$(throttled_ms) - $truth"
		by thread
		# Without BPF it is known only where the CPU goes idle.
		between "$(total true throttled_ms)" "($truth) * 0.${way:+0}8" "$truth + 100" \
			"throttled time $way"
		between "$(total true throttled_ms)" 50 "$(total true runnable_ms)" \
			"within runnable"
	done
}

throttled_ms() {
	awk '/^throttled_time/ { print $2 / 1e6 } /^throttled_usec/ { print $2 / 1e3 }' \
		"$CGROUP/cpu.stat"
}

test_idle_workers_are_folded() {
	need_bpf
	wall_record -- "$SCENES" crowd 400
	leads_with 6 'blocked in .* under slow_job'
	contains out 'worker \(100 idle threads\)'
	expect_none "$(grep 'woken by wall-scenes' out)" "waits for the end of the process"
	expect_none "$(sed -n '/^Longest/,$p' out | grep await_job)" "idle waits among the longest"
	"$PERF" wall report --by thread >out
	expect "$(grep -c worker out)" 2 "lines of workers"
	"$PERF" wall report --by thread --idle >out
	expect "$(grep -c worker out)" 101 "lines of workers with --idle"
	"$PERF" wall export >folded 2>err
	between "$(awk '/slow_job/ { slow += $NF } { all += $NF }
		END { print slow / all }' folded)" 0.2 0.4 \
		"the slow worker's share of three threads"
	contains err 'idle draws them all'
	by thread
	"$PERF" wall export --idle >folded
	awk '{ us += $NF } END { print us / 1000 }' folded >ms
	between "$(cat ms) - $(total true lifetime_ms)" -1 1 \
		"all time with --idle, less the lifetimes"
}

main "$@"
