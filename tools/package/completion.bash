# Completion of rookery for bash, from the program's own --help.
# shellcheck shell=bash disable=SC2207

_rookery() {
    local program=${1/#\~/$HOME} word=$2 flag=$3 help value words=""
    # bash splits --flag=value into three words.
    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=""

    if ((COMP_CWORD == 1)); then
        words=$("$program" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')
        [[ $word == -* ]] && words="--help --version"
    else
        help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep '^  --')
        value=$(awk -F '[ ]' -v flag="$flag" '$3 == flag { print $4 }' <<<"$help")
        case $value in
        "") words=$(awk '{ print $1 }' <<<"$help") ;;
        *\|*) words=${value//|/ } ;;
        *FILE* | *PATH* | *DIR* | *FOLDER*) compopt -o default ;;
        esac
    fi
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}

complete -F _rookery rookery
