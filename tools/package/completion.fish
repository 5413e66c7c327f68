# Completion for fish, from the --help of the program that this file is named after.

# The further arguments are a command's name, if the program has commands.
function __rookery_flags --argument-names program
    set --local scope
    set --query argv[2]; and set scope --condition "__fish_seen_subcommand_from $argv[2]"
    $argv --help 2>/dev/null | while read --local line
        string match --quiet --regex -- \
            '^  (-\w[^,]*, )?--(?<flag>\S+) ?(?<value>\S*) *(?<about>.*)' $line
        or continue
        set --local takes
        switch $value
            case '*|*' '{*}'
                set takes --exclusive --arguments (string replace --all --regex '[|{,}]' ' ' $value)
            case FILE PATH PROGRAM
                set takes --require-parameter --force-files
            case ''
            case '*'
                set takes --exclusive
        end
        complete $program $scope --long-option $flag --description "$about" $takes
    end
end

if string match --quiet '*-annotate.fish' (status filename)
    __rookery_flags rookery-annotate
else
    complete rookery --no-files
    rookery --help | string replace --regex --filter '^  ([a-z]+) +' '$1 ' |
    while read --local name about
        complete rookery --condition __fish_use_subcommand --arguments $name --description $about
        __rookery_flags rookery $name
    end
end
