# bash completion for cgctl. The program itself says what fits: see src/cli/complete.h.
# shellcheck shell=bash

# Sets `words` to those up to the cursor, and `starts` to their places in COMP_WORDS. Bash breaks
# a word at = : and @, so its pieces are joined again. Nothing is ever evaluated.
_cgctl_words() {
    local line=${COMP_LINE:0:COMP_POINT} piece i
    for ((i = 0; i <= COMP_CWORD; i++)); do
        if ((i == 0)) || [[ $line == [[:space:]]* ]]; then
            words+=('') starts+=("$i")
        fi
        line=${line#"${line%%[![:space:]]*}"}
        piece=${line:0:${#COMP_WORDS[i]}}
        line=${line:${#piece}}
        words[-1]+=${piece//[\\\"\']/}
    done
    words=("${words[@]/#\~\//$HOME/}")
}

_cgctl() {
    local words=() starts=() lines candidate
    _cgctl_words
    mapfile -t lines < <("${words[0]}" __complete "${words[@]:1}" 2>/dev/null)

    # Readline replaces only $2, the end of the word, and closes a quote that is open before it.
    local before=${COMP_LINE:0:COMP_POINT-${#2}} kept=${words[-1]%"${2//\\/}"}
    COMPREPLY=()
    for candidate in "${lines[@]:1}"; do
        candidate=${candidate%%$'\t'*}
        candidate=${candidate#"$kept"}
        case $before in
        *\') candidate=${candidate//\'/\'\\\'\'} ;;
        *\") [[ $candidate != *[\"\$\`\\!]* ]] || continue ;;
        *) [[ $candidate != *[!,[:alnum:]]* ]] || printf -v candidate %q "$candidate" ;;
        esac
        COMPREPLY+=("$candidate")
    done
    [[ ${COMPREPLY[*]} != --*= ]] || compopt -o nospace

    case ${lines[0]-} in
    files) compopt -o default ;;
    directories) compopt -o dirnames ;;
    command*)
        if declare -F _command_offset >/dev/null; then
            _command_offset "${starts[${lines[0]#* }]}"
        else
            compopt -o default
            [[ ${lines[0]#* } != $((${#words[@]} - 1)) || $2 == */* ]] ||
                mapfile -t COMPREPLY < <(compgen -c -- "$2")
        fi
        ;;
    esac
}

complete -F _cgctl cgctl
