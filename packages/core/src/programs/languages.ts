/** The shells whose lines a rule can be tried on. It needs none of their parsers. */
import { CMD_PROMPT, POWERSHELL_PROMPT } from './shell-prompts.js';

/** `shell` is that of bash and its kin. */
const LANGUAGES = ['shell', 'fish', 'pwsh', 'cmd'] as const;

export type Language = (typeof LANGUAGES)[number];

export const isLanguage = (name: string | undefined): name is Language =>
  LANGUAGES.includes(name as Language);

/** That of a shell with this prompt and these names, if it is another than bash's. Behind a relay only the prompt tells. */
export function ownLanguageAt(prompt: string, ...names: (string | undefined)[]): Language | undefined {
  if (POWERSHELL_PROMPT.test(prompt) || names.includes('powershell')) return 'pwsh';
  return CMD_PROMPT.test(prompt) ? 'cmd' : names.find(isLanguage);
}
