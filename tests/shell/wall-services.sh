#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf wall on real servers with a planted cause, which the plain report's first lines must name.
# shellcheck source=tests/shell/wall-lib.bash
. "$(dirname "$0")/wall-lib.bash"

# serve NAME [ARGUMENT]: sets $server and $port. SERVE_AS is a prefix for its command.
serve() {
	BUILD=$BUILD "${SERVE_AS[@]}" "$(dirname "$SELF")/../workloads/wall-service.sh" "$@" \
		>server.log 2>&1 &
	server=$!
	eventually test -s port
	port=$(cat port)
}

sql() {
	psql -XAtq -h "$PWD" -p "$port" -U postgres -c "$1" postgres
}

is_asleep_in_sql() {
	[ "$(sql "select count(*) from pg_stat_activity where wait_event = 'PgSleep'")" = 1 ]
}

test_postgresql_row_lock() {
	need_bpf
	compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || skip postgresql
	serve postgres
	eventually sql 'create table account as select 1 as id, 0 as balance' 2>/dev/null
	start_wall --tree -p $server
	sql 'begin; update account set balance = 1; select pg_sleep(1.5); commit' >/dev/null &
	clients=($!)
	eventually is_asleep_in_sql
	for _ in 1 2 3; do
		sql 'update account set balance = balance + 1' &
		clients+=($!)
	done
	wait "${clients[@]}"
	stop_wall
	kill -INT $server
	wait $server
	leads_with 1 '^postgres .* waited .* for postgres .* < pg_sleep'
	leads_with 4 'called from .*ProcSleep < .*Lock'
	leads_with 4 '([5-9].|100)% blocked in .*, woken by postgres'
	by waker --symbol ProcSleep
	between "$(total "$(under LockReleaseAll waker_stack)")" 100 6000 \
		"waits that a commit ended"
}

redis() {
	redis-cli -p "$port" "$@"
}

serve_redis() {
	need_bpf
	command -v redis-check-rdb >/dev/null || skip redis-tools
	serve redis
	eventually redis ping >/dev/null 2>&1
}

test_redis_slow_command() {
	serve_redis
	redis debug populate 300000 >/dev/null
	start_wall -p $server
	redis -r 15 keys 'no such*' >/dev/null
	stop_wall
	leads_with 4 'running .*keysCommand'
	start_wall -p $server
	redis debug sleep 0.4 >/dev/null
	stop_wall
	leads_with 2 'blocked in .*nanosleep.* under debugCommand'
}

test_redis_under_a_quota() {
	need_bpf
	need_cgroup cpu 'cpu.*[mc][af][xs]*'
	SERVE_AS=("${IN_CGROUP[@]}")
	serve_redis
	limit_cpu 10
	start_wall -p $server
	redis-benchmark -p "$port" -q -t get -n 8000 >/dev/null
	stop_wall
	leads_with 2 "([5-9].|100)% throttled by its cgroup's CPU quota"
}

test_redis_beside_a_noisy_neighbour() {
	SERVE_AS=(taskset -c 0 nice -n 5)
	serve_redis
	cp "$BETA" neighbour
	taskset -c 0 ./neighbour spin 60 >/dev/null &
	neighbour=$!
	start_wall -p $server
	redis-benchmark -p "$port" -q -t get -P 64 -n 300000 >/dev/null
	stop_wall
	leads_with 2 "([4-9].|100)% runnable, .* (by|behind) neighbour \($neighbour\)"
}

test_nginx_slow_upstream() {
	local upstream

	need_bpf
	"$WORK/nginx" -v 2>/dev/null || skip nginx
	cp "$(realpath "${PYTHON:-/usr/bin/python3}")" upstream
	PYTHONHOME=/usr ./upstream -c 'import socket, time
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
while peer := listener.accept()[0]:
    with peer:
        peer.recv(4096)
        time.sleep(0.05)
        peer.sendall(b"HTTP/1.0 200 OK\r\n\r\nhello")' >upstream.port &
	upstream=$!
	eventually test -s upstream.port
	serve nginx "$(cat upstream.port)"
	eventually fetch 2>/dev/null
	start_wall --tree -p $server
	for _ in {1..10}; do fetch; done
	stop_wall
	leads_with 2 "% blocked in epoll_wait.*, woken by upstream \($upstream\)"
	start_wall --tree -p $server,$upstream
	for _ in {1..10}; do fetch; done
	stop_wall
	leads_with 1 \
		"^nginx .* waited .* for upstream \($upstream\), which was blocked in .*nanosleep"
	kill $server
	wait $server
}

fetch() {
	local reply

	{ printf 'GET / HTTP/1.0\r\n\r\n' >&3 && reply=$(cat <&3); } \
		3<>"/dev/tcp/127.0.0.1/$port" &&
		[[ $reply = *hello ]]
}

# has_frames PATTERN: in stacks that reach from the root to the sleep, with BPF and without
has_frames() {
	local way

	for way in "" "--wakeups --call-graph dwarf,32768"; do
		# shellcheck disable=SC2086 # words
		wall_record $way -p "$2" -- sleep 0.3
		by stack
		jq -r 'select(.state == "sleep") | .stack' rows >stacks
		contains stacks "^[^[].*$1"
	done
}

test_node() {
	need_bpf
	command -v node >/dev/null || skip nodejs
	node --perf-basic-prof --interpreted-frames-native-stack -e '
		const cell = new Int32Array(new SharedArrayBuffer(4));
		function waitForCell() { Atomics.wait(cell, 0, 0, 20); }
		function handleRequest() { waitForCell(); setTimeout(handleRequest, 1); }
		setTimeout(() => { handleRequest(); console.log("ready"); })' >said &
	at_exit "rm -f /tmp/perf-$!.map"
	eventually test -s said
	has_frames 'uv_run;.*handleRequest.*waitForCell.*;pthread_cond_timedwait' $!
}

test_java() {
	need_bpf
	command -v javac >/dev/null || skip "a JDK"
	cat >Server.java <<-'EOF'
	class Server {
		static void waitForLock() throws Exception { Thread.sleep(20); }
		static void handleRequest() throws Exception { waitForLock(); }
		public static void main(String[] args) throws Exception {
			handleRequest();
			System.out.println("ready");
			while (true) handleRequest();
		}
	}
	EOF
	javac Server.java
	java -XX:+PreserveFramePointer -Xcomp -XX:-Inline -XX:CompileCommand=quiet \
		'-XX:CompileCommand=compileonly,Server::*' Server >said &
	at_exit "rm -rf /tmp/perf-$!.map /tmp/hsperfdata_$(id -un)/$!"
	eventually grep -q ready said
	jcmd $! Compiler.perfmap >/dev/null
	has_frames 'JavaMain;.*Server.main.*Server.handleRequest.*Server.waitForLock.*;JVM_Sleep' $!
}

SERVE_AS=()
main "$@"
