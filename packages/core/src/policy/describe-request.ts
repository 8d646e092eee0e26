import { visible } from '../text.js';
import type { ApprovalRequest } from './approvals.js';

export const withItsInput = ({ inputLines }: ApprovalRequest): string =>
  inputLines ? `, with ${Number(inputLines)} ${inputLines === '1' ? 'line' : 'lines'} of input` : '';

/** What a person is shown. Each line of the text is set off, so that it cannot pass for one of the others. */
export function describeRequest(request: ApprovalRequest): string {
  const { text, reason, terminal, reader, where, cwd } = request;
  const line = (words: string): string => visible(words).replaceAll('\n', '^J');
  const what = reader
    ? `enter this at ${reader}${terminal ? `, in the terminal ${terminal}` : ''}`
    : `run this${withItsInput(request)}`;
  return [
    line(`An agent wants to ${what}:`),
    '',
    visible(text).replace(/^/gm, '  | '),
    '',
    line(`Place: ${where ?? cwd ?? 'unknown'}`),
    line(`It needs your approval, since ${reason}.`),
  ].join('\n');
}
