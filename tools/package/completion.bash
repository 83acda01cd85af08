# Bash completion for JRastro's commands. Options and choices come from the command itself.

# The options that --help lists, as "-o", "--output=PATH" or "--raw".
_jrastro_options() {
    "$1" --help | sed -nE 's/^  (-., |    )?(--[^ ]+).*/\1\2/p' | tr -d ,
}

# A command answers a wrong choice with the right ones.
_jrastro_choices() {
    { "$@" /dev/null 2>&1 || true; } | sed -n 's/.* is not one of //p' | tr -d ,
}

# Completes the last item of a list. A wrong item is answered with "choose from A, B, or C".
_jrastro_list() {
    local typed=${3%"${3##*[,+]}"} item
    for item in $({ "$1" "$2" '?' /dev/null 2>&1 || true; } |
        sed -nE 's/.*choose from (.*), or ([a-z]+).*/\1 \2/p' | tr -d ,); do
        echo "$typed$item"
    done
}

# The columns or keys that --fail-if may name, given the --report and --diff typed so far.
_jrastro_columns() {
    local words=" ${COMP_WORDS[*]} " options=()
    [[ ! $words =~ \ (-r|--report)[\ =]+([a-zA-Z]+) ]] || options+=(--report "${BASH_REMATCH[2]}")
    [[ $words != *' --diff'* ]] || options+=(--diff /dev/null)
    _jrastro_choices "$1" "${options[@]}" --fail-if '?='
}

# Where the command that jrastro-record is to run begins, if it has.
_jrastro_command_start() {
    local i
    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} != -- ]] || { echo $((i + 1)) && return; }
    done
}

_jrastro() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 words='' start
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    start=$(_jrastro_command_start)
    if [[ $program == *record && -n $start ]]; then
        if declare -F _command_offset >/dev/null; then _command_offset "$start"; fi
        return
    fi
    case $previous in
    -r | --report | -f | --format | --view | --arrows)
        words=$(_jrastro_choices "$program" "$previous" '?')
        ;;
    -e | --events) words=$(_jrastro_list "$program" "$previous" "$current") ;;
    # jrastro-export would ask for its --format first.
    --activity) words=$(_jrastro_list "${program/%export/stat}" "$previous" "$current") ;;
    --fail-if) words=$(_jrastro_columns "$program") ;;
    *) [[ $current != -* ]] || words=$(_jrastro_options "$program" | sed 's/=.*//') ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _jrastro \
    jrastro-record jrastro-merge jrastro2paje jrastro-stat jrastro-explain jrastro-dump \
    jrastro-export jrastro-check
