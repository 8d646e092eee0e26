/**
 * Each option declares itself once, in a table of this folder, under the name that the library gives it. The checks, the
 * tool's schemas, the command's flags and help, and docs/reference.md are all made from these tables.
 */
import { quote, ShuckError } from '../errors.js';
import { refusal } from '../refusals.js';
import { isRecord, type Kind } from './kinds.js';

export interface Option<Value = unknown> {
  kind: Kind<Value>;
  /** What the tool and the command take, if that is not what the library takes. */
  outerKind?: Kind<Value>;
  /** Its meaning, for the help and the reference. */
  about: string;
  /** What only the reference adds to that. */
  details?: string;
  default?: Value;
  /** The default, where one value does not tell it. */
  defaultInWords?: string;
  /** The tool's field, if that is not the name in snake_case. `false` if the tool has none. */
  field?: string | false;
  /** The default that the tool's schema shows, in the field's own unit. */
  fieldDefault?: unknown;
  /** The field's description. Every conversation pays for it, so a field whose name says enough has none. */
  hint?: string;
  /** The flag, and the name of its value unless it is a switch. A switch that starts with `--no-` turns its option off. */
  flag?: string;
  /** A value for the flag, for one who has got its form wrong. */
  example?: string;
  /** For an option with no flag of its own, the one that does its work. */
  flagInstead?: string;
  /** A setting's variable, beside the one that is named after its flag. */
  variable?: string;
  /** The setting does not hold for the command, but for both servers or for the one over HTTP. */
  only?: 'servers' | 'http';
}

export type Table = Readonly<Record<string, Option>>;

/** A table with exactly these fields, each of a kind that gives the field's type. */
export type TableOf<Fields> = { [Name in keyof Required<Fields>]: Option<Fields[Name]> };

/** An option that the command has a flag for. */
export const flag = <const Flag extends string, Value, More extends Partial<Option<Value>> = object>(
  flag: Flag,
  kind: Kind<Value>,
  about: string,
  more?: More,
): { flag: Flag; kind: Kind<Value>; about: string } & More => ({ flag, kind, about, ...(more as More) });

export const outerKindOf = <Value>({ kind, outerKind }: Option<Value>): Kind<Value> => outerKind ?? kind;

export const snakeCase = (name: string): string =>
  name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export const variableOf = (flag: string): string => `SHUCK_${flag.toUpperCase().replaceAll('-', '_')}`;

export const fieldOf = (name: string, option: Option): string | undefined =>
  (outerKindOf(option).shape && (option.field ?? snakeCase(name))) || undefined;

/** As a person would say it. */
export function defaultOf({ default: value, defaultInWords, outerKind }: Option): string | undefined {
  if (defaultInWords || value === undefined) return defaultInWords;
  if (typeof value === 'boolean') return value ? 'on' : 'off';
  return outerKind?.unit === 'seconds' ? `${Number(value) / 1000} s` : String(value);
}

/** Throws for the first field that is unknown or fails its check. */
export function checkFields(fields: unknown, table: Table): void {
  if (!isRecord(fields)) throw new ShuckError('INVALID_OPTION', 'The options must be an object');
  for (const [name, value] of Object.entries(fields)) {
    if (!Object.hasOwn(table, name)) {
      const known = Object.keys(table).join(', ');
      throw new ShuckError('INVALID_OPTION', `There is no option ${quote(name)}. These exist: ${known}`);
    }
    const expected = value === undefined ? undefined : table[name]?.kind.check(value);
    if (expected) throw refusal('badValue', { name, expected });
  }
}
