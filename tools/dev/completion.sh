# shellcheck shell=bash disable=SC2154 # the variables are __perf_main's
# SPDX-License-Identifier: GPL-2.0

# Completes the commands of perf-extras, which __perf_main would take for 'record' or 'report'.
__perf_subcommand()
{
	local verbs verb

	[[ $cword -gt 1 && ${words[1]} == @(snapshot|batch|wall|daemon) ]] || return 1
	verbs=$("$cmd" "${words[1]}" --list-cmds)
	for verb in $verbs ""; do
		[[ " ${words[*]:2:cword-2} " != *" $verb "* ]] || break
	done

	if [[ $cur == --* ]]; then
		__perfcomp "$("$cmd" "${words[1]}" ${verb:+"$verb"} --list-opts)" "$cur"
	elif [ -z "$verb" ]; then
		__perfcomp "$verbs" "$cur"
	elif [ "$verb" = record ]; then
		return 1
	fi
}
