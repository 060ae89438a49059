# Bash completion for graphbsp. Jobs, options and choices come from the program's own help.
# shellcheck shell=bash

_graphbsp() {
  local program=$1 word=$2 previous=$3 candidates=
  if ((COMP_CWORD == 1)); then
    candidates="--help --version $("$program" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')"
  else
    local help
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
    ((COMP_CWORD == 2)) && [[ ${COMP_WORDS[1]} == generate ]] && previous=SHAPE
    if [[ $word == -* ]]; then
      candidates="--help $(grep -oE -- '(^  |, )--[a-zA-Z-]+' <<<"$help" | tr -d ,)"
    else
      candidates=$(awk -v option="$previous" '$1 == option && $2 ~ /^[a-z].*\|/ { print $2 }' \
        <<<"$help" | tr '|' ' ')
    fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "$candidates" -- "$word")
}

complete -o default -F _graphbsp graphbsp
