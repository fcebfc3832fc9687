#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: deps.sh check|install GROUP...
#
# "check" names what is missing. "install" gets it from Debian first.
set -eu

# group, Debian package, and a command that succeeds when it, or its like, is there
needs() {
	cat <<-'EOF'
	build gcc              command -v "${CC:-gcc}"
	build g++              command -v "${CXX:-g++}"
	build libc6-dev        header stdio.h
	build python3          command -v "$PYTHON"
	build python3-dev      command -v "$PYTHON-config"
	build python3-setuptools "$PYTHON" -c 'import setuptools'
	build xz-utils         command -v xz
	build bison            command -v bison
	build flex             command -v flex
	build pkg-config       command -v pkg-config
	build coccinelle       command -v spatch
	build clang            command -v clang
	build llvm             command -v llvm-strip
	build libelf-dev       header libelf.h
	build libdw-dev        header elfutils/libdw.h
	build libtraceevent-dev pkg-config libtraceevent
	build libtracefs-dev   pkg-config libtracefs
	build libzstd-dev      header zstd.h
	build zlib1g-dev       header zlib.h
	build libnanopb-dev    header pb_encode.h
	build liblzma-dev      header lzma.h
	build libslang2-dev    header slang.h || header slang/slang.h
	build libcap-dev       header sys/capability.h
	build libnuma-dev      header numa.h
	build libssl-dev       [ "${BASE:-}" != mainline ] || pkg-config openssl
	build linux-source-6.12 [ "$LINUX_SRC" != "$DEBIAN_SRC" ] || [ -e "$DEBIAN_SRC" ]
	man   asciidoc-base    command -v asciidoc
	man   xmlto            command -v xmlto
	test  jq               command -v jq
	test  bc               command -v bc
	test  procps           command -v ps
	test  strace           command -v strace
	test  bsdutils         command -v script
	test  util-linux       command -v setpriv
	test  tmux             command -v tmux
	test  zstd             command -v zstd
	test  systemd          command -v systemd-analyze
	test  git              command -v git
	test  man-db           command -v man
	test  binutils         command -v objdump
	test  redis-tools      command -v redis-check-rdb
	test  postgresql       ls /usr/lib/postgresql/*/bin/pgbench
	test  nodejs           command -v node
	test  default-jdk-headless command -v javac
	test  bindfs           command -v bindfs
	test  btrfs-progs      PATH=$PATH:/usr/sbin command -v mkfs.btrfs
	test  bzip2            command -v bzip2
	test  libclang-rt-dev  echo "int LLVMFuzzerTestOneInput(){}" | clang -w -fsanitize=fuzzer,address -xc - -o /dev/null
	readers golang-go      command -v go
	readers chromium       command -v chromium
	readers npm            command -v npm
	deb   debhelper        command -v dh
	deb   build-essential  dpkg -s build-essential
	deb   git              command -v git
	series git             command -v git
	dist  lintian          command -v lintian
	dist  linux-perf       dpkg -s linux-perf
	arm64 gcc-aarch64-linux-gnu command -v aarch64-linux-gnu-gcc
	arm64 libc6-dev-arm64-cross [ -e /usr/aarch64-linux-gnu/lib/libc.a ]
	arm64 qemu-user        command -v qemu-aarch64
	arm   gcc-arm-linux-gnueabihf command -v arm-linux-gnueabihf-gcc
	arm   libc6-dev-armhf-cross [ -e /usr/arm-linux-gnueabihf/lib/libc.a ]
	arm   qemu-user        command -v qemu-arm
	vm    qemu-system-arm  command -v qemu-system-aarch64
	vm    cpio             command -v cpio
	vm    jq               command -v jq
	bench time             [ -x /usr/bin/time ]
	bench postgresql       ls /usr/lib/postgresql/*/bin/pgbench
	bench redis-tools      command -v redis-check-rdb
	bench libpapi-dev      header papi.h
	bench hyperfine        command -v hyperfine
	bench wrk              command -v wrk
	bench libbpf-tools     [ -x /usr/sbin/offcputime ]
	lint  perl             perl -MTerm::ANSIColor -e1
	lint  clang-tidy       command -v clang-tidy
	lint  shellcheck       command -v shellcheck
	lint  flake8           "$PYTHON" -c 'import flake8'
	lint  mypy             "$PYTHON" -c 'import mypy'
	lint  libpapi-dev      header papi.h
	EOF
}

# shellcheck disable=SC2317 # called through the table
header() {
	echo "#include <$1>" | "${CC:-gcc}" -E -
}

missing() {
	local group package probe

	while read -r group package probe; do
		if [[ " $* " == *" $group "* ]] && ! eval "$probe" </dev/null >/dev/null 2>&1; then
			printf ' %s' "$package"
		fi
	done < <(needs)
}

action=$1
shift
packages=$(missing "$@")

if [ -n "$packages" ] && [ "$action" = install ] && command -v apt-get >/dev/null; then
	echo "Installing missing packages:$packages" >&2
	as_root=(env DEBIAN_FRONTEND=noninteractive)
	[ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
	"${as_root[@]}" apt-get update -qq || true
	# shellcheck disable=SC2086 # one word per package
	"${as_root[@]}" apt-get install -qq --no-install-recommends $packages >/dev/null || true
	packages=$(missing "$@")
fi

if [ -n "$packages" ]; then
	echo "Missing, by Debian's names:$packages" >&2
	echo "Install them; on Debian, 'make deps' does." >&2
	if [[ $packages == *linux-source* ]]; then
		echo "In place of linux-source-6.12, LINUX_SRC= takes a tree or tarball of Linux." >&2
	fi
	exit 1
fi
