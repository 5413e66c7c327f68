# Usage: zsh complete.zsh SHARE LINE...    Prints a line of offers for each command line.
# zsh completes only at a terminal, so a second one is typed to, and notes what compadd is given.
export SHARE=$1 OFFERS=$PWD/.offers
shift
cat >.setup <<'END'
fpath=($SHARE/zsh/site-functions $fpath)
autoload compinit && compinit -u -D
bindkey '^G' kill-whole-line # the terminal itself would act on ^U
compadd() {
    local -a matches
    if ((! ${@[(I)-[ODA]]})); then
        builtin compadd -O matches "$@"
        print -rn -- " $matches" >>$OFFERS
    fi
    builtin compadd "$@"
}
END
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'source .setup'
for line; do
    zpty -w shell "$line"$'\t\C-g''echo >>$OFFERS'
done
zpty -w shell exit
zpty -r shell >/dev/null
cat $OFFERS
