import { type RunOptions, ShuckError } from '@shuck/core';
import {
  CALL_OPTIONS,
  fieldOf,
  outerKindOf,
  RESULT_FIELDS,
  type Shape,
  snakeCase,
} from '@shuck/core/internal';

type Fields = Record<string, unknown>;

const MAX_MISTAKES_TOLD = 5;

const FIELDS = new Map(
  Object.entries(CALL_OPTIONS).flatMap(([name, option]) => {
    const field = fieldOf(name, option);
    return field ? [[field, { ...option, name, kind: outerKindOf(option) }]] : [];
  }),
);

const text = { type: 'string' };
const texts = { type: 'array', items: text };

/** Every conversation pays for the tool list, so bounds that a wrong call is told about anyway are left out. */
const SCHEMAS: Record<Shape, object> = {
  text,
  trimmed: text,
  switch: { type: 'boolean' },
  whole: { type: 'integer' },
  texts,
  textOrTexts: { anyOf: [text, texts] },
  commaList: texts,
  pairs: { type: 'object', additionalProperties: text },
  groups: { type: 'object', additionalProperties: texts },
};

/** `cap` takes the place of the default for max_output_bytes. */
const defaultsWith = (cap?: number): Fields => ({
  ...Object.fromEntries([...FIELDS].map(([field, { fieldDefault }]) => [field, fieldDefault])),
  ...(cap && { max_output_bytes: cap }),
});

function inputSchema(defaults: Fields, inWords: boolean): Fields {
  const properties = [...FIELDS].map(([field, { kind, hint }]) => {
    const value = defaults[field];
    const description = [inWords && typeof value === 'number' && `Default ${value}`, hint]
      .filter(Boolean)
      .join('. ');
    const schema = {
      ...(kind.shape && SCHEMAS[kind.shape]),
      ...(kind.choices && { enum: kind.choices }),
      ...(value !== undefined && { default: value }),
      ...(description && { description }),
    };
    return [field, schema];
  });
  return { type: 'object', properties: Object.fromEntries(properties), additionalProperties: false };
}

export const INPUT_SCHEMA: Fields = inputSchema(defaultsWith(), false);

/** For a client that shows its model no `default`. */
export const withDefaultsInWords = (cap: number | undefined): Fields => inputSchema(defaultsWith(cap), true);

export const OUTPUT_SCHEMA: Fields = {
  type: 'object',
  properties: Object.fromEntries(
    Object.entries(RESULT_FIELDS).map(([name, [schema]]) => [snakeCase(name), schema]),
  ),
  required: ['stdout', 'exit_code', 'duration_ms', 'timed_out'],
};

export interface ToolCall {
  command: string;
  args: string[];
  options: RunOptions;
  asJson: boolean;
}

/** Models send null, an empty string or 0 for a field that they mean to leave out, and Gemini CLI adds a field of its own. */
const isAbsent = (field: string, value: unknown): boolean =>
  value === undefined ||
  value === null ||
  value === '' ||
  (value === 0 && FIELDS.has(field)) ||
  field === 'wait_for_previous';

const READ_DEFAULTS: Fields = Object.fromEntries(
  [...FIELDS.values()].flatMap(({ name, kind, fieldDefault: value }) =>
    value === undefined ? [] : [[name, kind.convert?.(value) ?? value]],
  ),
);

export function readCall(given: object, cap?: number): ToolCall {
  const read: Fields = { ...READ_DEFAULTS, ...(cap && { maxOutputBytes: cap }) };
  const [mistakes, unknown]: [string[], string[]] = [[], []];
  for (const [field, value] of Object.entries(given)) {
    if (isAbsent(field, value)) continue;
    const option = FIELDS.get(field);
    const expected = option?.kind.check(value);
    if (!option) unknown.push(field);
    else if (expected) mistakes.push(`${field} must be ${expected}`);
    else read[option.name] = option.kind.convert?.(value) ?? value;
  }
  if (unknown.length > 0)
    mistakes.unshift(
      `There is no field ${JSON.stringify(unknown).slice(1, -1).slice(0, 200)}. These exist: ${[...FIELDS.keys()].join(', ')}`,
    );
  if (mistakes.length > 0)
    throw new ShuckError('INVALID_OPTION', mistakes.slice(0, MAX_MISTAKES_TOLD).join('\n'));
  const {
    command = '',
    args = [],
    asJson = false,
    ...options
  }: Partial<Omit<ToolCall, 'options'>> & RunOptions = read;
  options.sessionId &&= options.sessionId.trim();
  return { command, args, options, asJson };
}
