# Completion for glheap. Commands and options come from its --help, so they cannot go stale.

_glheap_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

_glheap_options() {
    _glheap_offer "$("${words[0]}" "${words[1]}" --help-all 2>/dev/null |
        sed -nE 's/^ +(-., )?(--[a-z0-9-]+=?).*/\2/p')"
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}

_glheap_value() {
    case $prev in
    --source) _glheap_offer 'auto pebs ibs timer faults' ;;
    --by) _glheap_offer 'object type field line function thread phase rank' ;;
    --format) _glheap_offer 'callgrind cachegrind massif pprof folded csv' ;;
    -o | --output | --suppressions | --from) _filedir ;;
    -I | --source-dir) _filedir -d ;;
    *) "$split" ;;
    esac
}

_glheap_operand() {
    case ${words[1]} in
    record | sim | whatif | check | trace) mapfile -t COMPREPLY < <(compgen -c -- "$cur") && compopt -o filenames ;;
    import | replay) _filedir ;;
    doctor) ;;
    *) _filedir glh ;;
    esac
}

_glheap() {
    local cur prev words cword split i
    _init_completion -s || return

    # After --, the profiled program completes its own arguments.
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            _command_offset $((i + 1))
            return
        fi
    done

    if ((cword == 1)) || [[ ${words[1]} == help ]]; then
        _glheap_offer "--help --version $("${words[0]}" --help 2>/dev/null |
            sed -nE '/^Commands:/,/^$/s/^ +([a-z]+) .*/\1/p')"
    elif _glheap_value; then
        return
    elif [[ $cur == -* ]]; then
        _glheap_options
    else
        _glheap_operand
    fi
}

complete -F _glheap glheap
