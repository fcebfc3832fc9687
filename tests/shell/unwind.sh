#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# DWARF call graphs, against stock's and mainline's, and against programs whose stacks are known.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# Writes chain.c, in which outer() calls middle(), which calls spin().
write_chain() {
	cat >chain.c <<-'EOF'
		#ifndef TURNS
		#define TURNS 20000000
		#endif
		#ifndef ROOM
		#define ROOM 16
		#endif
		#define FRAME __attribute__((noipa))

		FRAME void spin(void) { for (volatile int i = 0; i < TURNS; i++); }
		FRAME void middle(void) { volatile char a[ROOM]; a[0] = 0; spin(); a[0]++; }
		FRAME void outer(void) { middle(); asm volatile(""); }
		int main(void) { outer(); return 0; }
	EOF
}

record_stacks() {
	"$PERF" record -q --no-bpf-event -e cpu-clock:u -F 3000 --call-graph dwarf,2048 "$@"
}

# stacks PATTERN [OPTION...]: the distinct stacks that match, each on a line and cut after main
stacks() {
	"$PERF" script -F ip,sym "${@:2}" >frames
	awk 'NF { $1 = ""; stack = stack $0; next } stack { print substr(stack, 2); stack = "" }' \
		frames | sed 's/ main .*/ main/' | { grep -E -- "$1" || true; } | sort -u
}

has_the_chain() {
	expect "$(stacks ^spin "${@:2}")" "spin middle outer main" "$1"
}

# same_output PEER COMMAND...
same_output() {
	"$PERF" "${@:2}" >ours
	"$1" "${@:2}" >theirs
	between "$(wc -l <theirs)" 20 1e9 "lines of ${*:2}"
	cmp -s ours theirs || fail "${*:2}: $(diff ours theirs | head -20)"
}

# Signals, the vDSO, the PLT, a realigned stack, stacks deeper than the copy, threads and exec.
record_variety() {
	cat >variety.c <<-'EOF'
		#include <pthread.h>
		#include <signal.h>
		#include <stdlib.h>
		#include <sys/wait.h>
		#include <time.h>
		#include <unistd.h>
		#define FRAME __attribute__((noipa))

		FRAME void work(void)
		{
			struct timespec now;

			for (int i = 0; i < 100000; i++) {
				clock_gettime(CLOCK_MONOTONIC, &now);
				free(malloc(i % 999));
			}
		}

		FRAME void realigned(int size)
		{
			volatile char fixed[64] __attribute__((aligned(64))), variable[size];

			work();
			fixed[0] = variable[0] = 0;
		}

		FRAME void deep(int depth)
		{
			volatile char room[200];

			depth ? deep(depth - 1) : work();
			room[0] = 0;
		}

		FRAME void handler(int signal) { realigned(signal); asm volatile(""); }
		FRAME void *thread(void *arg) { deep(60); return arg; }

		int main(int argc, char **argv)
		{
			pthread_t id;

			signal(SIGUSR1, handler);
			raise(SIGUSR1);
			pthread_create(&id, NULL, thread, NULL);
			pthread_join(id, NULL);
			if (argc == 1 && !fork()) {
				deep(3);
				execl(argv[0], argv[0], "again", NULL);
			}
			wait(NULL);
			return 0;
		}
	EOF
	cc -O2 -fno-builtin -pthread variety.c -o variety
	"$STOCK" record -q --no-bpf-event -e cpu-clock -F 10000 --call-graph dwarf ./variety
}

test_same_as_stock() {
	record_variety
	contains <(stacks .) 'work realigned handler .*raise.* main$'
	same_output "$STOCK" script --no-inline
	same_output "$STOCK" script --no-inline --max-stack 3 -F tid,ip,sym
	same_output "$STOCK" script --no-inline -F ip,sym,dso
	same_output "$STOCK" script --no-inline -F ip,sym,symoff --stop-bt work
}

# With ASan, perf checks references through wrappers, and then merges no chains across processes.
test_same_report_as_stock() {
	need_no_sanitizer
	record_variety
	same_output "$STOCK" report --no-inline --stdio -q -g folded,0,caller,count
}

test_same_as_mainline() {
	need_mainline
	record_variety
	same_output "$MAINLINE" script --no-inline
}

test_every_kind_of_table() {
	local flags

	write_chain
	for flags in -no-pie -static "-g -fno-asynchronous-unwind-tables" \
		     "-g -gz -fno-asynchronous-unwind-tables" -Wl,--section-start=.text=0x234560; do
		# shellcheck disable=SC2086 # several flags
		cc -O2 $flags chain.c -o chain
		record_stacks ./chain
		has_the_chain "with $flags" --no-inline
	done
}

test_tables_in_a_debug_file() {
	write_chain
	cc -O2 -g -fno-asynchronous-unwind-tables chain.c -o chain
	objcopy --only-keep-debug ./chain ./chain.debug
	objcopy --strip-all --add-gnu-debuglink=chain.debug chain
	record_stacks -N ./chain
	has_the_chain "the stack"
}

test_frame_pointers_in_place_of_tables() {
	[ "$(uname -m)" = x86_64 ] || skip x86-64
	write_chain
	cc -O0 -fno-omit-frame-pointer -fno-asynchronous-unwind-tables chain.c -o chain
	record_stacks ./chain
	has_the_chain "the stack"
	same_output "$STOCK" script --no-inline
}

test_32_bit_program() {
	[ "$(uname -m)" = x86_64 ] || skip x86-64
	write_chain
	# shellcheck disable=SC2016 # for the assembler
	echo 'void _start(void) { main(); asm volatile("int $0x80" :: "a"(1), "b"(0)); }' >>chain.c
	cc -m32 -O2 -fno-inline -fno-pic -nostdlib -static chain.c -o chain
	./chain || skip "a kernel that runs 32-bit programs"
	record_stacks ./chain
	has_the_chain "the stack"
}

# arm_program ARCH COMPILER EMULATOR FLAGS: the program writes its own registers and stack
arm_program() {
	command -v "$2" >/dev/null || skip "$2"
	command -v "$3" >/dev/null || skip "$3"
	cat >chain.c <<-'EOF'
		#include <signal.h>
		#include <ucontext.h>
		#include <unistd.h>
		#define FRAME __attribute__((noipa))

		static void dump(int signal, siginfo_t *info, void *context)
		{
			mcontext_t *saved = &((ucontext_t *)context)->uc_mcontext;
		#ifdef __aarch64__
			write(1, saved->regs, 33 * 8);
			write(1, (void *)saved->sp, 1024);
		#else
			write(1, &saved->arm_r0, 16 * 4);
			write(1, (void *)saved->arm_sp, 1024);
		#endif
			_exit(0);
		}

		FRAME void spin(void) { *(volatile int *)0 = 0; }
		FRAME void middle(void) { volatile char room[99]; room[0] = 0; spin(); room[0]++; }
		FRAME void outer(void) { middle(); asm volatile(""); }

		int main(void)
		{
			sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = dump,
								.sa_flags = SA_SIGINFO }, NULL);
			outer();
			return 0;
		}
	EOF
	"$2" -O1 -w -g -static "${@:4}" chain.c -o chain
	"$3" ./chain >state
	simulate unwind "$1" "$PWD/chain" state
	has_the_chain "$1 with ${*:4}"
}

test_arm64_recording() {
	arm_program aarch64 aarch64-linux-gnu-gcc qemu-aarch64 -fomit-frame-pointer
	arm_program aarch64 aarch64-linux-gnu-gcc qemu-aarch64 -fno-omit-frame-pointer
}

test_arm64_signed_return_addresses() {
	arm_program aarch64 aarch64-linux-gnu-gcc qemu-aarch64 -mbranch-protection=pac-ret
}

test_arm_recording() {
	arm_program armv7l arm-linux-gnueabihf-gcc qemu-arm -mthumb
	arm_program armv7l arm-linux-gnueabihf-gcc qemu-arm -marm
}

# Writes host, which opens each library in turn and calls outer() in it. It prints where that was.
build_host() {
	cat >host.c <<-'EOF'
		#include <dlfcn.h>
		#include <stdio.h>

		int main(int argc, char **argv)
		{
			for (int i = 1; i < argc; i++) {
				void *library = dlopen(argv[i], RTLD_NOW);
				void (*outer)(void) = dlsym(library, "outer");

				printf("%p\n", outer);
				outer();
				dlclose(library);
			}
		}
	EOF
	cc -O2 host.c -o host -ldl
}

test_another_library_at_the_same_address() {
	write_chain
	build_host
	cc -O2 -shared -fPIC -DROOM=200 chain.c -o a.so
	cc -O2 -shared -fPIC -DROOM=900 -Dspin=turn chain.c -o b.so
	record_stacks ./host ./a.so ./b.so ./a.so >places
	expect "$(sort -u places | wc -l)" 1 "addresses of outer()"
	expect "$(stacks '^(spin|turn)')" $'spin middle outer main\nturn middle outer main' stacks
}

# More binaries than stay open, each of them twice, with fewer descriptors than binaries.
test_hundreds_of_libraries() {
	write_chain
	build_host
	cc -O2 -g -shared -fPIC -DTURNS=1500000 chain.c -o lib.so
	tee lib{1..300}.so <lib.so >/dev/null
	record_stacks -N ./host ./lib{1..300}.so ./lib{1..300}.so >/dev/null
	ulimit -n 200
	has_the_chain "the stack"
	"$PERF" script -F ip,sym,dso,srcline >frames
	between "$(grep -o 'spin.*lib[0-9]*\.so' frames | sort -u | wc -l)" 150 300 libraries
	expect "$(grep -A1 ' middle ' frames | grep -v -e middle -e -- | sort -u)" "  chain.c:10" \
		"the line of the call in middle()"
}

test_replaced_binary() {
	write_chain
	cc -O2 -DROOM=200 chain.c -o chain
	record_stacks ./chain
	mkdir -p "root$PWD"
	mv chain "root$PWD"
	cc -O2 -DROOM=900 chain.c -o chain
	has_the_chain "from the build-id cache"

	rm -r .debug
	has_the_chain "from --symfs" --symfs root
	"$PERF" script -F ip,dso >frames
	expect "$(awk -v RS= '$2 ~ /chain/ { print NF / 2 }' frames | sort -u)" 1 \
		"frames without the recorded build"
}

# The host has another program at the same path, and there is no build-id cache.
test_running_container() {
	need_root
	unshare -m true || skip "mount namespaces"
	write_chain
	mkdir inside app
	cc -O2 -DROOM=200 "-DTURNS=(i = 0) + 2" chain.c -o inside/chain
	cc -O2 -DROOM=900 chain.c -o app/chain
	unshare -m sh -c "mount --bind inside app && exec $PWD/app/chain" &
	eventually grep -q chain "/proc/$!/comm"
	record_stacks -N -p $! sleep 0.05
	kill -STOP $!
	has_the_chain "the stack"
}

write_inlined() {
	cat >inlined.c <<-'EOF'
		#define INLINED static inline __attribute__((always_inline))
		volatile int count;

		INLINED void spin(void)
		{
			while (++count < 20000000);
		}

		__attribute__((noipa)) static void hidden(void)
		{
			for (int i = 0; i < count + 1 && i < 1; i++) {
				volatile int local = i;

				spin();
			}
		}
		void middle(void) __attribute__((alias("hidden")));

		INLINED void inner(void) { middle(); }
		INLINED void outer(void) { inner(); }
		int main(void) { outer(); return 0; }
	EOF
}

INLINED_STACK="spin (inlined) middle inner (inlined) outer (inlined) main"

# Stock names middle() "hidden (inlined)", after the debug information.
test_inlined_calls() {
	local flags

	write_inlined
	for flags in -gdwarf-5 "-gdwarf-4 -gz" "-g -gsplit-dwarf" "-g -flto"; do
		# shellcheck disable=SC2086 # several flags
		cc -O2 $flags inlined.c -o inlined
		objcopy --remove-section .debug_aranges inlined
		record_stacks -N ./inlined
		expect "$(stacks ^spin | sed 's/hidden/middle/')" "$INLINED_STACK" "with $flags"
	done
}

test_inlined_lines_are_addr2lines() {
	local address

	write_inlined
	cc -O2 -g -no-pie inlined.c -o inlined
	record_stacks ./inlined
	"$PERF" script -F ip,sym,srcline --full-source-path >frames
	awk '/^\t/ { at = $1; next } /inlined.c/ { print at, $1 }' frames | awk '!seen[$0]++' >ours
	contains ours "$PWD/inlined.c:14"
	for address in $(cut -d' ' -f1 ours | uniq | awk '!seen[$0]++'); do
		addr2line -i -e inlined "$address" | awk -v at="$address" '{ print at, $1 }'
	done >theirs
	expect "$(sort -s -k1,1 ours)" "$(sort -s -k1,1 theirs)" lines
}

test_inlined_in_a_lambda() {
	command -v c++ >/dev/null || skip c++
	cat >lambda.cc <<-'EOF'
		volatile int count;
		namespace space {
			struct type {
				__attribute__((always_inline))
				static void spin() { while (++count < 20000000); }
			};
		}

		int main()
		{
			[]() __attribute__((noinline)) { space::type::spin(); }();
		}
	EOF
	c++ -O0 -g lambda.cc -o lambda
	record_stacks ./lambda
	contains <(stacks spin) '^space::type::spin\(\) \(inlined\) main::\{lambda.* main$'
}

main "$@"
