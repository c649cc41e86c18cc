#!/usr/bin/env bats
# Completion, by pressing Tab in real shells.

load lib/common

setup() {
    enter_sandbox
    # Socket paths are short, and the test's folder may be deep.
    SOCKET=$(mktemp -u /tmp/cgctl-tmux.XXXXXX)
}

teardown() {
    [[ ! -S $SOCKET ]] || terminal kill-server
    rm -f "$SOCKET"
    [[ -z ${pid-} ]] || cgctl kill "$pid"
}

terminal() {
    tmux -S "$SOCKET" -f /dev/null "$@"
}

prompt_is() {
    [[ $(terminal capture-pane -p | grep . | tail -n 1) == "$1" ]]
}

start_shell() {
    if [[ $1 == bash ]]; then
        echo "PS1='% '; . '$ROOT/src/cli/shell/cgctl.bash'" >bashrc
        terminal new-session -d -x 200 env HOME="$PWD" bash --noprofile --rcfile bashrc -i
    else
        echo "PS1='%% '; bindkey -e; fpath=('$ROOT/src/cli/shell' \$fpath)
            autoload -U compinit; compinit -uD" >.zshrc
        terminal new-session -d -x 200 env HOME="$PWD" ZDOTDIR="$PWD" zsh -d -i
    fi
    eventually prompt_is %
}

line_is_marked() {
    terminal capture-pane -p | grep -q "^% cgctl .*#$1"
}

# completes TYPED RESULT: a mark that is typed after Tab shows where the cursor went.
completes() {
    marks=$((${marks:-0} + 1))
    terminal send-keys C-u C-l
    terminal send-keys -l "cgctl $1"$'\t'"#$marks"
    eventually line_is_marked "$marks"
    assert_equal "$(terminal capture-pane -p | grep "#$marks")" "% cgctl $2#$marks"
}

check_static_words() {
    mkdir folder && touch profile.out
    completes 'repo' 'report '
    completes 'help anno' 'help annotate '
    completes 'run --deta' 'run --detach '
    completes 'run --regi' 'run --region='
    completes 'report --by=func' 'report --by=function '
    completes 'report --by obj' 'report --by object '
    completes 'run --events=cache,bra' 'run --events=cache,branch '
    completes 'report prof' 'report profile.out '
    completes 'run -o fol' 'run -o folder/'
    completes 'run --now callgrind_anno' 'run --now callgrind_annotate '
    completes 'run ./program --deta' 'run ./program --deta'
}

check_live_words() {
    # shellcheck disable=SC2016 # The reason must stay text.
    cgctl dump "$pid" --reason='odd $(touch ran)'
    cgctl dump "$pid" --reason=phase2
    completes 'dump ' "dump $pid "
    completes 'report cgctl.out/latest@ph' 'report cgctl.out/latest@phase2 '
    completes "dump $pid --reason=ph" "dump $pid --reason=phase2 "
    # shellcheck disable=SC2016
    completes 'report cgctl.out/latest@od' 'report cgctl.out/latest@odd\ \$\(touch\ ran\) '
    [[ ! -e ran ]]
}

@test "bash completes verbs, options, values, files and the program" {
    start_shell bash
    check_static_words
}

@test "zsh completes verbs, options, values, files and the program" {
    start_shell zsh
    check_static_words
}

@test "bash completes live pids and reasons" {
    pid=$(cgctl run --detach --now sleep 300 3>&-)
    start_shell bash
    check_live_words
}

@test "zsh completes live pids and reasons" {
    pid=$(cgctl run --detach --now sleep 300 3>&-)
    start_shell zsh
    check_live_words
}

@test "words that make no sense complete to nothing" {
    run -0 cgctl __complete
    assert_output nothing
    run -0 cgctl __complete nonsense --
    assert_output nothing
    run -0 cgctl __complete report missing@
    assert_output files
}
