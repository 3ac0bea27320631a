# shellcheck shell=bash
# Bash completion for perfscope. The subcommands and options come from its --help.

_perfscope() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local program=${1/#\~/$HOME} subcommands subcommand=() words=
  # Bash splits --to=svg into three words.
  if [[ $current == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  subcommands=$("$program" --help 2>/dev/null |
    sed -n '/^Subcommands/,$s/^ *\([a-z][a-z]*\)  *[A-Z].*/\1/p')
  if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$subcommands"; then
    subcommand=("${COMP_WORDS[1]}")
  fi

  COMPREPLY=()
  case $previous in
  --to) words='folded pprof trace-json svg' ;;
  --view) words='flame tree source samples spans offcpu counters memory dispatch pivot info' ;;
  --weight) words='period samples latency offcpu wall' ;;
  --table) words='samples spans waits offcpu counters' ;;
  --show) words=$("$program" report --help 2>/dev/null | sed -n '/^Tables for/,$s/^  \([a-z-]*\) .*/\1/p') ;;
  --format) words='table tsv csv json' ;;
  --group) words='comm pid tid none' ;;
  --theme) words='light dark' ;;
  --compare) words='shares absolute per-span' ;;
  --event | --filter | --time | --baseline-time | --fields | --by | --sum | --limit | --size | \
    --within | --baseline-within | --pair | \
    --stats | --sort | --order | --of | --search | --percent-limit | --focus | --exclude | --fold | --skip)
    return
    ;;
  --symfs | --buildid-dir)
    compopt -o dirnames 2>/dev/null
    return
    ;;
  *)
    if [[ $current == -* ]]; then
      words=$("$program" "${subcommand[@]}" --help 2>/dev/null | grep -oE -- '--[a-z-]+' | sort -u)
    else
      ((COMP_CWORD > 1)) || words=$subcommands
      compopt -o default 2>/dev/null
    fi
    ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  # Files compete with the subcommands for the first word.
  if ((COMP_CWORD == 1 && ${#COMPREPLY[@]} > 0)) && [[ $current != -* ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
  fi
}

complete -F _perfscope perfscope
