import type { ListedTerminal, Query, ViewerHost } from '../hosting/host/host.js';
import { type Notice, notice } from '../notices.js';
import type { OpenTerminal, RunResult } from '../types.js';

const MAX_CELL = 80;

export function forCaller(listed: ListedTerminal): OpenTerminal {
  const { instance, isNamed, isLinked, startedAt, gone, control, reason, ...terminal } = listed;
  const isPersons = control === 'person' || reason !== undefined;
  if (!isPersons || terminal.state === 'exited') return terminal;
  return { ...terminal, state: 'waiting', waiting: { kind: 'user', prompt: terminal.waiting?.prompt ?? '' } };
}

function stateOf({ state, waiting, exitCode }: OpenTerminal): string {
  if (state === 'exited') return exitCode === null ? 'closed' : `exited ${exitCode}`;
  return waiting ? `waiting: ${waiting.kind}` : state;
}

function tableOf(terminals: OpenTerminal[]): string {
  const rows = [
    ['SESSION', 'COMMAND', 'STATE', 'IDLE', 'FOLDER', 'LAST LINE'],
    ...terminals.map((one) => [
      one.sessionId,
      one.command,
      stateOf(one),
      `${one.idleSecs}s`,
      one.where ?? one.cwd,
      one.lastLine,
    ]),
  ].map((row) => row.map((cell) => cell.replace(/\p{Cc}/gu, ' ').slice(-MAX_CELL)));
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows
    .map(
      (row) =>
        `${row
          .map((cell, column) => cell.padEnd(width(column)))
          .join('  ')
          .trimEnd()}\n`,
    )
    .join('');
}

/** For a call on several terminals: which one its result is about, and the state of each. */
export function statesOf({ sessionId, terminals = [] }: RunResult): string {
  const states = terminals.map((one) => `${one.sessionId} ${stateOf(one)}`).join(', ');
  return `${sessionId ? `This is from ${JSON.stringify(sessionId)}. ` : ''}Now: ${states}.`;
}

const MAX_GONE_NAMED = 20;

/** For a list's note: a caller whose context was shortened may no longer know these names. */
function aboutGone(listed: ListedTerminal[]): Notice | undefined {
  const gone = listed.filter((one) => one.gone && one.isNamed).slice(-MAX_GONE_NAMED);
  return gone.length > 0
    ? notice(
        'recentlyGone',
        gone.map((one) => `${one.sessionId} (${stateOf(one)})`),
      )
    : undefined;
}

export interface Listing {
  terminals: OpenTerminal[];
  table: string;
  /** Whose answer it lacks. */
  lacks?: Notice;
  gone?: Notice;
}

export async function listOn(host: Pick<ViewerHost, 'list'>, query: Query): Promise<Listing> {
  const missing = new Set<string>();
  const listed = await host.list({ ...query, withGone: true, onMissing: (why) => missing.add(why) });
  const terminals = listed.filter(({ gone }) => !gone).map(forCaller);
  const lacks = missing.size > 0 ? notice('listIncomplete', [...missing]) : undefined;
  const none = lacks ? 'No terminal could be listed.\n' : 'No terminal is open.\n';
  return {
    terminals,
    table: terminals.length > 0 ? tableOf(terminals) : none,
    lacks,
    gone: aboutGone(listed),
  };
}
