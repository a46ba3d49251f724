# bash completion for xcsh. The program knows the candidates; this only carries words to and fro.

_xcsh() {
    # COMP_WORDS is cut at "=" and ":", so the line is split afresh. Nothing in it is evaluated.
    local line=${COMP_LINE:0:COMP_POINT} words=() word offer
    read -a words <<<"$line"
    [[ $line == *[^\\][[:space:]] ]] && words+=("")
    words=("${words[@]//[\"\']/}")
    word=${words[${#words[@]} - 1]}
    [[ $word == --*=* ]] && word=${word#*=}

    COMPREPLY=()
    while IFS= read -r offer; do
        case $offer in
        :files | :dirs)
            local kind=-f
            [[ $offer == :dirs ]] && kind=-d
            compopt -o filenames 2>/dev/null # macOS's bash 3.2 has no compopt
            while IFS= read -r offer; do COMPREPLY+=("$offer"); done < <(compgen "$kind" -- "$word")
            return
            ;;
        *)
            # Readline replaces only what follows a colon, as in ollama/qwen:7b.
            [[ $word == *:* && $COMP_WORDBREAKS == *:* ]] && offer=${offer#"${word%:*}":}
            printf -v offer %q "$offer"
            COMPREPLY+=("$offer")
            ;;
        esac
    done < <(command xcsh __complete bash "${words[@]:1}" 2>/dev/null)
    compopt -o nosort 2>/dev/null # keep the newest first; bash 4.4 and later
    return 0
}

complete -F _xcsh xcsh
