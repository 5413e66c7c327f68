# Completion of rookery and rookery-annotate for bash, from the programs' own --help.
# shellcheck shell=bash disable=SC2207

# Prints a line "--flag VALUE" for each flag of a command, with choices as a|b.
_rookery_flags() {
    "$@" --help 2>/dev/null | sed -En 's/^  (-[a-z][^,]*, )?(--[^ ]+( [^ ]+)?).*/\2/p' |
        tr , '|' | tr -d '{}'
}

_rookery() {
    local command=("${1/#\~/$HOME}") word=$2 flag=$3 flags value words=""
    # bash splits --flag=value into three words.
    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=""
    [[ $1 == *-annotate ]] || command+=("${COMP_WORDS[1]}")

    if [[ $1 != *-annotate ]] && ((COMP_CWORD == 1)); then
        words=$("${command[0]}" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')
        [[ $word == -* ]] && words="--help --version"
    else
        flags=$(_rookery_flags "${command[@]}")
        value=$(awk -v flag="$flag" '$1 == flag { print $2 }' <<<"$flags")
        case $value in
        *\|*) words=${value//|/ } ;;
        FILE | PATH | PROGRAM) compopt -o default ;;
        "")
            if [[ $1 == *-annotate && $word != -* ]]; then
                compopt -o default
            else
                words=$(cut -d ' ' -f 1 <<<"$flags")
            fi
            ;;
        esac
    fi
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}

complete -F _rookery rookery rookery-annotate
