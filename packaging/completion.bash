# Bash completion for ada-pa. It reads --help, so it knows every command, option and reporter.

# The lines under a heading of the help text on standard input.
_ada_pa_section() { sed -n "/^$1/,/^\$/{/^$1/!p}"; }

_ada_pa() {
  local program=$1 word=$2 option=$3 help commands value words
  # Bash splits --reporter=tr into three words.
  [[ $word == = ]] && word=
  [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}

  help=$("$program" --help 2>/dev/null) || return
  commands=$(_ada_pa_section Commands <<<"$help" | awk 'NF { print $1 }')
  if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
  fi
  # What the help calls the option's value, as in "-o,--output DIR".
  if [[ $option =~ ^-[-a-z]+$ ]]; then
    value=$(sed -nE "s/^ +(-[a-z], *)?$option(, *--[-a-z]+)? ([^ ]+).*/\\3/p" <<<"$help")
  fi

  case $option:$value in
    --reporter:*)
      # In a list such as html,sq only the last name is completed.
      words=$(_ada_pa_section Reporters <<<"$help" | tr , ' ')
      mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" -W "$words" -- "${word##*,}")
      return
      ;;
    --side:*) words='host device both' ;;
    --gate:*) words='step computing busy' ;;
    --trace-format:*) words='object array' ;;
    *:*\|*) words=${value//|/ } ;;
    *:DIR)
      mapfile -t COMPREPLY < <(compgen -d -- "$word")
      return
      ;;
    *:?*) ;;
    *)
      if [[ $word == -* ]]; then
        words=$(grep -oP '^ +(-\w, *)?\K--[-\w]+' <<<"$help")
      elif ((COMP_CWORD == 1)); then
        words=$commands
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(
    compgen -W "$words" -- "$word"
    if ((COMP_CWORD == 1)); then compgen -f -- "$word"; fi
  )
}

complete -o default -o filenames -F _ada_pa ada-pa
