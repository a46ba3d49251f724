# bash completion for xcsh. The program reads the line and quotes the replies; this only carries them.
# macOS's bash 3.2 has no compopt and no COMP_TYPE, so neither is relied on.

_xcsh() {
    local reply mode=list
    # menu-complete (37) and insert-completions (42) put each reply into the line, so none may have a note.
    case ${COMP_TYPE:-$(bind -q menu-complete 2>/dev/null)} in
    37 | 42 | *'"\C-i"'*) mode=insert ;;
    esac

    COMPREPLY=()
    while IFS= read -r reply; do
        COMPREPLY+=("$reply")
    done < <(command xcsh __complete readline "${COMP_LINE:0:COMP_POINT}" "$2" "$mode" 2>/dev/null)

    # With no reply, `-o default` has bash complete file names itself.
    case ${COMPREPLY[0]-} in
    :files)
        COMPREPLY=()
        compopt +o nospace 2>/dev/null
        ;;
    :dirs)
        COMPREPLY=()
        compopt +o default -o dirnames 2>/dev/null
        ;;
    *)
        compopt +o default 2>/dev/null
        compopt -o nosort 2>/dev/null # keep the newest first; bash 4.4 and later
        ;;
    esac
    return 0
}

complete -o default -o nospace -F _xcsh xcsh
