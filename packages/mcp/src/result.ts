import type { CallToolResult } from '@modelcontextprotocol/server';
import {
  type CallResult,
  noteFor,
  publicPartOf,
  snakeCase,
  type Vocabulary,
  withToolNames,
} from '@shuck/core/internal';
import type { ToolCall } from './schema.js';

const VOCABULARY: Vocabulary = {
  input: 'input',
  answers: 'answers',
  keys: 'keys',
  secrets: 'secrets',
  askUser: 'ask_user',
  keepOpen: 'keep_open true',
  timeout: 'timeout_secs',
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
  const note = noteFor(result, VOCABULARY, {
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
  const failure = result.exitCode && !result.signal && `The program exited with code ${result.exitCode}.`;
  const lastFailure = result.lastExitCode && `The last command exited with code ${result.lastExitCode}.`;
  const aside = [preamble, failure, lastFailure, note].filter(Boolean).join('\n\n');
  const texts = asJson ? [JSON.stringify(structuredContent)] : [result.stdout, ...(aside ? [aside] : [])];
  return {
    structuredContent,
    content: [...texts.map((text) => ({ type: 'text' as const, text })), ...pictures],
  };
}

/** The library's messages name its own options. The caller's words, which stand in quotes, stay as they are. */
export function toolError(error: unknown): CallToolResult {
  const message = error instanceof Error ? error.message : String(error);
  const text = message.replace(
    /"(?:\\.|[^"\\])*"|\b(sessionId|keepOpen|waitFor|stopOn|askUser|outputFile|fromLine|maxOutputBytes)\b/g,
    (match, option) => (option ? snakeCase(option) : match),
  );
  return { isError: true, content: [{ type: 'text', text }] };
}
