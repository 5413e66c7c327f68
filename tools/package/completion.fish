# Completion of rookery for fish, from the program's own --help.

function __rookery_flags --argument-names command
    rookery $command --help | while read --local line
        set --local parts (string match --regex -- '^  --([a-z0-9-]+) (\S*) +(.*)' $line)
        or continue
        set --local value
        switch $parts[3]
            case '*|*'
                set value --exclusive --arguments (string replace --all '|' ' ' $parts[3])
            case '*FILE*' '*PATH*' '*DIR*' '*FOLDER*'
                set value --require-parameter --force-files
            case ''
            case '*'
                set value --exclusive
        end
        complete rookery --condition "__fish_seen_subcommand_from $command" \
            --long-option $parts[2] --description $parts[4] $value
    end
end

complete rookery --no-files
rookery --help | string replace --regex --filter '^  ([a-z]+) +' '$1 ' | while read --local command summary
    complete rookery --condition __fish_use_subcommand --arguments $command --description $summary
    __rookery_flags $command
end
