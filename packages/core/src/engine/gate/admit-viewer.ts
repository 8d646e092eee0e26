import { ShuckError } from '../../errors.js';
import { Gate } from './gate.js';
import type { TerminalPolicy } from './terminal-policy.js';

/** For keys that an agent sends by way of a viewer. Throws unless they may be typed. */
export async function admitViewer(
  policy: TerminalPolicy,
  strokes: string,
  isPassword = false,
): Promise<void> {
  const at = isPassword
    ? ({ kind: 'password', prompt: '', question: '' } as const)
    : policy.terminal.turns.latest.restingAt;
  let wake = (): void => {};
  const gate = new Gate(policy, { caller: 'viewer', policies: [], returnsAtOnce: true }, () => wake());
  for (let checked = gate.admit({ strokes, at }); checked !== 'go'; checked = gate.admit({ strokes, at })) {
    const why = gate.mustReturn
      ? "This line needs the owner's approval. Enter it again once they have given that"
      : Object(checked).refusal;
    if (why) throw new ShuckError('INVALID_OPTION', why.replace(/\.$/, ''));
    await new Promise<void>((resolve) => {
      wake = resolve;
    });
  }
}
