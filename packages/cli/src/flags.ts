/** The command's view of the tables of options: its flags by name, and the modes that each goes with. */
import {
  CALL_OPTIONS,
  JOBS,
  type Job,
  LIMITS,
  type Option,
  type PRESENTATION,
  type RUN_OPTIONS,
  SERVER_SETTINGS,
  type Table,
} from '@shuck/core/internal';

export type Mode = 'command' | keyof typeof JOBS;

type FlagsOf<Entries> = Entries extends unknown
  ? Extract<Entries[keyof Entries], { flag: string }>['flag']
  : never;
type NameOf<Usage> = Usage extends `--${infer Name} ${string}` | `--${infer Name}`
  ? Exclude<Name, `${string} ${string}`>
  : never;
export type FlagName = NameOf<
  FlagsOf<typeof RUN_OPTIONS | typeof PRESENTATION | typeof LIMITS | typeof SERVER_SETTINGS | typeof JOBS>
>;

/** Each flag that was given, with its values in order. A switch has the one value `true`. */
export type Given = Partial<Record<FlagName, string[]>>;

export interface Flag {
  /** The name of its value. A flag without one is a switch. */
  value?: string;
  modes: Mode[];
  /** Giving it chooses its mode. */
  chooses: boolean;
  /** More than one where a call and a server each give it a meaning. */
  declarations: (Option | Job)[];
}

const MODES: Record<NonNullable<Option['only']> | 'all', Mode[]> = {
  all: ['command', 'stdio', 'http'],
  servers: ['stdio', 'http'],
  http: ['http'],
};

export const nameOf = (usage: string): FlagName => usage.slice(2).split(' ')[0] as FlagName;

export const settingsFor = <Settings extends Table>(mode: Mode, table: Settings): Partial<Settings> =>
  Object.fromEntries(
    Object.entries(table).filter(([, { only }]) => MODES[only ?? 'all'].includes(mode)),
  ) as Partial<Settings>;

export const FLAGS: Record<string, Flag> = {};

export const flagNamed = (name: string): Flag | undefined =>
  Object.hasOwn(FLAGS, name) ? FLAGS[name] : undefined;

function declare(declaration: Option | Job, modes: Mode[], chooses = false): void {
  if (!declaration.flag) return;
  const [name = '', value] = declaration.flag.slice(2).split(' ');
  FLAGS[name] ??= { value, modes: [], chooses, declarations: [] };
  FLAGS[name].modes.push(...modes);
  FLAGS[name].declarations.push(declaration);
}

for (const option of Object.values(CALL_OPTIONS)) declare(option, ['command']);
for (const [mode, job] of Object.entries(JOBS)) declare(job, [mode as Mode], true);
for (const setting of Object.values<Option>({ ...LIMITS, ...SERVER_SETTINGS }))
  declare(setting, MODES[setting.only ?? 'all']);
for (const [mode, { takes = [] }] of Object.entries<Job>(JOBS))
  for (const name of takes) FLAGS[name]?.modes.push(mode as Mode);

/** A mistake in the flags or variables. */
export class UsageError extends Error {}
