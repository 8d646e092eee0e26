/** The terminals as the page knows them, and the words for their states. */
import type { Approval, Listed } from '../src/protocol.js';
import { addressOf, isSameName } from './address.js';
import type { Badge } from './dom.js';
import { baseNameOf } from './format.js';

const MAX_LOST = 50;
const ID_SHOWN = 4;

export interface Row extends Listed {
  /** `unknown`: whoever has it does not answer. `lost`: it has left the list, and nobody knows how it ended. */
  stale?: 'unknown' | 'lost';
  awaitsApproval?: boolean;
}

/** Something that waits for the person. */
export interface Need {
  key: string;
  title: string;
  text: string;
  address: string;
}

const WAITS: Record<string, string> = {
  question: 'Question',
  password: 'Password',
  screen: 'Screen',
  continuation: 'Mid-statement',
  user: 'Paused',
};

export const hasEnded = ({ state, stale }: Row): boolean => state === 'exited' || stale === 'lost';

export const asks = ({ waiting }: Row): boolean =>
  waiting?.kind === 'question' || waiting?.kind === 'password';

/** One who has control is there already. */
const wantsPerson = (row: Row): boolean =>
  !row.stale &&
  !hasEnded(row) &&
  row.control === 'agent' &&
  (row.reason !== undefined || row.waiting?.kind === 'password');

export const titleOf = ({ isNamed, sessionId, command }: Listed): string =>
  isNamed ? sessionId : `${baseNameOf(command)} ${sessionId.slice(0, ID_SHOWN)}`;

function endOf({ exitCode, gone }: Row): Badge {
  if (exitCode !== null && gone?.cause !== 'closed')
    return { text: `Exited ${exitCode}`, tone: exitCode === 0 ? undefined : 'bad' };
  return { text: gone?.cause === 'expired' ? 'Expired' : 'Closed' };
}

export function badgeOf(row: Row): Badge {
  const { state, stale, waiting, reason, control } = row;
  if (state === 'exited') return endOf(row);
  if (stale) return stale === 'lost' ? { text: 'Lost', tone: 'bad' } : { text: 'Unknown' };
  if (control === 'person') return { text: 'Taken over', tone: 'good' };
  if (row.awaitsApproval) return { text: 'Approval', tone: 'alert' };
  if (reason !== undefined) return { text: 'Needs you', tone: 'alert' };
  if (!waiting) return { text: 'Running', tone: 'good' };
  return { text: WAITS[waiting.kind] ?? 'Ready', tone: asks(row) ? 'alert' : undefined };
}

const rankOf = (row: Row): number =>
  [row.reason !== undefined || row.awaitsApproval, wantsPerson(row), asks(row), !hasEnded(row), true].indexOf(
    true,
  );

const ranked = (rows: Row[]): Row[] =>
  rows.toSorted((one, other) => rankOf(one) - rankOf(other) || (other.gone?.at ?? 0) - (one.gone?.at ?? 0));

export const approvalsFor = (row: Listed, approvals: Approval[]): Approval[] =>
  approvals.filter(
    ({ terminal = '', reader, place }) =>
      reader && isSameName(terminal, row.sessionId) && place === (row.where ?? row.cwd),
  );

export function needsOf(rows: Row[], approvals: Approval[]): Need[] {
  return [
    ...ranked(rows.filter(wantsPerson)).map((row) => ({
      key: row.instance,
      title: `${titleOf(row)} needs you`,
      text: row.reason ?? row.waiting?.prompt ?? '',
      address: addressOf('terminal', row.sessionId),
    })),
    ...approvals.map(({ id, text }) => ({
      key: id,
      title: 'A command needs your approval',
      text,
      address: '#approvals',
    })),
  ];
}

/** A row keeps its place, and new rows come last, until the list is sorted. */
export class Rows {
  all: Row[] = [];

  named(name: string): Row | undefined {
    return this.all.find(({ sessionId }) => isSameName(sessionId, name));
  }

  withInstance(instance: string): Row | undefined {
    return this.all.find((row) => row.instance === instance);
  }

  /** Unless the list `isWhole`, a terminal that it lacks may still be there. */
  merge(listed: Listed[], isWhole: boolean): void {
    const fresh = new Map(listed.map((one) => [one.instance, one]));
    const known = new Set(this.all.map(({ instance }) => instance));
    const kept = this.all.flatMap((row): Row[] => {
      const next =
        fresh.get(row.instance) ??
        listed.find(
          ({ sessionId, instance }) => !known.has(instance) && isSameName(sessionId, row.sessionId),
        );
      if (next) return fresh.delete(next.instance) ? [next] : [];
      if (isWhole && row.gone) return [];
      return [{ ...row, stale: isWhole ? 'lost' : (row.stale ?? 'unknown') }];
    });
    const oldest = kept.filter(({ stale }) => stale === 'lost').slice(0, -MAX_LOST);
    this.all = [...kept.filter((row) => !oldest.includes(row)), ...ranked([...fresh.values()])];
  }

  noteApprovals(approvals: Approval[]): void {
    for (const row of this.all)
      row.awaitsApproval = !hasEnded(row) && approvalsFor(row, approvals).length > 0;
  }

  /** Those that need the person come first, and those that have ended last. */
  sort(): void {
    this.all = ranked(this.all);
  }
}
