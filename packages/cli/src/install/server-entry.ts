/** Puts shuck among the servers in a client's settings. Only that entry's text changes. */
import { applyEdits, modify, type ParseError, parse } from 'jsonc-parser';
import { flagNamed } from '../flags.js';

type Fields = Record<string, unknown>;

const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Throws what is wrong with the text. */
function serversIn(text: string): Fields {
  const errors: ParseError[] = [];
  const settings: unknown = parse(text, errors, { disallowComments: true });
  if (errors[0])
    throw new Error(
      `line ${text.slice(0, errors[0].offset).split('\n').length} is not JSON, which has no comments and no comma after a last item`,
    );
  if (!isObject(settings)) throw new Error('it holds no JSON object');
  const { mcpServers = {} } = settings;
  if (!isObject(mcpServers)) throw new Error('its "mcpServers" is no object');
  return mcpServers;
}

const STARTS_SHUCK = /(?:^|[\\/])(?:shuck|node|npx)[^\\/]*$/;

/** An earlier entry's flags and variables stay, since they may be what confines the server. So may a wrapper. */
function entryAfter(earlier: unknown, [command, ...start]: string[]): Fields {
  const kept = isObject(earlier) ? earlier : {};
  if (Object.keys(kept).length > 0 && !STARTS_SHUCK.test(String(kept.command)))
    throw new Error(
      'its entry "shuck" has a wrapper or an address, which would be lost. Rename or remove that entry',
    );
  const args: unknown[] = Array.isArray(kept.args) ? kept.args : [];
  const isServersFlag = (arg: unknown): boolean =>
    flagNamed(/^--([^=]+)/.exec(String(arg))?.[1]?.toLowerCase() ?? '')?.modes.includes('stdio') === true;
  const flags = args.includes('--mcp-stdio') ? args.slice(args.findIndex(isServersFlag)) : ['--mcp-stdio'];
  return { ...kept, command, args: [...start, ...flags] };
}

/** `commandLine` starts shuck. The text is returned as it is if its entry says so already. */
export function withShuck(given: string, commandLine: string[]): { text: string; earlier: unknown } {
  const text = given.trim() ? given : '{}\n';
  const earlier = serversIn(text).shuck;
  const entry = entryAfter(earlier, commandLine);
  const hasEntry = (other: string): boolean =>
    JSON.stringify(serversIn(other).shuck) === JSON.stringify(entry);
  if (hasEntry(text)) return { text, earlier };
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  const changed = applyEdits(text, modify(text, ['mcpServers', 'shuck'], entry, { formattingOptions }));
  // Of two keys with one name, the edit goes to the first, and a client reads the last.
  if (!hasEntry(changed)) throw new Error('it has "mcpServers" or "shuck" twice');
  return { text: changed, earlier };
}
