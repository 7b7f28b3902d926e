_webindex() {
	local words="arcontrol exchange externurls hostmanage parse retrieve search update"
	if ((COMP_CWORD > 1)); then
		words=$("${COMP_WORDS[0]}" "${COMP_WORDS[1]}" --complete-after "${COMP_WORDS[@]:2:COMP_CWORD-2}" 2>/dev/null)
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "${COMP_WORDS[COMP_CWORD]}")
}
complete -o default -F _webindex webindex
