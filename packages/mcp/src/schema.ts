import { type RunOptions, ShuckError } from '@shuck/core';
import { z } from 'zod';

const positive = z.int().positive();
const strings = z.record(z.string(), z.string());

const fields = z.strictObject({
  command: z.string().describe('Program name or path; no shell parses it'),
  args: z.array(z.string()).default([]),
  input: z.string().optional().describe('Typed a line per prompt; exact data for a filter'),
  timeout_secs: positive.default(30),
  json_output: z.boolean().default(false).describe('Return the result as JSON text'),
  cwd: z.string().optional(),
  env: strings.optional(),
  max_output_bytes: positive.default(30_000).describe('Past it: head, tail and output_file'),
  view: z
    .preprocess(
      (view) => (typeof view === 'string' ? view.trim().toLowerCase() : view),
      z.enum(['transcript']),
    )
    .optional()
    .describe('Keep greeting, prompts and typed lines'),
  rows: positive.optional().describe('Default 50'),
  cols: positive.optional().describe('Default 200'),
  answers: strings
    .optional()
    .describe(
      'Part of a question -> reply; tried before input. For a wizard menu, the item ("a, b" to tick several)',
    ),
  keys: z
    .array(z.string())
    .optional()
    .describe(
      'Sent after input: Enter, Escape, Tab, Space, Up, Down, F5, Ctrl+C, Alt+x; else typed as text (force with "text:")',
    ),
  wait_for: z.string().optional().describe('Return once the output holds this text'),
  stop_on: z.array(z.string()).optional().describe('Type nothing more once the output holds one of these'),
  keep_open: z
    .boolean()
    .optional()
    .describe('true: leave it running, get a session_id. false: close that session'),
  session_id: z.string().optional().describe('Go on with that terminal; send the same command'),
});

/** Every conversation pays for the tool list, so bounds that a wrong call is told about anyway are left out. */
function compact(schema: object): Record<string, unknown> {
  const omitted = ['$schema', 'maximum', 'propertyNames'];
  return JSON.parse(JSON.stringify(schema, (key, value) => (omitted.includes(key) ? undefined : value)));
}

export const INPUT_SCHEMA: Record<string, unknown> = compact(z.toJSONSchema(fields, { io: 'input' }));

const text = { type: 'string' };
const count = { type: 'integer' };

export const OUTPUT_SCHEMA: Record<string, unknown> = {
  type: 'object',
  properties: {
    stdout: text,
    exit_code: { type: ['integer', 'null'] },
    duration_ms: count,
    timed_out: { type: 'boolean' },
    signal: text,
    waiting: {
      type: 'object',
      properties: {
        kind: { enum: ['question', 'password', 'continuation', 'screen', 'prompt'] },
        prompt: text,
      },
    },
    note: text,
    last_exit_code: count,
    matched: text,
    preamble: text,
    omitted_bytes: count,
    output_file: text,
    unsent_lines: count,
    unsent_keys: count,
    session_id: text,
    timeout_cap_ms: count,
  },
  required: ['stdout', 'exit_code', 'duration_ms', 'timed_out'],
};

export interface ToolCall {
  command: string;
  args: string[];
  options: RunOptions;
  asJson: boolean;
}

function explain(issue: z.core.$ZodIssue): string {
  if (issue.code === 'unrecognized_keys') {
    const unknown = JSON.stringify(issue.keys).slice(1, -1).slice(0, 200);
    return `There is no field ${unknown}. These exist: ${Object.keys(fields.shape).join(', ')}`;
  }
  return `${issue.path.join('.').slice(0, 200)}: ${issue.message}`;
}

export function readCall(given: object): ToolCall {
  // Models often send null, or an empty string, for a field that they mean to leave out.
  // Others fill in 0, and Gemini CLI adds a field of its own to every tool.
  const isAbsent = (name: string, value: unknown): boolean =>
    value === null ||
    (value === '' && name !== 'command') ||
    (value === 0 && name in fields.shape) ||
    name === 'wait_for_previous';
  const parsed = fields.safeParse(
    Object.fromEntries(Object.entries(given).filter((entry) => !isAbsent(...entry))),
  );
  if (!parsed.success)
    throw new ShuckError('INVALID_OPTION', parsed.error.issues.slice(0, 5).map(explain).join('\n'));
  const {
    command,
    args,
    json_output,
    timeout_secs,
    max_output_bytes,
    wait_for,
    stop_on,
    keep_open,
    session_id,
    ...same
  } = parsed.data;
  const options: RunOptions = {
    ...same,
    timeoutMs: timeout_secs * 1000,
    maxOutputBytes: max_output_bytes,
    waitFor: wait_for,
    stopOn: stop_on,
    keepOpen: keep_open,
    sessionId: session_id?.trim(),
  };
  return { command, args, options, asJson: json_output };
}
