import { type RunOptions, ShuckError } from '@shuck/core';
import { z } from 'zod';

const positive = z.int().positive();
const strings = z.record(z.string(), z.string());
const optionalText = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(description);

const fields = z.strictObject({
  command: optionalText('Program name or path'),
  args: z.array(z.string()).default([]),
  shell: optionalText('A bash line, in place of command and args'),
  input: optionalText('Typed a line per prompt; exact data for a filter'),
  timeout_secs: positive.default(30),
  json_output: z.boolean().default(false),
  cwd: z.string().optional(),
  env: strings.optional(),
  max_output_bytes: positive.default(30_000).describe('Past it: head, tail, output_file'),
  view: z
    .preprocess(
      (view) => (typeof view === 'string' ? view.trim().toLowerCase() : view),
      z.enum(['all', 'changes', 'transcript', 'image']),
    )
    .optional(),
  rows: positive.optional(),
  cols: positive.optional(),
  answers: strings.optional().describe('Part of a question -> reply, or menu item ("a, b" ticks several)'),
  secrets: strings.optional().describe("Part of a password prompt -> a secret's name"),
  keys: z
    .array(z.string())
    .optional()
    .describe('After input: Enter, Escape, Up, F5, Ctrl+C, paste:TEXT, wait:SECS, click:TEXT; else text'),
  until: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe('exit, now, match:REGEX, gone:TEXT, quiet:SECS'),
  wait_for: z.string().optional(),
  stop_on: z.array(z.string()).optional().describe('Type no more once the output holds one'),
  stop_on_failure: z.boolean().optional(),
  keep_open: z.boolean().optional().describe('true: get a session_id. false: close it'),
  name: z.string().optional(),
  session_id: z.string().optional(),
  list: z.boolean().optional(),
  grep: optionalText('Only lines matching this regex'),
  from_line: z.int().optional().describe('Negative: the last lines'),
  output_file: optionalText("Read or grep an earlier result's file"),
  ask_user: optionalText('Why a person should take this session, as for a password'),
});

/** Every conversation pays for the tool list, so bounds that a wrong call is told about anyway are left out. */
function compact(schema: object): Record<string, unknown> {
  const omitted = ['$schema', 'maximum', 'minimum', 'exclusiveMinimum', 'propertyNames'];
  return JSON.parse(JSON.stringify(schema, (key, value) => (omitted.includes(key) ? undefined : value)));
}

export const INPUT_SCHEMA: Record<string, unknown> = compact(z.toJSONSchema(fields, { io: 'input' }));

/** For a client that shows its model no `default`. */
export function withDefaultsInWords(cap: number | undefined): Record<string, unknown> {
  const entries = Object.entries<{ default?: unknown; description?: string }>(
    Object(INPUT_SCHEMA.properties),
  );
  const worded = entries.map(([name, field]) => {
    const value = (name === 'max_output_bytes' && cap) || field.default;
    const description = [`Default ${value}`, field.description].filter(Boolean).join('. ');
    return [name, typeof value === 'number' ? { ...field, default: value, description } : field];
  });
  return { ...INPUT_SCHEMA, properties: Object.fromEntries(worded) };
}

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
        kind: { enum: ['question', 'password', 'continuation', 'screen', 'prompt', 'user'] },
        prompt: text,
      },
    },
    note: text,
    last_exit_code: count,
    where: text,
    highlighted: { type: 'array' },
    matched: text,
    preamble: text,
    omitted_bytes: count,
    output_file: text,
    unsent_lines: count,
    unsent_keys: count,
    session_id: text,
    ports: { type: 'array', items: count },
    terminals: { type: 'array', items: { type: 'object' } },
    user_url: text,
    image_file: text,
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

/** Models send null, an empty string or 0 for a field that they mean to leave out, and Gemini CLI adds a field of its own. */
const isAbsent = ([name, value]: [string, unknown]): boolean =>
  value === null || value === '' || (value === 0 && name in fields.shape) || name === 'wait_for_previous';

const camelCase = (name: string): string =>
  name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

/** `cap` takes the place of the default for max_output_bytes. */
export function readCall(given: object, cap?: number): ToolCall {
  const present = Object.entries(given).filter((entry) => !isAbsent(entry));
  const parsed = fields.safeParse({ max_output_bytes: cap, ...Object.fromEntries(present) });
  if (!parsed.success)
    throw new ShuckError('INVALID_OPTION', parsed.error.issues.slice(0, 5).map(explain).join('\n'));
  const { command = '', args, json_output, timeout_secs, session_id, ...same } = parsed.data;
  const options: RunOptions = {
    ...Object.fromEntries(Object.entries(same).map(([name, value]) => [camelCase(name), value])),
    timeoutMs: timeout_secs * 1000,
    sessionId: session_id?.trim(),
  };
  return { command, args, options, asJson: json_output };
}
