import type { RunResult, Waiting } from '@shuck/core';

const WAITS_FOR: Record<Waiting['kind'], string> = {
  question: 'asks',
  password: 'wants a password',
  continuation: 'waits for the rest of a statement, or the end of a transaction, at',
  screen: 'shows a screen or menu. Highlighted',
  prompt: 'is ready for input at',
};

const WITHOUT_PROMPT: Partial<Record<Waiting['kind'], string>> = {
  question:
    'The program waits for an answer, and shows no question. If its output goes to a pipe, the question is there.',
  prompt: 'The program is ready for input.',
};

const NEXT_FIELDS: Record<Waiting['kind'], object> = {
  question: { input: '<answer>' },
  password: { input: '<password>' },
  continuation: { input: '<the rest>' },
  screen: { keys: ['<key>', '...'] },
  prompt: { input: '<next line>' },
};

const HINTS: Partial<Record<Waiting['kind'], string>> = {
  question: 'Input "\\n" presses Enter alone.',
  screen: 'Keys are names such as Down, Space, Enter and Escape, or text.',
};

const RETRIES: Record<Waiting['kind'], string> = {
  question: 'with the answer added to input or answers',
  password: 'with the password added to input or answers',
  continuation: 'with the statement finished (a semicolon, a closing quote, a commit)',
  screen: 'with keys',
  prompt: 'with its own exit command as the last line of input, since it does not leave on end-of-file',
};

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function aboutWaiting({ kind, prompt }: Waiting, next: ((fields: object) => string) | undefined): string {
  const isFilter = kind === 'prompt' && !prompt;
  const what =
    (!prompt && WITHOUT_PROMPT[kind]) || `The program ${WAITS_FOR[kind]}: ${JSON.stringify(prompt)}.`;
  if (!next)
    return `${what} It was stopped, unanswered. Call again ${RETRIES[kind]}, or with keep_open true to go step by step.`;
  const send = next(isFilter ? { input: '<next line>\n' } : NEXT_FIELDS[kind]);
  return [what, `Send ${send}, or keep_open false to close it.`, HINTS[kind]].filter(Boolean).join(' ');
}

function aboutOutcome(result: RunResult, command: string): string | undefined {
  const { sessionId, waiting, exitCode, signal } = result;
  const next = sessionId
    ? (fields: object): string => JSON.stringify({ command, session_id: sessionId, ...fields })
    : undefined;
  if (waiting) return aboutWaiting(waiting, next);
  if (signal) return `The program was killed by ${signal} (exit code ${exitCode}).`;
  if (exitCode !== null) return exitCode === 0 ? undefined : `The program exited with code ${exitCode}.`;
  const cap = result.timeoutCapMs && ` at this server's limit of ${result.timeoutCapMs / 1000} s`;
  const timedOut = result.timedOut ? `The call timed out${cap ?? ''}. ` : '';
  if (next)
    return `${timedOut}The program is still running. Send ${next({})} for more output; add keys ["Ctrl+C"] to interrupt it, or keep_open false to end it.`;
  if (!result.timedOut) return 'The program was still running, and has been ended.';
  return `${timedOut}The program was ended. Call again with ${cap ? '' : 'a larger timeout_secs, or with '}keep_open true to leave it running.`;
}

/** What happened and what to send next, for a reader who sees only text. Empty after a clean success. */
export function noteFor(result: RunResult, command: string): string {
  const { unsentLines, unsentKeys, omittedBytes, outputFile } = result;
  const whole = outputFile
    ? `Read ${outputFile} for the rest`
    : 'The output file is missing, as it could not be written';
  return [
    aboutOutcome(result, command),
    unsentLines && `Not typed: ${counted(unsentLines, 'line')} of input.`,
    unsentKeys && `Not sent: ${counted(unsentKeys, 'key')}.`,
    omittedBytes && `${omittedBytes} bytes of output were left out. ${whole}, or raise max_output_bytes.`,
  ]
    .filter(Boolean)
    .join('\n');
}
