import { type FlagName, type Given, readSwitch, UsageError } from './flags.js';

export function pairOf(text: string, usage: string): [name: string, value: string] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new UsageError(usage);
  return [name, value];
}

export const variableOf = (flag: string): string => `SHUCK_${flag.toUpperCase().replaceAll('-', '_')}`;

/** Reads a flag or, where it was not given, its SHUCK_* variable. A bad value is refused by the name that it came under. */
export class Settings {
  constructor(
    private readonly given: Given,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  text(name: FlagName): string | undefined {
    return this.find(name)?.values.at(-1)?.trim() || undefined;
  }

  all(name: FlagName): string[] {
    return this.find(name)?.values ?? [];
  }

  /** An empty list of commands is refused, since it could be meant as none or as all. */
  list(name: FlagName): string[] | undefined {
    const found = this.find(name);
    const items = found?.values
      .flatMap((value) => value.split(/[,\n]/))
      .map((item) => item.trim())
      .filter(Boolean);
    if (found && items?.length === 0 && name === 'allow-commands') {
      throw new UsageError(`${found.source} is empty. List the programs, or leave it out to allow all`);
    }
    return items;
  }

  whole(name: FlagName, least: number, most = 1_000_000): number | undefined {
    const text = this.text(name);
    if (text === undefined && !this.given[name]) return undefined;
    if (/^-?\d+$/.test(text ?? '') && Number(text) >= least && Number(text) <= most) return Number(text);
    throw this.refusal(name, least < 0 ? 'a whole number' : `a whole number from ${least} to ${most}`);
  }

  milliseconds(name: FlagName, leastSecs: number): number | undefined {
    const secs = this.whole(name, leastSecs);
    return secs === undefined ? undefined : secs * 1000;
  }

  isOn(name: FlagName): boolean {
    const isOn = readSwitch(this.text(name) ?? '');
    if (isOn === undefined) throw this.refusal(name, 'true or false');
    return isOn;
  }

  private refusal(name: FlagName, expected: string): UsageError {
    return new UsageError(
      `${this.find(name)?.source} must be ${expected}, not ${JSON.stringify(this.text(name) ?? '')}`,
    );
  }

  private find(name: FlagName): { source: string; values: string[] } | undefined {
    const values = this.given[name];
    if (values) return { source: `--${name}`, values };
    const variable = variableOf(name);
    const source = name === 'port' && !this.env[variable]?.trim() ? 'PORT' : variable;
    const value = this.env[source];
    return value === undefined ? undefined : { source, values: [value] };
  }
}
