/** What a person sees in their client's dialog. Nobody may be asked to approve a command of which a part is hidden. */
import { type InputRequest, inputRequired } from '@modelcontextprotocol/server';
import type { ApprovalRequest } from '@shuck/core/internal';
import { describeRequest, visible, withItsInput } from '@shuck/core/sharing';

/** What is left for a row's text in a window of 80 columns. */
const COLUMNS = 70;

/** Any character beyond ASCII may be a wide one. */
function rowsOf(line: string): string[] {
  const rows = [''];
  let used = 0;
  for (const character of line) {
    const width = character > '~' ? 2 : 1;
    if (used + width > COLUMNS) {
      rows.push('');
      used = 0;
    }
    rows[rows.length - 1] += character;
    used += width;
  }
  return rows;
}

/** Each line of the command begins with a bar, and what is left of it goes on after an arrow. */
function briefRows(request: ApprovalRequest): string[] {
  const { text, terminal, reader, where, cwd } = request;
  const what = reader ? `Enter this at ${reader}${terminal ? ` (terminal ${terminal})` : ''}` : 'Run this';
  const question = visible(
    `${what} in ${where ?? cwd ?? 'an unknown place'}${withItsInput(request)}?`,
  ).replaceAll('\n', '^J');
  const lines = visible(text).split('\n');
  return [
    ...rowsOf(question),
    ...lines.flatMap((line) => rowsOf(line).map((row, index) => `${index === 0 ? '|' : '↳'} ${row}`)),
  ];
}

/** Nothing if the request needs more than the `maxRows` that the client shows. */
export function approvalForm(request: ApprovalRequest, maxRows?: number): InputRequest | undefined {
  const rows = maxRows === undefined ? undefined : briefRows(request);
  if (rows && rows.length > Number(maxRows)) return undefined;
  const description = rows
    ? visible(`Asked since ${request.reason}`).slice(0, COLUMNS)
    : 'Once, in that place';
  // Without a default, some clients have yes chosen, and a stray Enter would approve.
  const approve = { type: 'boolean', title: 'Run it', description, default: false } as const;
  return inputRequired.elicit({
    message: rows?.join('\n') ?? describeRequest(request),
    requestedSchema: { type: 'object', properties: { approve }, required: ['approve'] },
  });
}
