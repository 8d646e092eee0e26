/**
 * Whether a line that has failed was meant to enter a layer, though it names no program that entry.ts knows. This is asked
 * only after a failure, so a wrong guess costs a held line and no more.
 */
import { type Entry, entryInLine, type Parse } from './entry.js';
import { fishAsBash } from './fish-text.js';
import { baseName, profileOf } from './profile.js';

export const SSH_FAILURE = 255;
const MAX_NAMES = 5;

/** Their arguments are never a verb or a command, and nobody gives their names to a way into another machine. */
const PLAIN = new Set(
  (
    'true false test [ [[ : . exit return echo printf read cd pwd ls cat cp mv rm ln mkdir rmdir touch chmod chown stat head tail ' +
    'wc sort diff cmp grep egrep rg find sed awk tar curl wget kill pkill pgrep ps pidof sleep which whereis hash type chsh man export unset set alias ' +
    'git apt apt-get dpkg dnf yum apk brew pip pip3 systemctl service journalctl ufw getent id ping gcc cc cargo go pytest ' +
    'perl php ruby python python3 node ssh scp sftp rsync ssh-keygen ssh-add'
  ).split(' '),
);
const KEYWORD = /^(?:for|do|done|if|then|else|fi|while|case|esac|end|and|or|not|command|\d+)$|^\w+=/;

export const runsNoArgument = (program = ''): boolean => PLAIN.has(baseName(program));

/** With no command, these start a shell. */
const STARTS_SHELL =
  /^(?:unshare|schroot|arch-chroot|systemd-nspawn|proot|newgrp|pkexec|run0|login|nix-shell|wsl|rsh|rlogin|dbclient|et|autossh)$/;
const ENTERING_VERB = /^(?:ssh|shell|console|enter|attach|rsh|start-session)$/;
const WITH_TERMINAL = /^-(?:it|ti)$|^--(?:tty|interactive)$/;
const WITH_COMMAND = /^(?:-[cC]|--(?:command|run|help))(?:=|$)/;
const SSH_COMPLAINT =
  /^(?:ssh|kex_exchange_identification): |Permission denied \(\w|^Host key verification failed/;

/** The programs and variables with which the commands of a line start, but for the plain ones. */
export function unknownNames(line: string): string[] {
  const starts = line
    .slice(0, 4096)
    .replace(/'[^']*'/g, '')
    .split(/[;&|()\n]|\{ /);
  const names = starts.map((command) => /^\s*(?:\w+=\S*\s+)*(?:sudo\s+)?(\S+)/.exec(command)?.[1] ?? '');
  return [...new Set(names)].filter((name) => name && !PLAIN.has(name) && !KEYWORD.test(name));
}

/** Those that the shell may have a meaning of its own for. They can stand in a line as they are. */
export const namesToAsk = (line: string): string[] =>
  unknownNames(line)
    .map((name) => name.replace(/^"(.*)"$/, '$1').replace(/^\$\{(\w+)\}$/, '$$$1'))
    .filter((name) => /^\$\w+$|^\w[\w.:@+-]*$/.test(name))
    .slice(0, MAX_NAMES);

/** Where a shell gives no status, ssh's last words stand for it. */
export const isSshComplaint = (words: string): boolean => SSH_COMPLAINT.test(words);

/** A tool's verb, or a shell as the last word. */
function entryByShape(words: string[]): Entry | undefined {
  const [program = '', ...args] = words[0] === 'sudo' ? words.slice(1) : words;
  const name = baseName(program);
  if (PLAIN.has(name) || KEYWORD.test(name) || args.some((arg) => WITH_COMMAND.test(arg))) return undefined;
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const endsInShell = profileOf(operands.at(-1)).isShell === true;
  const verb = operands
    .slice(0, 4)
    .find((word) => ENTERING_VERB.test(word) || `${name} ${word}` === 'nix develop');
  const isMeant =
    endsInShell ||
    STARTS_SHELL.test(name) ||
    (verb && !args.includes('--')) ||
    args.some((arg) => WITH_TERMINAL.test(arg));
  return isMeant ? { name: verb ? `${name} ${verb}` : name, isRemote: true } : undefined;
}

/** What a command comes to, given what the shell has printed for its name: an alias, a function or a variable's value. */
function expanded([name = '', ...args]: string[], meaning: string, parse: Parse): string {
  const rest = args.join(' ');
  if (name.startsWith('$')) return `${meaning} ${rest}`;
  const [, value] = /^(?:alias )?'?[^\s=]+=(.*)/.exec(meaning) ?? [];
  if (value !== undefined) return `${parse(`: ${value}`)[0]?.words[1] ?? ''} ${rest}`;
  const ofFish = /^function [^\n]*\n(.*)^end/ms.exec(meaning)?.[1];
  const body = ofFish === undefined ? (/\{(.*)\}/s.exec(meaning)?.[1] ?? '') : fishAsBash(ofFish).text;
  return body.replace(/"?\$(?:[@*]|argv)"?/g, () => rest);
}

export function hiddenEntry(
  line: string,
  meanings: ReadonlyMap<string, string>,
  parse: Parse,
): Entry | undefined {
  for (const { words, readsTerminal } of parse(line)) {
    const name = (words[0] ?? '').replace(/^\$\{(\w+)\}$/, '$$$1');
    const meaning = meanings.get(name);
    if (!readsTerminal) continue;
    const meant = meaning?.trim()
      ? expanded([name, ...words.slice(1)], meaning.replaceAll('\r', ''), parse)
      : undefined;
    const entry =
      meant === undefined
        ? entryByShape(words)
        : (entryInLine(meant, parse) ?? hiddenEntry(meant, new Map(), parse));
    if (entry) return entry;
  }
  return undefined;
}
