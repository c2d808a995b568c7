# shellcheck shell=bash
# shellcheck disable=SC2154 # the tables follow
# Completion for cudiag. It needs the bash-completion package.

_cudiag_offer() { mapfile -t COMPREPLY < <(compgen -P "${2-}" -W "$1" -- "${cur#"${2-}"}"); }

_cudiag_value() {
    case $1 in
    FILE | REPORT | '[GOOD]') _filedir ;;
    DIR) _filedir -d ;;
    PID) _pids ;;
    WHEN) _cudiag_offer 'auto always never' ;;
    '[ID]') _cudiag_offer "$_cudiag_ids" ;;
    '[LIST]') _cudiag_offer "$_cudiag_link_modes" "${cur%"${cur##*,}"}" ;;
    '[full]') _cudiag_offer full ;;
    [[:lower:]]*) _cudiag_offer "$1" ;;
    esac
}

# From this word on, the line is the program's. Bash has also split the line at each = and :.
_cudiag_program() {
    local before index=0
    printf -v before %s "${words[@]:0:$1}"
    while [[ $before ]] && ((index < COMP_CWORD)); do before=${before#"${COMP_WORDS[index++]}"}; done
    _command_offset "$index"
}

_cudiag() {
    local cur prev words cword split at takes_files='' options_ended=''
    _init_completion -s -n : || return
    for ((at = 1; at <= cword; at++)); do
        if [[ $options_ended || ${words[at]} != -* ]]; then
            [[ ! $takes_files ]] || continue
            _cudiag_program $at
            return
        elif ((at < cword)); then
            [[ ${words[at]} != -- ]] || options_ended=yes
            [[ $_cudiag_file_modes != *" ${words[at]} "* ]] || takes_files=yes
            if [[ ${_cudiag_arguments[${words[at]}]-} == [^[]* ]] && ((++at == cword)); then
                _cudiag_value "${_cudiag_arguments[$prev]}"
                return
            fi
        fi
    done
    if [[ $split == true ]]; then
        _cudiag_value "${_cudiag_arguments[$prev]-}"
    elif [[ $cur == -* && ! $options_ended ]]; then
        _cudiag_offer "$_cudiag_options"
        [[ ${COMPREPLY-} != *= ]] || compopt -o nospace
    else
        _filedir
    fi
}

complete -F _cudiag cudiag
