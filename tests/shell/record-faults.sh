#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Options of perf record that lose data together in stock perf.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

test_overwrite_with_aio_or_threads() {
	local option

	echo earlier >perf.data
	for option in --aio --threads; do
		refused "$option.* cannot be used with --overwrite" \
			"$PERF" record $option -e cpu-clock --overwrite true
		refused "$option.* cannot be used with --overwrite" \
			"$PERF" record $option -e task-clock -e cpu-clock/overwrite/ true
	done
	printf '[record]\naio = 2\n' >config
	PERF_CONFIG=config refused record.aio "$PERF" record -e cpu-clock --overwrite true
	expect "$(cat perf.data)" earlier 'the earlier recording'

	for option in --aio --threads --overwrite; do
		"$PERF" record $option -e cpu-clock -F 1000 -o "data$option" "$ALPHA" spin 0.3 >ms
		matches_cpu_time "$(samples "data$option")" "$(cat ms)" "samples with $option"
	done
}

test_switch_output_needs_a_file() {
	refused 'cannot write to a pipe' "$PERF" record -e cpu-clock --switch-output -o - true
	refused 'cannot write to a pipe' \
		bash -o pipefail -c "'$PERF' record -e cpu-clock --switch-output=1s true | cat"
	mkfifo fifo
	refused 'cannot write to a pipe' timeout 20 "$PERF" record --switch-output=1M -o fifo true
	"$PERF" record -e cpu-clock --switch-output -o named true | cat
	script named.2* >/dev/null
}

# switching OPTION...: records a workload that goes on until there is a line in 'end'
switching() {
	mkfifo end
	"$PERF" record -e cpu-clock --switch-output --no-bpf-event "$@" -- \
		sh -c "touch started; $ALPHA spin 1.5 >ms; read -r _ <end" 2>recorder.log &
	recorder=$!
	eventually test -e started
}

has_dumped() {
	[ "$(grep -c 'Dump ' recorder.log)" -ge "$1" ]
}

# compressed_parts OPTION...
compressed_parts() {
	local file total=0

	switching -z -F 1000 "$@"
	for part in 1 2; do
		sleep 0.4
		kill -USR2 $recorder
		eventually has_dumped $part
	done
	echo >end
	wait $recorder
	expect "$(files | wc -l)" 3 files
	for file in $(files); do
		total=$((total + $(samples "$file")))
	done
	matches_cpu_time $total "$(cat ms)" 'samples in all files'
}

test_compressed_parts() {
	compressed_parts
}

test_compressed_parts_with_aio() {
	compressed_parts --aio
}

# The stack is random, so that the last write needs more than one compressed record.
test_compressed_to_the_end() {
	local written

	need_tracepoints
	cat >noise.c <<-'END'
		#include <stdlib.h>
		#include <unistd.h>
		int main(void)
		{
			volatile int noise[16384];

			for (int round = 0; round < 3; round++) {
				for (int i = 0; i < 16384; i++)
					noise[i] = random();
				usleep(1000);
			}
			_exit(0);
		}
	END
	cc -static noise.c -o noise
	"$PERF" record -z -e syscalls:sys_enter_clock_nanosleep --call-graph dwarf,40000 \
		-s ./noise 2>recorder.log
	written=$("$STOCK" report --stats | awk '/ EXIT events/ { print $3; exit }')
	expect "$written" 1 'the last record'
	expect "$(samples perf.data)" 3 samples
}

test_no_file_is_overwritten() {
	switching --synth=no -F 100
	for _ in $(seq 300); do
		kill -USR2 $recorder
		sleep 0.001
	done
	echo >end
	wait $recorder
	sed -n 's/.*Dump \(.*\) \]/\1/p' recorder.log >named
	between "$(wc -l <named)" 10 301 dumps
	expect "$(files | sort)" "$(cat named)" 'the files, in order'
}

test_threads_end_as_perf_attaches() {
	"$ALPHA" turnover 60 &
	local target=$! stat=/proc/$!/schedstat

	sleep 1
	for _ in 1 2 3; do
		"$PERF" record -e cpu-clock -F 1000 -p $target -- \
			sh -c "cat $stat; sleep 0.5; cat $stat" >ran 2>recorder.log
		script perf.data -F tid >tids
		matches_cpu_time "$(grep -cw $target tids)" \
			"$(awk '{ ns = $1 - ns } END { print ns / 1e6 }' ran)" \
			"the leader's samples"
	done
}

test_unprivileged_call_graphs() {
	local options

	need_nobody
	for options in -g "-g -e cpu-clock" "-g -e {cpu-clock:u,faults}" \
		"-e cpu-clock/call-graph=fp/" "--call-graph dwarf"; do
		read -ra options <<<"$options"
		"${AS[@]}" "$PERF" record -o perf.data -F 1000 "${options[@]}" \
			"$ALPHA" spin 0.1 >ms 2>recorder.log
		"$PERF" script -f --no-inline -F event,ip,sym >stacks 2>/dev/null
		matches_cpu_time "$(awk -v RS= '/-clock.* main\n/ { n++ }
			END { print n + 0 }' stacks)" \
			"$(cat ms)" "stacks to main with ${options[*]}"
	done
}

main "$@"
