#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A flight recorder under perf daemon, beside nginx and Redis as they are upgraded under load.
# shellcheck source=tests/shell/daemon-lib.sh
. "$(dirname "$0")/daemon-lib.sh"

# package N: Debian's programs with another build id, and N in place of the first letter
# of many functions' names
package() {
	mkdir "v$1"
	for program in "$WORK/nginx:nginx" "$(command -v redis-check-rdb):redis-server"; do
		/usr/bin/python3 - "${program%:*}" "v$1/${program##*:}" "$1" <<-'EOF'
		import os, re, subprocess, sys
		source, target, version = sys.argv[1:]
		code = bytearray(open(source, "rb").read())
		about = subprocess.check_output(["readelf", "-SnW", source], text=True)
		dynstr = re.search(r"\.dynstr +\w+ +\w+ (\w+) (\w+)", about)
		start, size = (int(n, 16) for n in dynstr.groups())
		code[start:start + size] = re.sub(rb"(?<=\0)(?=ngx_|dict|sds|addReply|process).",
		                                  version.encode(), code[start:start + size])
		build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", about)[1])
		code[code.index(build_id)] = int(version)
		open(target, "wb").write(code)
		os.chmod(target, 0o755)
		EOF
	done
	tar -cf "v$1.tar" -C "v$1" nginx redis-server
}

write_nginx_config() {
	cat >nginx.conf <<-EOF
	daemon off; master_process off; pid $PWD/nginx.pid; error_log stderr;
	events {}
	http {
		access_log off; keepalive_requests 1000000;
		$(printf "%s_temp_path $PWD/temp; " client_body proxy fastcgi uwsgi scgi)
		server { listen unix:$PWD/nginx.sock; return 200 hello; }
	}
	EOF
}

# start_services N
start_services() {
	rm -f ./*.sock
	disk/nginx -e stderr -p "$PWD" -c nginx.conf &
	nginx=$!
	disk/redis-server --port 0 --unixsocket redis.sock --save '' >redis.log &
	redis=$!
	printf '%s\n' "$nginx $1 nginx" "$redis $1 redis" >>versions
	eventually test -S nginx.sock -a -S redis.sock
}

stop_services() {
	kill "$nginx" "$redis"
	wait "$nginx"
	wait "$redis"
}

# Each request must be answered.
load() {
	redis-benchmark -s redis.sock -q -c 2 -n 800000 -P 16 -t set,get >redis.out &
	/usr/bin/python3 - <<-'EOF'
	import socket
	peer = socket.socket(socket.AF_UNIX)
	peer.connect("nginx.sock")
	for _ in range(3000):
	    peer.sendall(b"GET / HTTP/1.1\r\nHost: a\r\n\r\n" * 50)
	    answers = b""
	    while answers.count(b"hello") < 50:
	        more = peer.recv(65536)
	        assert more
	        answers += more
	EOF
	wait $!
	contains redis.out 'GET: [0-9.]+ requests per second'
}

# load_and_take N: with COMMAND run meanwhile
load_and_take() {
	load &
	local pid=$!

	sleep 0.1
	"${@:2}"
	wait $pid
	sleep 0.3
	session flight take "v$1" >/dev/null
}

# As dpkg does it.
rename_over() {
	for name in nginx redis-server; do
		ln "disk/$name" "disk/$name.old"
		cp "v$1/$name" "disk/$name.new"
		mv "disk/$name.new" "disk/$name"
		rm "disk/$name.old"
	done
}

# names_its_versions FILE N: no process has another version's names, and those of N have theirs
names_its_versions() {
	script "$1" -G -F pid,ip,sym,dso >seen
	awk -v newest="$2" 'NR == FNR { version[$1] = $2; name[$1] = $3; next }
		!($1 in version) || $4 !~ /\/disk\// { next }
		/\(deleted\)/ || $3 ~ /^[0-9]/ && substr($3, 1, 1) != version[$1] { wrong++ }
		version[$1] == newest && substr($3, 1, 1) == newest { right[name[$1]]++ }
		END { print wrong + 0, right["nginx"] + 0, right["redis"] + 0 }' \
			versions seen >counts
	read -r wrong of_nginx of_redis <counts
	expect "$wrong" 0 "samples in $1 without their own version's names"
	between "$of_nginx" 3 100000 "samples of nginx $2"
	between "$of_redis" 3 100000 "samples of Redis $2"
}

test_upgrades_restarts_and_unmounts() {
	need_mounts
	"$WORK/nginx" -v 2>/dev/null || skip nginx
	command -v redis-check-rdb >/dev/null || skip redis-tools
	ALL_TASKS=1
	for version in 1 2 3 4; do
		package $version
	done
	write_nginx_config
	mkdir disk
	mount -t tmpfs none disk
	tar -xf v1.tar -C disk
	start '[session-flight]' "run = -a -g $QUEUE"

	start_services 1
	load_and_take 1
	stop_services
	tar --overwrite -xf v2.tar -C disk
	start_services 2
	load_and_take 2 rename_over 3
	stop_services
	start_services 3
	load_and_take 3
	stop_services
	unmount disk
	mount -t tmpfs none disk
	tar -xf v4.tar -C disk
	start_services 4
	load_and_take 4
	stop_services
	truncate -s0 disk/nginx disk/redis-server
	unmount disk

	daemon stop
	ln -s base/session-flight/.debug .
	for version in 1 2 3 4; do
		names_its_versions "$(dumps flight | grep "v$version\$")" $version
	done
}

main "$@"
