import type { CallToolResult } from '@modelcontextprotocol/server';
import type { RunResult } from '@shuck/core';
import { noteFor, snakeCase, type Voice, withToolNames } from '@shuck/core/internal';
import type { ToolCall } from './schema.js';

const VOICE: Voice = {
  input: 'input',
  answers: 'answers',
  keys: 'keys',
  keepOpen: 'keep_open true',
  timeout: 'timeout_secs',
  goOn: (sessionId, next) => `Send ${JSON.stringify({ session_id: sessionId, ...next })}`,
  close: () => 'keep_open false',
  readRest: (file) => `Read ${file} for the rest, or raise max_output_bytes`,
};

export function toolResult(result: RunResult, { command, options, asJson }: ToolCall): CallToolResult {
  const isFirst = options.sessionId === undefined;
  const voice: Voice = { ...VOICE, goOn: (id, next) => VOICE.goOn(id, { command, ...next } as object) };
  const note = noteFor(result, voice, { isFirst, closes: !isFirst && options.keepOpen === false });
  // Some clients show the model the structured result and nothing else.
  const structuredContent = withToolNames({ ...result, ...(note && { note }) });
  if (asJson)
    return { structuredContent, content: [{ type: 'text', text: JSON.stringify(structuredContent) }] };
  const preamble = result.preamble && `Before the first prompt:\n${result.preamble.trimEnd()}`;
  const failure = result.exitCode && !result.signal && `The program exited with code ${result.exitCode}.`;
  const aside = [preamble, failure, note].filter(Boolean).join('\n\n');
  const texts = aside ? [result.stdout, aside] : [result.stdout];
  return { structuredContent, content: texts.map((text) => ({ type: 'text', text })) };
}

/** The library's messages name its own options. The caller's words, which stand in quotes, stay as they are. */
export function toolError(error: unknown): CallToolResult {
  const message = error instanceof Error ? error.message : String(error);
  const text = message.replace(
    /"(?:\\.|[^"\\])*"|\b(sessionId|keepOpen|waitFor|maxOutputBytes)\b/g,
    (match, option) => (option ? snakeCase(option) : match),
  );
  return { isError: true, content: [{ type: 'text', text }] };
}
