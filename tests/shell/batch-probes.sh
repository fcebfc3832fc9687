#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf batch record --function, --begin and --end.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# A probe is on a file, so each test has its own copy.
need_probes() {
	need_root
	[ -e "$WORK/batch-calls" ] || skip x86-64
	[ -e /sys/kernel/btf/vmlinux ] || skip "a kernel with BTF"
	grep -q BPF_TRACE_UPROBE_MULTI /sys/kernel/btf/vmlinux || skip "Linux 6.6"
	cp "$WORK/batch-calls" calls
}

# store OPTION... COMMAND...: what perf says goes to 'log'
store() {
	"$PERF" batch record -e page-faults "$@" >said 2>log || fail "$(cat log)"
}

rows() {
	"$PERF" batch report --rows -j "$@" >rows.json 2>/dev/null || true
}

# Prints each batch's page faults, or - if it is incomplete.
faults() {
	rows "$@"
	jq -r 'if .incomplete then "-" else .counts["page-faults"] end' rows.json | xargs
}

# faults_match REGEX [OPTION...]
faults_match() {
	[[ $(faults "${@:2}") =~ $1 ]]
}

# Starts the scene that works once for each 'ask', and sets $server.
serve() {
	mkfifo in out
	exec 5<>in 6<>out
	./calls "$@" <in >out 5>&- 6>&- &
	server=$!
	eventually grep -q '^VmLck.*[1-9]' "/proc/$server/status"
}

# ask [ANSWER]: whether the server has a probe in its code, and its semaphore
ask() {
	local reply

	printf x >&5
	read -r -t 30 reply <&6 || fail "no reply"
	[ "$reply" = "${1:-$reply}" ]
}

# attach OPTION...: records until it is told to end, and sets $perf
attach() {
	"$PERF" batch record -e page-faults "$@" 2>log 5>&- 6>&- &
	perf=$!
	eventually grep -qsx perf-probes /dev/null --include=comm -r "/proc/$perf/task"
}

detach() {
	kill "$perf"
	wait "$perf" || [ $? = 143 ] || fail "$(cat log)"
}

test_recursion_and_longjmp() {
	need_probes
	store --function work ./calls recursion longjmp
	expect "$(faults)" "100 7 - 5 7" "faults of the outermost calls"
	expect "$(jq -r .label rows.json | uniq)" work label
	"$PERF" batch report >out
	contains out "An empty batch between probes costs"
	cp "$WORK/batch-calls-no-plt" no-plt
	store --function work ./no-plt longjmp
	expect "$(faults)" "- 5 7" "faults without a PLT"
}

test_compare() {
	need_probes
	"$PERF" batch compare -j --runs 2 -s mean -e page-faults --function work \
		'./calls recursion' './calls recursion recursion' >out 2>log || fail "$(cat log)"
	expect "$(pick out '.label, .old_count, .new_count, .old')" "work 4 8 53.5" "the line"
	refused "nothing could be compared" "$PERF" batch compare --function work ./calls ./calls
}

test_exceptions() {
	need_probes
	store --function work ./calls exceptions
	expect "$(faults)" "- 5 7" "faults around exceptions"
	store --function ' shop::sell ' ./calls exceptions
	expect "$(faults)" 12 "faults of a C++ function"
}

# The jump looks like that of a switch.
test_an_exception_through_a_table() {
	need_probes
	c++ -O2 -fno-pie -no-pie -fcf-protection=none -xc++ - -o table <<-'END'
	static void fine() { asm volatile(""); }
	static void thrower() { throw 1; }
	void (*handlers[])() = { fine, thrower };
	extern "C" __attribute__((noipa)) void dispatch(long i) { handlers[i](); }
	int main() { dispatch(0); try { dispatch(1); } catch (int) {} dispatch(0); }
	END
	store --function dispatch ./table
	faults_match '^[0-9]+ - [0-9]+$' || fail "faults: $(faults)"
}

test_coroutines() {
	need_probes
	store --function work ./calls coroutine
	expect "$(faults)" "- 6" "faults on two stacks"
}

test_threads_and_children() {
	need_probes
	store --function=./calls:work -- sh -c './calls threads child; true'
	# Starting a thread takes a few faults, but not those of that thread.
	faults_match '^- 20[01] 1[0-9] [0-9] 40$' || fail "faults: $(faults)"
	expect "$(jq .tid rows.json | sort -u | wc -l)" 4 threads
	store --function work --no-inherit ./calls child threads
	faults_match '^- 20[01] [123][0-9]$' || fail "faults without children: $(faults)"
}

test_tail_calls() {
	need_probes
	objdump -d --disassemble=tail calls >code
	contains code 'jmp.*memset@plt'
	store --function tail ./calls tails
	expect "$(faults)" 9 "faults of a jump to a library"
	store --function near_tail ./calls tails
	expect "$(faults)" 8 "faults of a jump within the program"
}

test_tail_call_through_a_pointer() {
	need_probes
	serve pointer
	attach --function tail -p "$server"
	printf x >&5
	eventually grep -q 'can end in a tail call' log
	printf xxx >&5
	eventually faults_match '^[-9] 9 9 9$'
	detach
}

test_return_probe_only_where_safe() {
	need_probes
	cp "$WORK/batch-probe-cost" cost
	[[ $(uname -r) != 6.1[123].* ]] || skip "a kernel whose return probes pass seccomp"
	store --function batched ./cost return-address
	expect "$(paste -sd, said) $(faults)" "replaced,intact,intact 0" \
		"a function that calls no other"
	store --function indirect ./cost return-address
	expect "$(paste -sd, said) $(faults)" "intact,intact,intact 0" "a call through a pointer"
	store --function own_stack ./cost return-address
	expect "$(paste -sd, said) $(faults)" "intact,intact,intact 0" \
		"a function that switches stacks"
}

test_against_the_thread_clock() {
	local ns fewest most

	need_probes
	"$PERF" stat --batch -j -o rows -e task-clock,cs --function work ./calls doze >said
	read -r ns fewest most <said
	# Time stolen from a VM is only in task-clock.
	between "$(counts rows task-clock)" "$ns / 1e6 * 0.95" "$ns / 1e6 + 60" "ms on the CPU"
	between "$(counts rows cs)" "$fewest" "$most" "context switches"
}

test_each_of_many_switches() {
	need_probes
	store -e task-clock --function work ./calls naps
	rows
	expect "$(jq -s 'map(.counts["task-clock"] / 1000 <= .duration + 1e-8 and
		.counts["page-faults"] == 0 | select(.)) | length' rows.json)" 3000 \
		"batches with nothing of other tasks"
}

test_with_wall() {
	need_probes
	offers stat --wall || skip --wall
	store --wall --function work ./calls recursion doze
	"$PERF" batch explain -j >causes
	between "$(jq -s 'map(select(.stack | tostring | test("doze")) | .ms) | add' causes)" \
		80 1e5 "ms in the slow call's sleeps and loops"
}

test_usdt() {
	need_probes
	store --begin job__start --end shop:job-done ./calls usdt
	expect "$(faults)" "1 2 3" "faults between USDT probes"
	store --begin calls:job__done --end job__start ./calls usdt
	expect "$(faults)" "20 20 -" "faults between the jobs"
	contains log " 1 times that --end was reached with no batch open"
	store --begin touch --end touch ./calls usdt
	faults_match '^[0-9]+ 1 20 2 20 3 -$' || fail "faults from call to call: $(faults)"
}

test_running_process() {
	need_probes
	serve requests
	attach --function work -p "$server"
	ask "1 0"
	# It has the same probes, but is none of perf's business.
	./calls recursion
	ask
	detach
	faults_match '^1[12] 11$' || fail "faults: $(faults)"
	ask "0 0"
}

test_nothing_stays_after_kill() {
	need_probes
	serve requests
	attach --begin job__start --end work -p "$server"
	ask "1 1"
	kill -9 "$perf"
	eventually ask "0 0"
}

test_two_perfs() {
	need_probes
	store --function ./calls:work -- "$PERF" batch record -e page-faults -o inner \
		--function work ./calls recursion
	expect "$(faults) / $(faults -i inner)" "100 7 / 100 7" "faults that each sees"
}

test_losses_are_counted() {
	need_probes
	mkfifo go
	sh -c 'read -r _ <go; exec ./calls many' &
	program=$!
	attach --batch-buffer 64K --function ./calls:near_tail -p $program
	kill -STOP "$perf"
	echo >go
	wait $program
	kill -CONT "$perf"
	wait "$perf"
	rows
	sed -n 's/.*: \([0-9]*\) batches dropped.*/\1/p' log >dropped
	expect "$(($(wc -l <rows.json) + $(cat dropped)))" 20000 "batches stored and dropped"
}

sql() {
	psql -XAtq -h "$PWD" -U postgres "$@"
}

test_postgresql() {
	local programs nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

	need_probes
	programs=$(dirname "$(printf '%s\n' /usr/lib/postgresql/*/bin/postgres | tail -1)")
	[ -x "$programs/initdb" ] || skip postgresql
	cp "$programs/postgres" .
	chmod 777 .
	"${nobody[@]}" "$programs/initdb" -N -A trust -U postgres --no-locale data >initdb.log
	"${nobody[@]}" ./postgres -D data -k "$PWD" -h '' -F 2>recorder.log &
	server=$!
	at_exit "kill -QUIT $server; wait $server"
	eventually sql -c 'select 1' 2>/dev/null
	attach --begin query__start --end query__done -p $server
	sql -c 'select pg_backend_pid()' -c 'select 1 / 0' -c 'select pg_sleep(0.2)' >pid \
		2>/dev/null
	detach
	faults_match '^[0-9]+ - [0-9]+$' || fail "queries: $(faults)"
	expect "$(jq .tid rows.json | uniq)" "$(head -n 1 pid)" backend
	between "$(jq .duration rows.json | tail -n 1)" 0.2 30 "seconds of the last query"
}

test_refusals() {
	local record=("$PERF" batch record)

	need_probes
	refused "no function 'nothing' .*" "${record[@]}" --function nothing ./calls
	refused "it is inlined wherever" "${record[@]}" --function only_inlined ./calls
	refused "ambiguous" "${record[@]}" --function shop::buy ./calls
	refused "no USDT probe or function 'job'" "${record[@]}" --begin job --end work ./calls
	refused "never returns" "${record[@]}" --function quit ./calls
	strip -o stripped calls
	refused "is stripped" "${record[@]}" --function work ./stripped
	echo go1.22 >info
	objcopy --add-section .go.buildinfo=info calls go
	refused "Go program, where a return probe is unsafe" "${record[@]}" --function work ./go
	refused "need each other" "${record[@]}" --begin work ./calls
	refused "not both" "${record[@]}" --function work --end work ./calls
	refused "leave out -a" "${record[@]}" --function work -a ./calls
	refused "need --batch" "$PERF" stat --function work ./calls
	[ ! -e perf.batch ] || fail "a refusal has left a file"
}

main "$@"
