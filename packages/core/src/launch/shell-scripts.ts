/**
 * The hooks that make a shell say where it is, with the marks of OSC 133: A before a prompt, B after it, and C before a
 * command's output. B has the text that a command has put on the next line, if any. screen/marks.ts reads them.
 * They are given as start-up files, or are typed. Each is one line.
 * Those for POSIX shells have no single quote, since they are typed in a quoted `eval`.
 */

import { LAG_VARIABLE, TITLE_PREFIX } from '../os/device.js';
import { IS_WINDOWS } from '../os/platform/platform.js';

/** `%{` stands for `${`, which a template would take for its own. */
function oneLine(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values)
    .replaceAll('%{', '${')
    .replace(/\n\s*/g, ' ')
    .trim();
}

const mark = (letter: string, details = ''): string =>
  String.raw`\033]133;${letter};nonce=$__shuck_id${details}\007`;
/**
 * Its fields: a count of prompts, the status, a flag, text put before the mark, and the folder. The flag is `c` if
 * commands are marked, and `b` if no prompt follows.
 */
const promptMark = (fields: string): string => mark('A', `;$((__shuck_n+=1));${fields}`);
const FOLDER = '%{PWD%%[[:cntrl:]]*}';

/** For a prompt, which the shell expands anew each time. A folder's name must never become a part of its text. */
const deferred = (marks: string): string => marks.replace(/\$(?!f;)|%\{/g, '\\$&');

/** Descriptor 9 is where the shell prints its prompt, while standard error is hidden for the sake of `set -x`. */
const BASH_CALL = '{ __shuck_prompt; } 9>&2 2>/dev/null';

const bashPrompt = (wrap: string): string => oneLine`
  set +H; shopt -s interactive_comments;
  __shuck_prompt() {
    local s=$? a= b="\[${mark('B')}\]" c="${mark('C')}" f=c;
    PS0=%{PS0-} PS1=%{PS1-}; PS0=%{PS0//"$c"} PS1=%{PS1//"$b"}; export -n PS0 PS1;
    ${wrap}
  };`;

/** Sends a control string. In a console of shuck's it goes as a title, since not every console keeps others in their place. */
export function pwshSend(body: string): string {
  const direct = `[Console]::Write("$([char]27)]${body}$([char]7)")`;
  const asTitle = `[Console]::Title="${TITLE_PREFIX}${body}"; [Threading.Thread]::Sleep([int]$env:${LAG_VARIABLE})`;
  return IS_WINDOWS ? `if ($env:${LAG_VARIABLE}) { ${asTitle} } else { ${direct} }` : direct;
}

/** Version 5.1 counts a program as failed if its redirected standard error has had any text. */
export const WROTE_ERRORS = `$Error.Count -and $Error[0].FullyQualifiedErrorId -like 'NativeCommandError*'`;

/** On Windows the editor lacks the keys that end the input and erase a line, and would paste the user's clipboard at Ctrl+V.
 * Its suggestions come from the user's own history. */
const PWSH_KEYS = oneLine`
  if ($env:${LAG_VARIABLE} -and (Get-Module PSReadLine)) {
    Set-PSReadLineKeyHandler Ctrl+d DeleteCharOrExit; Set-PSReadLineKeyHandler Ctrl+u BackwardDeleteLine; Remove-PSReadLineKeyHandler Ctrl+v;
    try { Set-PSReadLineOption -PredictionSource None } catch {} }`;

export const HOOKS = {
  // From 5.1 on, a late element of the array outlives an assignment, and sees the command's own status.
  // After `exec &> >(tee log)` the mark must not overtake the output. It is repeated, as that pipe may lead elsewhere.
  bash: oneLine`${bashPrompt(oneLine`
    ((++__shuck_n)); a="${mark('A', ';$__shuck_n;$s;%s;;%s')}";
    if [ -t 9 ]; then PS0=$c$PS0 PS1=$PS1$b; else f=b; fi;
    if [ -p /dev/fd/9 ]; then PS1=$PS1$b; printf "$a" "" "${FOLDER}" >&9; sleep .1; fi;
    printf "$a" "$f" "${FOLDER}" >&0 || :;`)}
    PROMPT_COMMAND[999]="${BASH_CALL}"`,
  // Where there is no such array, only the prompt itself is sure to see the status.
  'early-bash': oneLine`${bashPrompt(oneLine`
    [[ $BASH_VERSION < 4.4 ]] && f=;
    a="\[${deferred(promptMark(`$?;$f;;${FOLDER}`))}\]"; PS1=%{PS1//"$a"};
    if [ -t 9 ]; then PS0=$c$PS0 PS1=$a$PS1$b; fi;`)}
    ${BASH_CALL};
    if (PROMPT_COMMAND=) 2>/dev/null; then printf -v PROMPT_COMMAND "%s\n%s" "%{PROMPT_COMMAND-}" "${BASH_CALL}"; fi`,
  zsh: oneLine`
    setopt interactive_comments no_bang_hist; PROMPT_EOL_MARK=;
    __shuck_prompt() { {
      local s=$?; emulate -L zsh;
      precmd_functions=(%{precmd_functions:#__shuck_prompt} __shuck_prompt);
      builtin printf "${promptMark('$s;c;;%s')}" "${FOLDER}" >&0 || :; } 2>/dev/null; };
    __shuck_command() { { builtin printf "${mark('C')}" >&0 || :; } 2>/dev/null; };
    __shuck_ready() { { [[ $CONTEXT = start ]] && builtin printf "${mark('B', ';%s')}" "%{(V)BUFFER}" >/dev/tty; :; } 2>/dev/null; };
    precmd_functions+=(__shuck_prompt); preexec_functions=(__shuck_command %{preexec_functions:#__shuck_command});
    [[ -o zle ]] && zmodload zsh/zle && autoload -Uz add-zle-hook-widget && add-zle-hook-widget line-init __shuck_ready`,
  // fish keeps a line that it cannot parse, and the next one would join it.
  fish: oneLine`
    function __shuck_prompt --on-event fish_prompt;
      set -l s $status; set -g __shuck_n (math $__shuck_n + 1);
      printf "${mark('A', ';%s;%s;c;;%s')}" $__shuck_n $s (string replace -ra "[[:cntrl:]].*" "" -- $PWD)[1];
      set -l t (commandline | string replace -ra "[[:cntrl:]]" " " | string join " ");
      test -z "$t"; or printf "${mark('B', ';%s')}" $t; end;
    function __shuck_error --on-event fish_posterror;
      commandline -f beginning-of-buffer begin-selection end-of-buffer kill-selection end-selection repaint;
      set -g __shuck_n (math $__shuck_n + 1);
      printf "${mark('A', ';%s;1;c;;%s')}" $__shuck_n (string replace -ra "[[:cntrl:]].*" "" -- $PWD)[1]; end;
    function __shuck_command --on-event fish_preexec; printf "${mark('C')}"; end`,
  dash: withinPrompt('', ''),
  ash: withinPrompt('\\\\[', '\\\\]'),
  // Each of ksh and its kin has its own way to leave a sequence out of a prompt's width, so the mark goes past the prompt.
  ksh: oneLine`
    __shuck_mark() { printf "${mark('A', ';%s;%s;;;%s')}" "$__shuck_n" "$1" "${FOLDER}" >/dev/tty; };
    __shuck_ps="\%{__shuck_none#\$((__shuck_n+=1))}\$(__shuck_mark \$?)" __shuck_none=;
    case %{YASH_PS1-__shuck_} in *__shuck_*) ;; *) YASH_PS1=$__shuck_ps$YASH_PS1;; esac;
    case %{PS1-} in *__shuck_*) ;; *) __shuck_ps=$__shuck_ps%{PS1-}; unset PS1; PS1=$__shuck_ps;; esac; unset __shuck_ps`,
  tcsh: oneLine`
    set histchars=""; alias __shuck_precmd "${'`alias precmd`'} ;";
    alias precmd 'set __shuck_s=$status; @ __shuck_n++; __shuck_precmd;
      printf "${mark('A', ';%s;%s;;;%s').replace('$__shuck_id', '%s')}" $__shuck_id $__shuck_n $__shuck_s $cwd:q'`,
  // A program's status stays in LASTEXITCODE when a later cmdlet fails, which adds to the errors instead.
  pwsh: oneLine`
    ${IS_WINDOWS ? `${PWSH_KEYS};` : ''}
    $global:__shuck_prompt=$function:prompt; $global:__shuck_error=$Error[0];
    function global:prompt {
      $s=if ($?) {0} ${IS_WINDOWS ? `elseif (${WROTE_ERRORS}) {[Math]::Abs($LASTEXITCODE)} ` : ''}elseif ($LASTEXITCODE -and [object]::ReferenceEquals($Error[0], $__shuck_error)) {[Math]::Abs($LASTEXITCODE)} else {1};
      $global:__shuck_error=$Error[0]; $global:__shuck_n++;
      ${pwshSend(String.raw`133;A;nonce=$__shuck_id;$__shuck_n;$s;;;$($PWD.Path -replace '\p{C}.*')`)};
      & $__shuck_prompt }`,
};

/** dash and ash have no hook but the prompt. Whatever is later put before the mark, as by a virtualenv, is named in it. */
function withinPrompt(open: string, close: string): string {
  const before = '%{PS1%%[\\\\\\\\;[:cntrl:]]*}';
  const quoted = (marks: string): string =>
    `$(printf %b "${open}${deferred(marks).replace(/\\0(?=\d\d)/g, '\\00')}${close}")`;
  return oneLine`
    case %{PS1-} in *nonce=*) __shuck_ps=$PS1;;
    *) __shuck_ps=${quoted(promptMark(`$?;;${before};${FOLDER}`))}%{PS1-}${quoted(mark('B'))};; esac;
    unset PS1; PS1=$__shuck_ps; unset __shuck_ps`;
}

export type Dialect = keyof typeof HOOKS;

/** Typed lines may hold secrets, and are no part of the user's own history. */
export const NO_HISTORY = 'unset HISTFILE';

const fileOf = (parts: TemplateStringsArray, ...values: string[]): string =>
  String.raw(parts, ...values).replaceAll('%{', '${');

// SHUCK_BASH says which start-up files bash would have read.
export const BASH_FILE: string = fileOf`
__shuck_id=$SHUCK_NONCE __shuck_n=0
unset SHUCK_NONCE
case $SHUCK_BASH in login | bare) set +o posix; shopt -u inherit_errexit 2>/dev/null; unset ENV ;; esac
case $SHUCK_BASH in
bare) ;;
login)
  [ -r /etc/profile ] && . /etc/profile
  for __shuck_file in ~/.bash_profile ~/.bash_login ~/.profile; do
    if [ -r "$__shuck_file" ]; then . "$__shuck_file"; break; fi
  done ;;
none) export -n PROMPT_COMMAND; PROMPT_COMMAND=$SHUCK_PROMPT_COMMAND ;;
usual) [ -r ~/.bashrc ] && . ~/.bashrc ;;
*) [ -r "$SHUCK_BASH" ] && . "$SHUCK_BASH" ;;
esac
[ -n "%{SHUCK_HISTORY-}" ] || ${NO_HISTORY}
if [[ $BASH_VERSION < 5.1 ]] || ! (PROMPT_COMMAND=) 2>/dev/null; then
  ${HOOKS['early-bash']}
  export -n PROMPT_COMMAND
else
  ${HOOKS.bash}
fi
if [ "$SHUCK_BASH" = none ]; then for __shuck_file in "%{PROMPT_COMMAND[@]}"; do eval "$__shuck_file"; done; fi
unset SHUCK_BASH SHUCK_HISTORY SHUCK_PROMPT_COMMAND __shuck_file
`;

// This is read as .zshenv. What is scheduled in it runs after all other start-up files, before the first prompt.
export const ZSH_FILE: string = fileOf`
__shuck_id=$SHUCK_NONCE __shuck_n=0 __shuck_history=%{SHUCK_HISTORY-} __shuck_files=$SHUCK_ZSH
if [[ -n %{SHUCK_ZDOTDIR+set} ]]; then ZDOTDIR=$SHUCK_ZDOTDIR; else unset ZDOTDIR; fi
unset SHUCK_NONCE SHUCK_ZSH SHUCK_ZDOTDIR SHUCK_HISTORY
# The first line is being read already when the scheduled function runs.
setopt no_bang_hist
__shuck_start() {
  [[ -n $__shuck_history ]] || ${NO_HISTORY}
  ${HOOKS.zsh}
  true
  __shuck_prompt
}
if [[ $__shuck_files == none ]]; then unsetopt rcs
elif [[ -r %{ZDOTDIR:-$HOME}/.zshenv ]]; then source %{ZDOTDIR:-$HOME}/.zshenv
fi
builtin zmodload zsh/sched 2>/dev/null && sched +0 __shuck_start
`;

// At its first prompt in a new home, fish starts a job that reads every man page for completions, and outlives it. With
// no folder named for those, it leaves that to a person's first fish.
export const FISH_START: string = oneLine`
  for __shuck_v in __fish_user_data_dir __fish_cache_dir;
    set -q $__shuck_v; and not test -d $$__shuck_v/generated_completions; or continue;
    set -l folder $$__shuck_v; set -g $__shuck_v;
    function __shuck$__shuck_v --on-event fish_prompt -V __shuck_v -V folder; set -g $__shuck_v $folder; functions -e __shuck$__shuck_v; end;
  end; set -e __shuck_v`;

export const fishCommand = (nonce: string): string =>
  `set -g __shuck_id ${nonce}; set -g __shuck_n 0; ${HOOKS.fish}`;
