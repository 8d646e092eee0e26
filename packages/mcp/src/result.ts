import type { CallToolResult } from '@modelcontextprotocol/server';
import {
  type CallResult,
  endingOf,
  fieldTerms,
  messageOf,
  noteFor,
  publicPartOf,
  snakeCase,
  statesOf,
  type Vocabulary,
  withToolNames,
} from '@shuck/core/internal';
import type { ToolCall } from './schema.js';

const VOCABULARY: Vocabulary = {
  ...fieldTerms((name) => (name === 'timeoutMs' ? 'timeout_secs' : snakeCase(name))),
  keepOpen: 'keep_open true',
  changes: 'view "changes"',
  goOn: (sessionId, next) => `Send ${JSON.stringify({ session_id: sessionId, ...next })}`,
  close: () => 'keep_open false',
  readRest: (file) =>
    `To read or search them, send ${JSON.stringify({ output_file: file })} with grep or from_line`,
};

export function toolResult(
  served: CallResult,
  { options, asJson }: ToolCall,
  userUrl?: string,
): CallToolResult {
  const result = publicPartOf(served);
  const isFirst = options.sessionId === undefined;
  const note = noteFor(served, VOCABULARY, {
    isFirst,
    closes: !isFirst && options.keepOpen === false,
    userUrl,
  });
  // Some clients show the model the structured result and nothing else, so the note stands in both.
  const structuredContent = withToolNames({ ...result, ...(note && { note }), ...(userUrl && { userUrl }) });
  const pictures = served.image
    ? [{ type: 'image' as const, mimeType: 'image/png', data: served.image }]
    : [];
  const preamble = result.preamble && `Before the first prompt:\n${result.preamble.trimEnd()}`;
  const failure =
    !served.isReading &&
    result.exitCode &&
    !result.signal &&
    `The program exited with code ${result.exitCode}.`;
  const lastFailure = result.lastExitCode && `The last command exited with code ${result.lastExitCode}.`;
  // Of several terminals, the text has to say which one this is about.
  const which = options.sessionId?.includes(',') && result.terminals && statesOf(result);
  const matched = served.isMet && `Matched: ${JSON.stringify(result.matched)}.`;
  const aside = [
    preamble,
    which,
    failure,
    lastFailure,
    matched,
    endingOf(served, !isFirst && options.keepOpen === false),
    note,
  ]
    .filter(Boolean)
    .join('\n\n');
  const texts = asJson ? [JSON.stringify(structuredContent)] : [result.stdout, ...(aside ? [aside] : [])];
  return {
    ...(served.wasCut && { isError: true }),
    structuredContent,
    content: [...texts.map((text) => ({ type: 'text' as const, text })), ...pictures],
  };
}

export const toolError = (error: unknown): CallToolResult => ({
  isError: true,
  content: [{ type: 'text', text: messageOf(error, VOCABULARY) }],
});
