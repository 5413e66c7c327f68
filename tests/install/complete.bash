# Usage: bash complete.bash SHARE LINE...    Prints a line of offers for each command line.
share=$1
shift

# Stands in for readline, which adds the names of files when it is asked to.
compopt() { files=$(compgen -f -- "${COMP_WORDS[-1]}"); }

for line; do
    read -ra COMP_WORDS <<<"$line"
    [[ $line == *" " ]] && COMP_WORDS+=("")
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) files=""
    program=${COMP_WORDS[0]}
    source "$share/bash-completion/completions/$program"
    read -r _ _ function _ < <(complete -p "$program")
    "$function" "$program" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[@]}" $files
done
