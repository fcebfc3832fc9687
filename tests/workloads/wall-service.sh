#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: wall-service.sh postgres|redis|nginx [UPSTREAM_PORT]
#
# Becomes that server, with its files in the current folder, and writes its port to the file 'port'.
# PostgreSQL listens on a socket there, and the others on loopback. nginx is $BUILD/tests/nginx.
set -eu

python3 -c 'import socket
print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])' >port
port=$(cat port)

case $1 in
postgres)
	programs=$(dirname "$(printf '%s\n' /usr/lib/postgresql/*/bin/postgres | tail -1)")
	as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	chmod 777 .
	"${as_nobody[@]}" "$programs/initdb" -N -A trust -U postgres --no-locale data >initdb.log
	exec "${as_nobody[@]}" "$programs/postgres" -D data -k "$PWD" -h '' -p "$port" -F
	;;
redis)
	# Debian's server and this tool are one program, which goes by its name.
	ln -sf "$(command -v redis-check-rdb)" redis-server
	exec ./redis-server --bind 127.0.0.1 --port "$port" --save '' --enable-debug-command yes
	;;
nginx)
	answer="return 200 hello"
	[ $# = 1 ] || answer="proxy_pass http://127.0.0.1:$2"
	cat >nginx.conf <<-EOF
	daemon off; pid $PWD/nginx.pid; error_log stderr; user root;
	events {}
	http {
		access_log off; keepalive_requests 100000000;
		client_body_temp_path $PWD; proxy_temp_path $PWD; fastcgi_temp_path $PWD;
		uwsgi_temp_path $PWD; scgi_temp_path $PWD;
		server { listen 127.0.0.1:$port reuseport; location / { $answer; } }
	}
	EOF
	exec "$BUILD/tests/nginx" -e stderr -p "$PWD" -c nginx.conf
	;;
esac
