#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The real pprof and speedscope read the exports. 'make test-readers' installs them.
# shellcheck source=tests/shell/export-lib.bash
. "$(dirname "$0")/export-lib.bash"

SPEEDSCOPE=$BUILD/readers/node_modules/speedscope/dist/release

# One recording that can give all three weights.
record_phases() {
	plain_record -e cpu-clock -F 1000 -g --latency -- "$WORK/phases" 2 4 30 30 >truth
}

test_pprof() {
	local kind name got

	command -v go >/dev/null || skip "go, which 'make test-readers' installs"
	record_phases
	for kind in cpu latency wall; do
		exports --weight=$kind
		"$PERF" export -i perf.data --weight=$kind --format=pprof -o profile 2>err
		go tool pprof -top -cum -unit=us -nodefraction=0 profile >top 2>err
		expect_none "$(grep -v 'Main binary filename not available' err)" complaints
		contains top "^Type: $kind$"
		for name in phases serial_phase parallel_phase; do
			got=$(awk -v name=$name '$6 == name { us += $4 } END { print us }' top)
			between "$got - $(weight "(^|;)${name}[; ]")" -20 20 "$kind of $name"
		done
	done
	go tool pprof -tags profile >tags 2>err
	contains tags '%\): worker$'
}

# speedscope: opens 'out', and has it save what it has read, in its own format, to 'saved'
speedscope() {
	cp -r "$SPEEDSCOPE"/. page
	echo "speedscope.loadFileFromBase64('export', '$(base64 -w0 out)')" >page/export.js
	cat >>page/index.html <<-'EOF'
	<script>
	const complaints = [], pause = () => new Promise(go => setTimeout(go, 500));
	const save = profile => console.log('SAVED ' + JSON.stringify(profile));
	console.warn = window.alert = (...words) => complaints.push(words.join(' '));
	window.Blob = class extends Blob {
		constructor(parts, options) {
			super(parts, options);
			if (options?.type == 'text/json')
				save({complaints, ...JSON.parse(parts[0])});
		}
	};
	(async () => {
		for (let i = 0; i < 40 && document.title == 'speedscope'; i++)
			await pause();
		window.dispatchEvent(new KeyboardEvent('keydown', {key: 's', ctrlKey: true}));
	})();
	</script>
	EOF
	# It gets no network.
	unshare -rn chromium --headless --no-sandbox --enable-unsafe-swiftshader --no-first-run \
		--disable-background-networking --allow-file-access-from-files \
		--enable-logging=stderr --virtual-time-budget=30000 --window-size=1400,600 \
		--screenshot="${SCREENSHOT:-page.png}" \
		"file://$PWD/page/index.html#localProfilePath=$PWD/page/export.js" >browser.log 2>&1
	grep -oP 'SAVED \K\{.*\}(?=", source)' browser.log >saved || fail "$(tail browser.log)"
	# It notes each end that does not repeat the arguments of its begin.
	expect_none "$(jq -r '.complaints[]' saved | grep -vP 'end "(.*)" when "\1 \{' | head -3)" \
		complaints
}

# saved_time FUNCTION: the time under it, in the profiles' own unit
saved_time() {
	jq --arg name "$1" '.shared.frames as $frames | [.profiles[].events[] |
		select($frames[.frame].name == $name) | if .type == "C" then .at else -.at end] |
		add' saved
}

test_speedscope() {
	local kind want

	[ -d "$SPEEDSCOPE" ] || skip "speedscope, which 'make test-readers' installs"
	command -v chromium >/dev/null || skip chromium
	record_phases
	for kind in cpu wall; do
		exports --weight=$kind
		want=$(weight ';serial_phase[; ]')
		speedscope
		near "$(saved_time serial_phase)" "$want" 0.001 "folded $kind time"
		exports --weight=$kind --format=pprof
		speedscope
		near "$(saved_time serial_phase) / 1000" "$want" 0.001 "pprof's $kind time"
		timeline --weight=$kind
		speedscope
		near "$(saved_time serial_phase)" "$(slice_time serial_phase)" 0.001 "$kind slices"
		[ $kind = wall ] || near "$(slice_time serial_phase)" "$want" 0.1 "drawn time"
	done
}

main "$@"
