import { createInterface } from 'node:readline';
import { ShuckError } from '@shuck/core';
import { ApprovalFiles, answerRequest, describeRequest, isInsideShuck } from '@shuck/core/sharing';
import { UsageError } from './flags.js';
import { stdout } from './own-streams.js';

const say = (text: string): void => void stdout.write(`${text}\n`);

/** Nothing at end-of-file. Only a yes or a no counts. */
async function yesOrNo(): Promise<boolean | undefined> {
  for (;;) {
    const lines = createInterface({ input: process.stdin, terminal: false });
    stdout.write('Run it? [y/n] ');
    const { value, done } = await lines[Symbol.asyncIterator]().next();
    lines.close();
    if (done) return undefined;
    if (/^\s*(?:y|yes|n|no)\s*$/i.test(value)) return /y/i.test(value);
  }
}

/** Asks about each command that waits, until none does. */
export async function approve(): Promise<number> {
  if (isInsideShuck())
    throw new ShuckError(
      'NOT_ALLOWED',
      "--approve does not work inside one of shuck's terminals. The owner has to run it at a terminal of their own",
    );
  if (!process.stdin.isTTY) throw new UsageError('--approve needs a terminal, since a person has to answer');
  const approvals = new ApprovalFiles();
  for (let [request] = approvals.list('waiting'); request; [request] = approvals.list('waiting')) {
    say(`${describeRequest(request)}\n`);
    const isApproved = await yesOrNo();
    if (isApproved === undefined) {
      say('\nIt goes on waiting.');
      return 0;
    }
    say(`${answerRequest(request, isApproved, say)}\n`);
  }
  say('Nothing waits for an approval.');
  return 0;
}
