# Bash completion for knapbench. The program itself is asked for every word.
_knapbench() {
    local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} words=
    if ((COMP_CWORD == 1)); then
        words="--help --version $("$program" --help |
            sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
    elif [[ $previous == --solver ]]; then
        words=$("$program" solvers | cut -d ' ' -f 1)
    elif [[ $previous == --pages ]]; then
        words='small huge touched'
    elif [[ $previous == --scale ]]; then
        words='exact 10000'
    elif [[ $current == -* ]]; then
        words=$("$program" "$command" --usage 2>/dev/null | grep -o -e '--[a-z-]*')
    elif [[ $command == run && $previous != --* ]]; then
        words=$("$program" run 2>&1 | sed -n 's/,//g; s/.*a suite: //p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _knapbench knapbench
