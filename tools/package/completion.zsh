#compdef rookery
# Completion for zsh, from the program's own --help.

local line value action
local -a specs match mbegin mend

if ((CURRENT == 2)); then
    for line in ${(f)"$(${~words[1]} --help 2>/dev/null)"}; do
        [[ $line =~ '^  ([a-z]+) +(.*)' ]] && specs+=("$match[1]:$match[2]")
    done
    _describe command specs
    return
fi

for line in ${(f)"$(${~words[1]} $words[2] --help 2>/dev/null)"}; do
    [[ $line =~ '^  (--[a-z0-9-]+) ([^ ]*) +(.*)' ]] || continue
    value=$match[2]
    case $value in
    *\|*) action="(${value//|/ })" ;;
    *FILE* | *PATH* | *DIR* | *FOLDER*) action=_files ;;
    *) action=' ' ;;
    esac
    specs+=("$match[1]${value:+=}[${match[3]//\]/\\]}]${value:+:${value//:/\\:}:$action}")
done
shift words
((CURRENT--))
_arguments $specs '*: :'
