/** What only the owner gets: the commands that wait for an approval, the history and the sign-ins. */
import type { ApprovalRequest } from '@shuck/core/internal';
import {
  ApprovalFiles,
  answerRequest,
  clientIn,
  type HistoryEntry,
  hasFailed,
  readHistory,
  textsOf,
  visible,
  withItsInput,
} from '@shuck/core/sharing';
import type { Access } from './access.js';
import type { Approval, Queries, SignIn, ToPage } from './protocol.js';

const MOST_APPROVALS = 20;
const MOST_ENTRIES = 500;

const shown = (text: string | null): string | null => text && visible(text);

function approvalOf(request: ApprovalRequest): Approval {
  const { id, text, reason, terminal, reader, where, cwd } = request;
  return {
    id,
    text: visible(text),
    reason: visible(reason),
    place: visible(where ?? cwd ?? 'unknown'),
    terminal: terminal && visible(terminal),
    reader: reader && visible(reader),
    withInput: withItsInput(request),
    client: shown(clientIn({ caller: request.caller, by: 'agent' }) ?? null) ?? undefined,
  };
}

export function approvalsNow(): ToPage {
  const files = new ApprovalFiles();
  const waiting = files.list('waiting');
  return {
    type: 'approvals',
    oldest: waiting.slice(0, MOST_APPROVALS).map(approvalOf),
    count: waiting.length,
    unused: files.list('approved').slice(-MOST_APPROVALS).map(approvalOf),
  };
}

function answer({ id, isApproved }: Queries['answer']['given']): string {
  const problems: string[] = [];
  const request = new ApprovalFiles().list('waiting').find((one) => one.id === id);
  return [answerRequest(request, isApproved === true, (text) => problems.push(text)), ...problems].join(' ');
}

const takeBack = ({ id }: Queries['takeBack']['given']): string =>
  new ApprovalFiles().takeBack(String(id))
    ? 'The approval is taken back, and the command waits again.'
    : 'The approval has been used, or has lapsed.';

async function signIns({ id }: Queries['signIns']['given'], access: Access): Promise<SignIn[]> {
  if (id !== undefined) await access.signIns?.end(String(id));
  return access.signIns?.list() ?? [];
}

async function history({
  filter,
  onlyFailures,
}: Queries['history']['given']): Promise<Queries['history']['result']> {
  const wanted = String(filter).trim().toLowerCase();
  const isWanted = (entry: HistoryEntry): boolean =>
    (!onlyFailures || hasFailed(entry)) && textsOf(entry).some((text) => text.toLowerCase().includes(wanted));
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

export const OWNERS_QUERIES = { answer, takeBack, history, signIns };
