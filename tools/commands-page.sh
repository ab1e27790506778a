#!/usr/bin/env bash
# Prints the program's own help as docs/commands.md or, with the arguments 'man PROGRAM', as a man page.
set -euo pipefail
program=${2:-$(dirname "$0")/../${WORDSHARD_BUILD:-build}/wordshard}
streams='Results go to standard output, and progress and errors to standard error. Any failure exits with 1.'

if [[ ${1:-} == man ]]; then
  printf '%s\n' '.TH WORDSHARD 1' '.SH NAME' 'wordshard \- train and compare word vectors' \
    '.SH SYNOPSIS' '[mpirun \-np N] wordshard COMMAND ...' '.SH DESCRIPTION' "$streams" \
    'The manual is in share/doc/wordshard, under the same prefix.'
  section() { printf '.SH %s\n.nf\n' "${1^^}" && sed 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/' && echo .fi; }
else
  printf '%s\n' '# Commands and options' '' \
    "\`tools/commands-page.sh > docs/commands.md\` writes this page from the declarations in the source." "$streams"
  section() { printf '\n## %s\n\n' "$1" && sed 's/^./    &/'; }
fi
for command in $("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
  "$program" "$command" --help | section "$command"
done
