/** Shells that have no variable for their history file, and so get an option when they start at a prompt. */
interface HistoryOption {
  /** With any other argument it runs a script, or the caller has chosen. */
  interactive: RegExp;
  adds: readonly string[];
}

const POWERSHELL: HistoryOption = {
  interactive: /^--?(?:l|login|i|interactive|nol|nologo|nop|noprofile|noe|noexit)$/i,
  adds: ['-NoExit', '-Command', 'try { Set-PSReadLineOption -HistorySaveStyle SaveNothing } catch {}'],
};

export const HISTORY_OPTIONS: ReadonlyMap<string, HistoryOption> = new Map([
  [
    'nu',
    {
      interactive: /^(?:-[iln]+|--(?:interactive|login|no-config-file|no-std-lib))$/,
      adds: ['--no-history'],
    },
  ],
  ['pwsh', POWERSHELL],
  ['powershell', POWERSHELL],
]);

export function startsAtPrompt(name: string, args: readonly string[]): boolean {
  const option = HISTORY_OPTIONS.get(name);
  return option !== undefined && args.every((arg) => option.interactive.test(arg));
}
