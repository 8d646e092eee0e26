/** What the prompts of shells look like, and the lines that change or leave them. */

const ACCOUNT = String.raw`(?:\([^()]*\) ?)?\[?[\w.\\-]+@[\w.-]+`;
const FOLDER = '[~/][^$#%>]*';

export const POWERSHELL_PROMPT: RegExp = /^PS (?:[A-Za-z]+:\\|\/|\S+::).*>$/;

export const CMD_PROMPT: RegExp = /^(?:\([^()]*\) )?[A-Za-z]:\\[^<>|]*>$/;

/** Prompts that only a shell shows, since they have its folder or its name. */
export const SHELL_PROMPTS: readonly RegExp[] = [
  new RegExp(`^${ACCOUNT}[: ]${FOLDER}[$#%]$`), // Debian
  new RegExp(String.raw`^${ACCOUNT} [^\]]+\][$#%]$`), // Red Hat
  new RegExp(String.raw`^(?:\([^()]*\) )?(?:[\w.-]+:)?${FOLDER}[$#]$`), // BusyBox, Alpine
  /^[\w.-]+:\S+ [\w.-]+[$#]$/, // macOS
  /^-?(?:ba)?sh-[\d.]+[$#]$/,
  /^[\w.-]+:[~/][^\s>]*>$/, // tcsh
  POWERSHELL_PROMPT,
];

/** Prompts that show a shell if its line editor has turned bracketed paste on. psql's editor does that too. */
export const EDITED_SHELL_PROMPTS: readonly RegExp[] = [
  /(?<!(?:^|\s)[\d.]+ ?)[$%]$/,
  new RegExp(`^${ACCOUNT}[: ]${FOLDER}>$`), // fish, SUSE
  /^➜ {2}\S/, // oh-my-zsh
];

/** A theme's prompt may end in any sign. It counts if it, or the line above it, shows a folder. */
export const THEME_SIGN: RegExp = /[#\p{S}\p{Co}λ»›❯❱](?<![<=>|+~^`])$/u;
export const SHOWS_FOLDER: RegExp = /(?:^|[\s:[(\p{Co}])(?:~(?![\w~])|\/(?:[\w.]|\s|$))/u;

/** It may be a shell's, though nothing shows it. psql ends its prompts in the same signs, and progress in a percentage. */
export const SHELL_SIGN: RegExp = /(?<![=*!]|(?:^|\s)[\d.]+ ?)[$#%❯]$/;

/** A line that may take the hooks away. */
export const CHANGES_PROMPT: RegExp =
  /\b(?:PS1|PROMPT|PROMPT_COMMAND|precmd_functions)=|\bunset .*\b(?:PS1|PROMPT_COMMAND|precmd_functions)\b|(?:^|[;&] *)deactivate\b/;

/** A line with which the shell itself may ask. */
export const READS_BY_ITSELF: RegExp = /\b(?:read|select|vared)\b/;

export const STARTS_JOB: RegExp = /(?<![&>|<])&(?![&>])|^\s*bg\b/;

const LEAVING_WORD = String.raw`[\\.:,/]?(?:exit|quit|q)|logout|bye|halt|(?:sys|process|os)\._?exit|raise SystemExit`;

const LEAVING_LINE = new RegExp(
  String.raw`(?:^|; *)(?:${LEAVING_WORD})(?: +[\w$?]+|\(\w*\)|!)?[;.]?(?: +#.*)?$|^~\.$|^\((?:exit|quit)\)$`,
  'i',
);

/** Whether it ends by asking its reader to leave, whatever came before. `cd x || exit` does not mean to. */
export const asksToLeave = (line: string): boolean => LEAVING_LINE.test(line.trim().slice(-200));

/** Ctrl+C, Ctrl+D, Ctrl+Z, Ctrl+\, Ctrl+], the Ctrl+Q that detaches from a container, and ssh's escape. */
export const LEAVING_KEY: RegExp = /[\x03\x04\x1a\x1c\x1d\x11]|^~\./;

/** Printed by a wrapper to say that the program's own output starts here. */
export const START_MARK = '\x1b]777;shuck-start\x07';
