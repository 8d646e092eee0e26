/** What switches, routers and boards show at their consoles. */

const NAME = String.raw`[\w.@:/+-]+`;
const MODE = String.raw`(?: ?\([^()]{1,60}\)| \[[\w/:.-]+\])`;

/** Firmware's. Zephyr's looks like a shell's, and would take hooks for a command. */
export const FIRMWARE_PROMPT: RegExp =
  /^(?:(?:uart|rtt|usb|cdc|telnet|mqtt|shell|dummy):~\$|=>|(?:U-Boot|grub|grub rescue|nsh|loader|CFE|RedBoot|Shell|FS\d+:\\\S*|rommon \d+|msh \S*) ?>|barebox\S*:\/\S*|switch:)$/;

const DEVICE_PROMPTS: readonly RegExp[] = [
  new RegExp(`^[*!]?(?!/)${NAME}${MODE}*>$`), // R1>, which a script would follow with a blank
  new RegExp(String.raw`^[\w.-]+(?:[@/][\w.-]+)+${MODE}*> $`), // Junos, ASA
  new RegExp(String.raw`^[*!]? ?(?:Slot-\d+ )?(?!/|\d+#|.*:[/ ])${NAME}(?:>[\w>-]+)?${MODE}* ?# ?$`), // sw1(config)#
  new RegExp(String.raw`^\([^()]{1,60}\)${MODE}* ?[*^]?[\w-]*[>#] ?$`), // (Cisco Controller) >
  new RegExp(`^\\w*<${NAME}> ?$`), // Huawei, H3C
  /^\[[\w.+-]+@[^\]]+\] (?:\/[\w/ -]*)?(?:<SAFE)?> $/, // RouterOS
];

/** `line` ends at the cursor. */
export const isDevicePrompt = (line: string): boolean =>
  line.length < 200 && (FIRMWARE_PROMPT.test(line.trim()) || DEVICE_PROMPTS.some((form) => form.test(line)));

/** Huawei's and H3C's, while they are being configured. */
export const BRACKET_PROMPT: RegExp =
  /^\w*\[[~*]?(?!(?:confirm|ok|done|y|n|yes|no|\d+|y\/n|yes\/no)\])([\w./:-]+)\] ?$/i;

const PAGERS = [
  String.raw`^\W*(?:more|less)\W*(?:\d+ ?%\W*)?$`,
  String.raw`^\W*-\W*more ?(?:-|\( ?press)`,
  '^more: <space>',
  String.raw`^lines \d+-\d+$`,
  '^press <space> to continue or <q> to quit',
  String.raw`\bspace\b.{0,8}\bnext page\b`,
  String.raw`^press any key to continue \(q to quit\)`,
  String.raw`^-- \[Q quit\|`,
];

export const PAGER: RegExp = new RegExp(PAGERS.join('|'), 'i');

export const CONFIRMATION: RegExp = /\[confirm\]$/i;

export const isCountdown = (line: string): boolean =>
  /\b(?:hit|press)\b/i.test(line) &&
  /\b(?:auto)?boot\b.*[: ]\d+$|\b(?:with)?in \d+ ?(?:s|secs?|seconds?)\b/i.test(line);

/** What follows this is text, with no prompt, until a sign ends it. */
export const TEXT_ENTRY: RegExp = /^enter text\b|^\[Type \^D\b|\bend with (?:the character|a blank line)\b/i;

export const TELNET_GREETING: RegExp = /^(?:Trying |Connected to |Escape character is )/;

export const LOGIN: RegExp = /\b(?:user ?name|login(?: as)?):$/i;

/** A device's command that leads to another one. */
export const HOP: RegExp = /^\s*(ssh|s?telnet) +[^\s=]/;

/** The start of a prompt, which is the device's name in every mode. */
export const hostIn = (prompt: string): string => /[a-z][a-z\d]*/i.exec(prompt)?.[0] ?? prompt;

const LOG_STARTS = [
  String.raw`(?:\d+: )?[*.%]?(?:\d{4} )?[A-Z][a-z]{2} +\d+ (?:\d{4} )?\d\d:\d\d`, // syslog
  String.raw`\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d`,
  String.raw`(?:\d\d:\d\d:\d\d: )?%[A-Z][\w-]*-\d-\w+`, // a facility and its severity
  String.raw`RP/\d+/\w+/\w+:[A-Z][a-z]{2} `,
  String.raw`\[ *\d+\.\d{3,}\] `, // Linux
  String.raw`\[\d\d:\d\d:\d\d[.,\d]*\] `, // Zephyr
  String.raw`[EWID] \(\d+\) \S+: `, // ESP-IDF
  'Message from syslogd',
];

export const LOG_START: RegExp = new RegExp(LOG_STARTS.join('|'));

export const DEVICE_COMMAND: RegExp =
  /^(?:sh|show|display|conf|configure|interface|copy|reload|write|ping|setenv|printenv|undo) \S|^(?:enable|configure|system-view|reload|reboot|write|commit|saveenv|printenv)$/i;

/** Commands of one word, as people shorten them. These could be names too, so they count only amid other commands. */
export const SHORT_COMMAND: RegExp =
  /^(?:en|end|ex|exit|quit|logout|return|top|wr|wri|save|apply|shut|shutdown|boot[imz]?|reset|version|help|dir|abort|next)$/i;
