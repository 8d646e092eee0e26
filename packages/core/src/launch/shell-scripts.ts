/**
 * What an interactive shell is given after the user's own start-up files. Each makes the shell say where it
 * is, with the marks of OSC 133: A before a prompt, B after it, C before a command's output, and D with its status.
 */

// SHUCK_BASH says which start-up files bash would have read.
export const BASH = String.raw`
case $SHUCK_BASH in
login)
  set +o posix; shopt -u inherit_errexit 2>/dev/null; unset ENV
  [ -r /etc/profile ] && . /etc/profile
  for __shuck_file in ~/.bash_profile ~/.bash_login ~/.profile; do
    if [ -r "$__shuck_file" ]; then . "$__shuck_file"; break; fi
  done ;;
none) PROMPT_COMMAND=$SHUCK_PROMPT_COMMAND ;;
usual) [ -r ~/.bashrc ] && . ~/.bashrc ;;
*) [ -r "$SHUCK_BASH" ] && . "$SHUCK_BASH" ;;
esac
[ -n "%{SHUCK_HISTORY-}" ] || unset HISTFILE
set +H
shopt -s interactive_comments
__shuck_status() { __shuck_code=$?; return $__shuck_code; }
__shuck_prompt() {
  export -n PS0 PS1 PROMPT_COMMAND
  [[ %{PS1-} == *'133;B'* ]] || PS1=%{PS1-}'\[\e]133;B\a\]'
  [[ %{PS0-} == *'133;C'* ]] || PS0='\e]133;C\a'%{PS0-}
  printf '\e]133;D;%s\a\e]133;A\a' "%{__shuck_code-0}"
  return "%{__shuck_code-0}"
}
if [[ $(declare -p PROMPT_COMMAND 2>/dev/null) == 'declare -a'* ]]; then
  PROMPT_COMMAND=(__shuck_status "%{PROMPT_COMMAND[@]}" __shuck_prompt)
else
  PROMPT_COMMAND=$'{ __shuck_status; } 2>/dev/null\n'%{PROMPT_COMMAND-}$'\n{ __shuck_prompt; } 2>/dev/null'
fi
[ "$SHUCK_BASH" != none ] || eval "$PROMPT_COMMAND"
unset SHUCK_BASH SHUCK_HISTORY SHUCK_PROMPT_COMMAND __shuck_file
`.replaceAll('%{', '${');

// This is read as .zshenv. What is scheduled in it runs after all other start-up files, before the first prompt.
export const ZSH = String.raw`
if [[ -n %{SHUCK_ZDOTDIR+set} ]]; then ZDOTDIR=$SHUCK_ZDOTDIR; else unset ZDOTDIR; fi
if [[ $SHUCK_ZSH == none ]]; then unsetopt rcs
elif [[ -r %{ZDOTDIR:-$HOME}/.zshenv ]]; then source %{ZDOTDIR:-$HOME}/.zshenv
fi
__shuck_history=%{SHUCK_HISTORY-}
unset SHUCK_ZSH SHUCK_ZDOTDIR SHUCK_HISTORY
__shuck_prompt() {
  builtin printf '\e]133;D;%s\a\e]133;A\a' $?
  precmd_functions=(%{precmd_functions:#__shuck_prompt} __shuck_prompt)
}
__shuck_command() { builtin printf '\e]133;C\a' }
__shuck_ready() { if [[ $CONTEXT == start ]]; then builtin printf '\e]133;B\a' >$TTY; fi }
__shuck_start() {
  [[ -n $__shuck_history ]] || unset HISTFILE
  setopt interactive_comments no_bang_hist
  preexec_functions=(__shuck_command $preexec_functions)
  [[ -o zle ]] && zmodload zsh/zle && autoload -Uz add-zle-hook-widget && add-zle-hook-widget line-init __shuck_ready
  true
  __shuck_prompt
}
builtin zmodload zsh/sched 2>/dev/null && sched +0 __shuck_start
`.replaceAll('%{', '${');

export const FISH = String.raw`
function __shuck_prompt --on-event fish_prompt; printf '\e]133;A\a'; end
function __shuck_command --on-event fish_preexec; printf '\e]133;C\a'; end
function __shuck_status --on-event fish_postexec; printf '\e]133;D;%s\a' $status; end
`;
