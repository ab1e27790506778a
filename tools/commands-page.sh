#!/usr/bin/env bash
# Prints docs/commands.md from the built program's own help.
set -euo pipefail
cd "$(dirname "$0")/.."

cat <<'END'
# Commands and options

`tools/commands-page.sh > docs/commands.md` writes this page from the declarations in the source.
Results go to standard output, and progress and errors to standard error. Any failure exits with 1.
END
for command in $(build/wordshard --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
  printf '\n## %s\n\n' "$command"
  build/wordshard "$command" --help | sed 's/^./    &/'
done
