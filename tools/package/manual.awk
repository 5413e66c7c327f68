# Turns one command's --help into a subsection of the manual page.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    return "\\&" text
}

NR == 1 {
    print ".SS " $3
    print "\\fBrookery " $3 "\\fR" escaped(substr($0, length("Usage: rookery " $3) + 1))
    print ".PP"
    next
}

# The page describes these once, for all commands.
/^$/ || /^  --(help|version) / { next }

# A value is in capitals, or a list of choices. A long one leaves a single space before the text.
match($0, /^  --[a-z0-9-]+( [A-Z][^ a-z]*| [^ ]+\|[^ ]+)? /) {
    value = substr($0, length("  " $1) + 1, RLENGTH - length("  " $1) - 1)
    text = substr($0, RLENGTH + 1)
    sub(/^ +/, "", text)
    print ".TP"
    print "\\fB" escaped($1) "\\fI" escaped(value) "\\fR"
    print escaped(text)
    next
}

{ print escaped($0) }
