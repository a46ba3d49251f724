# fish completion for xcsh. The program knows the candidates; this only carries words to and fro.

function __xcsh_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l unquoted (string unescape -- "$word")
    set -l offers (command xcsh __complete fish $words[2..] "$unquoted" 2>/dev/null)
    switch "$offers[1]"
        case :files
            # As for a command that fish does not know, which also takes care of "~" and "--flag=".
            complete --do-complete "'' $word"
        case :dirs
            complete --do-complete "'' $word" | string match --entire --regex '/$'
        case '*'
            string join -- \n $offers
    end
end

complete --command xcsh --no-files --keep-order --arguments '(__xcsh_complete)'
