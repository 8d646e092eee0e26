/** What only the owner gets: the commands that wait for an approval, and the history. */
import type { ApprovalRequest } from '@shuck/core/internal';
import {
  ApprovalFiles,
  answerRequest,
  clientIn,
  type HistoryEntry,
  readHistory,
  textsOf,
  visible,
} from '@shuck/core/sharing';
import type { Approval, Queries, ToPage } from './protocol.js';

const MOST_APPROVALS = 20;
const MOST_ENTRIES = 500;

const shown = (text: string | null): string | null => text && visible(text);

function approvalOf({ id, text, reason, terminal, reader, where, cwd }: ApprovalRequest): Approval {
  return {
    id,
    text: visible(text),
    reason: visible(reason),
    place: visible(where ?? cwd ?? 'unknown'),
    terminal: terminal && visible(terminal),
    reader: reader && visible(reader),
  };
}

export function approvalsNow(): ToPage {
  const waiting = new ApprovalFiles().waiting();
  return {
    type: 'approvals',
    oldest: waiting.slice(0, MOST_APPROVALS).map(approvalOf),
    count: waiting.length,
  };
}

export function answer({ id, isApproved }: Queries['answer']['given']): string {
  const problems: string[] = [];
  const request = new ApprovalFiles().waiting().find((one) => one.id === id);
  return [answerRequest(request, isApproved === true, (text) => problems.push(text)), ...problems].join(' ');
}

export async function history({
  filter,
}: Queries['history']['given']): Promise<Queries['history']['result']> {
  const wanted = String(filter).trim().toLowerCase();
  const isWanted = (entry: HistoryEntry): boolean =>
    textsOf(entry).some((text) => text.toLowerCase().includes(wanted));
  const { commands, ...counts } = await readHistory(isWanted, MOST_ENTRIES);
  return {
    ...counts,
    commands: commands.map((one) => ({
      ...one,
      line: visible(one.line),
      client: clientIn(one),
      where: shown(one.where),
      cwd: shown(one.cwd),
    })),
  };
}
