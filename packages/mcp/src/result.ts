import type { CallToolResult } from '@modelcontextprotocol/server';
import type { RunResult } from '@shuck/core';
import { noteFor } from './note.js';
import type { ToolCall } from './schema.js';

const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export function toolResult(result: RunResult, { command, asJson }: ToolCall): CallToolResult {
  const structuredContent = Object.fromEntries(
    Object.entries(result).map(([name, value]) => [snakeCase(name), value]),
  );
  if (asJson)
    return { structuredContent, content: [{ type: 'text', text: JSON.stringify(structuredContent) }] };
  const preamble = result.preamble && `Before the first prompt:\n${result.preamble.trimEnd()}`;
  const aside = [preamble, noteFor(result, command)].filter(Boolean).join('\n\n');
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
