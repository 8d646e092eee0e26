/**
 * The refusals that name an option. Each is a problem with values, since the library, the tool and the command spell
 * their options differently, and each words the problem in its own terms.
 */
import { quote, ShuckError, type ShuckErrorCode } from './errors.js';

/** How the library, the tool or the command spells things. */
export interface Terms {
  /** For the name of an option of the library. */
  option(name: string): string;
  /** What stands between "No open terminal" and an id. */
  hasId: string;
  /** What a command is sent with, for its terminal to stay open. */
  toStayOpen: string;
  /** What a terminal is closed with. */
  toClose: string;
  /** How to give this program these arguments. */
  giveArguments(program: string, args: string[]): string;
}

/** For callers who write their options as fields. */
export const fieldTerms = (option: Terms['option']): Terms => ({
  option,
  hasId: `has the ${option('sessionId')}`,
  toStayOpen: `a name, or with ${option('keepOpen')} true`,
  toClose: `its ${option('sessionId')} and ${option('keepOpen')} false`,
  giveArguments: (program, args) =>
    `Put the arguments in args: {"command": ${quote(program)}, "args": [${args.map(quote).join(', ')}]}`,
});

const problem = <Values = undefined>(
  code: ShuckErrorCode,
  word: (terms: Terms, values: Values) => string,
): { code: ShuckErrorCode; word: typeof word } => ({ code, word });
const invalid = <Values = undefined>(
  word: (terms: Terms, values: Values) => string,
): ReturnType<typeof problem<Values>> => problem('INVALID_OPTION', word);

const PROBLEMS = {
  badValue: invalid<{ name: string; expected: string }>(
    ({ option }, { name, expected }) => `${option(name)} must be ${expected}`,
  ),
  badKey: invalid<{ spelling: string; why: string }>(
    ({ option }, { spelling, why }) => `${option('keys')} has ${quote(spelling)}${why}`,
  ),
  badCondition: invalid<{ spelling: string; why: string }>(
    ({ option }, { spelling, why }) => `${option('until')} has ${quote(spelling)}, which ${why}`,
  ),
  nowWithoutTerminal: invalid(
    ({ option, toStayOpen }) =>
      `${option('until')} now leaves the program running, so its terminal has to stay open. Start it with ${toStayOpen}`,
  ),
  shellAndCommand: invalid(
    ({ option }) =>
      `${option('shell')} takes the place of a command and its arguments, so give only one of the two. In an open terminal, send the line as ${option('input')}`,
  ),
  onlyWaits: invalid<{ name: string }>(
    ({ option }, { name }) =>
      `With several terminals in ${option('sessionId')}, a call only waits. Send ${option(name)} to one of them`,
  ),
  onlyReads: invalid<{ name: string }>(
    ({ option }, { name }) =>
      `${option('view')} all reads the terminal of ${option('sessionId')} at once, and does not go with ${option(name)}`,
  ),
  streamedScript: invalid(() => 'The view commands comes as a whole, and does not go with onOutput'),
  nameAndSession: invalid(
    ({ option }) =>
      `${option('name')} starts a new terminal, and ${option('sessionId')} goes on with one. Give only one of them`,
  ),
  nameWithoutCommand: invalid<{ name: string }>(
    ({ option }, { name }) =>
      `${option('name')} starts a new terminal, and needs a command. To go on with an open one, give ${quote(name)} as the ${option('sessionId')}`,
  ),
  namedAndClosed: invalid(({ toClose }) => `A named terminal stays open. Close one with ${toClose}`),
  runsNothing: invalid<{ name: string }>(
    ({ option }, { name }) =>
      `${option(name)} runs nothing. Send it with no command, ${option('sessionId')} or input`,
  ),
  askWithoutSession: invalid(
    ({ option }) =>
      `${option('askUser')} is for a terminal that is open. Start the program with a name, and then send ${option('askUser')} with that ${option('sessionId')}`,
  ),
  askWithInput: invalid(
    ({ option }) => `${option('askUser')} leaves the typing to a person. Send it in a call of its own`,
  ),
  copyWithOther: invalid<{ name: string; other: string }>(
    ({ option }, { name, other }) =>
      `${option(name)} only copies a file, and does not go with ${option(other)}`,
  ),
  copyWithoutSession: invalid<{ name: string }>(
    ({ option }, { name }) =>
      `${option(name)} is for one open terminal that stands at a shell. Start the shell with a name, and give that as the ${option('sessionId')}`,
  ),
  targetWithoutCopy: invalid(
    ({ option }) => `${option('to')} goes with ${option('put')} or ${option('get')}`,
  ),
  copyUnderLimits: problem<{ name: string }>(
    'NOT_ALLOWED',
    ({ option }, { name }) =>
      `${option(name)} is not allowed under an allowlist or the sandbox, since it could reach any file of the server's`,
  ),
  badFolder: invalid<{ folder: string; cure: string }>(
    ({ option }, { folder, cure }) =>
      `${option('cwd')} ${quote(folder)} is not a folder that can be entered. ${cure}`,
  ),
  ownFolderGone: invalid<{ folder: string }>(
    ({ option }, { folder }) =>
      `shuck's own working folder ${quote(folder)} has been deleted, or cannot be entered. Give ${option('cwd')} the full path of one that exists`,
  ),
  hiddenFolder: problem<{ folder: string; instead: string }>(
    'NOT_ALLOWED',
    ({ option }, { folder, instead }) =>
      `${option('cwd')} ${quote(folder)} cannot be seen in the sandbox. Use ${instead}`,
  ),
  envNotAllowed: problem<{ name: string; allowed: string }>(
    'NOT_ALLOWED',
    ({ option }, { name, allowed }) =>
      `${option('env')} is not allowed to set ${quote(name)}. Allowed names: ${allowed}`,
  ),
  commandLine: problem<{ command: string }>('NOT_FOUND', ({ giveArguments, option }, { command }) => {
    const [program = '', ...args] = command.split(/\s+/, 21);
    return `${quote(command)} is not a program. ${giveArguments(program, args)}. Or give the whole line as ${option('shell')}, which also takes pipes and the like`;
  }),
  noSuchPath: problem<{ command: string }>(
    'NOT_FOUND',
    ({ option }, { command }) =>
      `${quote(command)} does not exist. Check the path; a relative one starts at ${option('cwd')}`,
  ),
  noSuchFile: problem<{ path: string }>(
    'NOT_FOUND',
    ({ option }, { path }) =>
      `${quote(path)} is not the ${option('outputFile')} of an earlier result, or it has expired. No other file can be read this way`,
  ),
  noSession: problem<{ id: string; why: string }>(
    'NO_SESSION',
    ({ hasId, toStayOpen }, { id, why }) =>
      `No open terminal ${hasId} ${quote(id)}: ${why}. To start again, send the command with ${toStayOpen}`,
  ),
  nameInUse: invalid<{ name: string; command: string }>(
    ({ option }, { name, command }) =>
      `The name ${quote(name)} is in use: that terminal runs ${quote(command)}. Go on with it as the ${option('sessionId')}, close it, or choose another name`,
  ),
  tooManySessions: problem<{ limit: number; which: string }>(
    'LIMIT_REACHED',
    ({ option, toClose }, { limit, which }) =>
      `The limit of ${limit} open terminals is reached${which}. Close one with ${toClose}, or run without ${option('keepOpen')}`,
  ),
  otherProgram: invalid<{ runs: string; given: string }>(
    ({ option }, { runs, given }) =>
      `That terminal runs ${quote(runs)}, not ${quote(given)}. Leave out the command, or leave out ${option('sessionId')} to start another`,
  ),
  cannotChange: invalid<{ name: string }>(
    ({ option }, { name }) =>
      `${option(name)} cannot change once a program runs. Type the change as input, or leave out ${option('sessionId')} to start another`,
  ),
};

type ProblemName = keyof typeof PROBLEMS;
type ValuesOf<Name extends ProblemName> = Parameters<(typeof PROBLEMS)[Name]['word']>[1];

/** It is plain data, so it can cross to another process. */
export interface Problem {
  name: ProblemName;
  values?: unknown;
}

const LIBRARY = fieldTerms(String);

const worded = ({ name, values }: Problem, terms: Terms): string =>
  PROBLEMS[name].word(terms, values as never);

/** A host of a later version may name a problem that this one cannot word. */
export const isKnownProblem = (found: Problem | undefined): found is Problem =>
  found !== undefined && Object.hasOwn(PROBLEMS, found.name);

/** Its message is in the library's terms, and its problem lets another caller word it anew. */
export class Refusal extends ShuckError {
  constructor(readonly problem: Problem) {
    super(PROBLEMS[problem.name].code, worded(problem, LIBRARY));
  }
}

export const refusal = <Name extends ProblemName>(
  name: Name,
  ...[values]: ValuesOf<Name> extends undefined ? [] : [ValuesOf<Name>]
): ShuckError => new Refusal({ name, values });

/** What to tell a caller who uses these terms. */
export function messageOf(error: unknown, terms: Terms = LIBRARY): string {
  if (error instanceof Refusal) return worded(error.problem, terms);
  if (/MODULE_NOT_FOUND$/.test(Object(error).code))
    return `A file of shuck's own is missing, as after an upgrade. Start shuck again, or install it again (${(error as Error).message.split('\n')[0]})`;
  return error instanceof Error ? error.message : String(error);
}

export const neverThere = (id: string): ShuckError =>
  refusal('noSession', { id, why: 'if it was ever open, it has ended with a restart' });
