import type { Step } from '../call/call.js';
import { keyOf } from '../detect/decide.js';

function evidenceIn({ seen: { evidence, modes } }: Step): string {
  return [
    evidence.readerName ? `${evidence.readerName} ${evidence.state}` : evidence.state,
    evidence.inferred && 'inferred',
    evidence.dormant && 'dormant',
    evidence.running && 'running',
    modes.canonical ? 'line mode' : 'raw mode',
    !modes.echo && 'echo off',
  ]
    .filter(Boolean)
    .join(', ');
}

/** Gives `write` a line for each verdict that differs from the last, and for each move. */
export function explainer(write: (line: string) => void): (step: Step) => void {
  const startedAt = performance.now();
  let last = '';
  return (step) => {
    const { verdict, seen, move } = step;
    const { situation, rule } = verdict;
    const key = `${rule} ${keyOf(situation)} ${move}`;
    if (key === last && (!move || move === 'wait')) return;
    last = key;
    const prompt = situation && 'prompt' in situation ? ` ${JSON.stringify(situation.prompt)}` : '';
    const pending = Number.isFinite(verdict.readyAt)
      ? `counts in ${Math.ceil(verdict.readyAt - seen.now)} ms`
      : 'wait';
    const at = `${Math.round(seen.now - startedAt)} ms`.padStart(8);
    write(
      `${at}  ${situation?.kind ?? 'busy'}${prompt}  rule: ${rule}  evidence: ${evidenceIn(step)}  move: ${move ?? pending}`,
    );
  };
}
