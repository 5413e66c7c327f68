#!/bin/sh
# Prints the manual page: rookery.1.in, with each command's own --help in place of @COMMANDS@.
# Usage, from this folder: manual.sh [EMULATOR] PROGRAM
set -eu

version=$("$@" --version)
overview=$("$@" --help)
sed -e "s/@VERSION@/$version/" -e '/^@COMMANDS@$/,$d' rookery.1.in
for command in $(printf '%s\n' "$overview" | awk '/^  [a-z]/ { print $1 }'); do
    help=$("$@" "$command" --help)
    printf '%s\n' "$help" | awk -f manual.awk
done
sed '1,/^@COMMANDS@$/d' rookery.1.in
