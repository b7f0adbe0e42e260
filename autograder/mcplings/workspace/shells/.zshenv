# zsh reads this first of all. It goes on to the learner's own files, and we act before the first prompt.
# See ../terminal.py.
ZDOTDIR=$MCPLINGS_ZDOTDIR
unset MCPLINGS_ZDOTDIR
if [[ -f $ZDOTDIR/.zshenv ]]; then source "$ZDOTDIR/.zshenv"; fi

_mcplings_first() {
    unalias python mcplings 2>/dev/null
    export PATH="$MCPLINGS_PATH:$PATH"
    precmd_functions=(${precmd_functions:#_mcplings_first})
}
precmd_functions+=(_mcplings_first)
