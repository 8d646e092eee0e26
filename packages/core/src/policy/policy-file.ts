/** The owner's policy files. Users keep these, so every later release has to read what this one does. */
import { lstatSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { ParseError } from 'jsonc-parser';
import { causeOf, quote, ShuckError } from '../errors.js';

export type Decision = 'allow' | 'ask' | 'deny';

export interface Policy {
  file: string;
  /** It changes whenever the file does. */
  version: string;
  deny: string[];
  ask: string[];
  allow: string[];
  default: Decision;
  history: boolean;
}

const MAX_BYTES = 256 * 1024;
const KEYS = ['deny', 'ask', 'allow', 'default', 'history'];

class Mistake extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** Node does not give the place of every error. */
function placeOfError(text: string): number {
  const { parse }: typeof import('jsonc-parser') = createRequire(import.meta.url)('jsonc-parser');
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: true });
  return errors[0]?.offset ?? 0;
}

/** By their names in lower case. JSON would keep only the last of two with one name, and so drop rules. */
function fieldsIn(text: string): Map<string, { value: unknown; offset: number }> {
  let parsed: Record<string, unknown>;
  try {
    parsed = JSON.parse(text);
  } catch {
    const offset = placeOfError(text);
    const found =
      offset < text.length ? `${quote(text.charAt(offset))} cannot stand here` : 'it ends too early';
    throw new Mistake(`${found}. It has to be JSON, with no comments and no comma after a last item`, offset);
  }
  if (Object(parsed).constructor !== Object || !parsed)
    throw new Mistake('it has to be an object, such as {"deny": ["rm -rf *"]}', 0);
  const fields = new Map<string, { value: unknown; offset: number }>();
  for (const { 1: spelt = '', 2: colon, index: offset } of text.matchAll(/("(?:[^"\\]|\\.)*")(\s*:)?/g)) {
    if (!colon) continue;
    const given: string = JSON.parse(spelt);
    const key = given.trim().toLowerCase();
    if (!KEYS.includes(key))
      throw new Mistake(`there is no key ${quote(given)}. The keys are ${KEYS.join(', ')}`, offset);
    if (fields.has(key)) throw new Mistake(`${quote(given)} is given twice`, offset);
    fields.set(key, { value: parsed[given], offset });
  }
  return fields;
}

export function parsePolicy(text: string): Omit<Policy, 'file' | 'version'> {
  const fields = fieldsIn(text);
  function field<T>(key: string, usual: T, expected: string, isFit: (value: unknown) => boolean): T {
    const { value = usual, offset = 0 } = fields.get(key) ?? {};
    if (!isFit(value)) throw new Mistake(`"${key}" has to be ${expected}`, offset);
    return value as T;
  }
  const isPattern = (item: unknown): boolean => typeof item === 'string' && item.trim() !== '';
  const patterns = (key: string): string[] =>
    field(
      key,
      [],
      'a list of patterns, none of them empty',
      (value) => Array.isArray(value) && value.every(isPattern),
    );
  const isDecision = (value: unknown): boolean =>
    typeof value === 'string' && /^\s*(?:allow|ask|deny)\s*$/i.test(value);
  return {
    deny: patterns('deny'),
    ask: patterns('ask'),
    allow: patterns('allow'),
    default: field('default', 'allow', '"allow", "ask" or "deny"', isDecision)
      .trim()
      .toLowerCase() as Decision,
    history: field('history', false, 'true or false', (value) => typeof value === 'boolean'),
  };
}

function unreadable(file: string, error: unknown, text = ''): ShuckError {
  const before = error instanceof Mistake ? text.slice(0, error.offset).split('\n') : undefined;
  const place = before ? `, at line ${before.length}, column ${(before.at(-1)?.length ?? 0) + 1}` : '';
  return new ShuckError(
    'INVALID_OPTION',
    `The policy ${quote(file)} cannot be read${place}: ${causeOf(error)}. Nothing starts and nothing is typed until the owner has mended it`,
  );
}

/** `isOptional`: the one in SHUCK_HOME need not exist. */
export interface PolicySource {
  file: string;
  isOptional?: boolean;
}

const known = new Map<string, Policy>();

function read({ file, isOptional }: PolicySource): Policy[] {
  let text = '';
  try {
    // A link that leads nowhere is a policy that cannot be read, and not the lack of one.
    const own = lstatSync(file, { throwIfNoEntry: !isOptional });
    if (!own) return [];
    const stats = own.isSymbolicLink() ? statSync(file) : own;
    const version = `${file} ${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    const earlier = known.get(file);
    if (earlier?.version === version) return [earlier];
    if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error('it has to be a file of at most 256 KiB');
    text = new TextDecoder().decode(readFileSync(file));
    if (text.includes('\0')) throw new Error('it is not UTF-8, so save it as that');
    const policy = { ...parsePolicy(text), file, version };
    known.set(file, policy);
    return [policy];
  } catch (error) {
    if (isOptional && causeOf(error) === 'ENOTDIR') return [];
    throw unreadable(file, error, text);
  }
}

/** As they are now. Throws if one cannot be read. */
export const readPolicies = (sources: readonly PolicySource[]): Policy[] => sources.flatMap(read);

export const hasRules = (policy: Policy): boolean =>
  policy.default !== 'allow' || policy.deny.length + policy.ask.length > 0;
