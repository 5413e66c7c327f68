# Usage: fish complete.fish SHARE LINE...    Prints a line of offers for each command line.
set fish_complete_path $argv[1]/fish/vendor_completions.d
for line in $argv[2..]
    echo (complete --do-complete $line | string split --fields 1 \t)
end
