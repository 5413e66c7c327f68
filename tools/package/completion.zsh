#compdef rookery rookery-annotate
# Completion for zsh, from the programs' own --help.

local line value action operands='*:games:_files'
local -a command=(${~words[1]}) specs match mbegin mend

if [[ $service == rookery ]]; then
    if ((CURRENT == 2)); then
        for line in ${(f)"$($command --help 2>/dev/null)"}; do
            [[ $line =~ '^  ([a-z]+) +(.*)' ]] && specs+=("$match[1]:$match[2]")
        done
        _describe command specs
        return
    fi
    command+=($words[2]) operands='*: :'
    shift words
    ((CURRENT--))
fi

for line in ${(f)"$($command --help 2>/dev/null)"}; do
    [[ $line =~ '^  (-[a-z][^,]*, )?(--[^ ]+) ?([^ ]*) *(.*)' ]] || continue
    value=${${match[3]//[\{\}]}//,/|}
    case $value in
    *\|*) action="(${value//|/ })" ;;
    FILE | PATH | PROGRAM) action=_files ;;
    *) action=' ' ;;
    esac
    specs+=("$match[2]${value:+=}[${match[4]//\]/\\]}]${value:+:${value//:/\\:}:$action}")
done
_arguments $specs $operands
