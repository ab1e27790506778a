# shellcheck shell=bash
# Completes commands, options and choices from the program's own help, and otherwise file names.
_wordshard() {
  local program=$1 typed=$2 previous=$3 words=
  if ((COMP_CWORD == 1)); then
    words=$("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
  elif [[ $typed == -* ]]; then
    words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\).*/\1/p')
  elif [[ $previous =~ ^--[a-z-]+$ ]]; then
    words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed 's/^  --/@--/' | tr -s '\n ' ' ' |
      sed -n "s/.*@$previous [^@]*One of: \([^.]*\)\..*/\1/p" | tr -d ,)
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}
complete -o default -F _wordshard wordshard
