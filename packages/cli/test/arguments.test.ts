import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LIMITS, RUN_OPTIONS, SERVER_SETTINGS } from '../../core/src/internal.js';
import { readArguments, readFlags } from '../src/arguments.js';
import { FLAGS, UsageError } from '../src/flags.js';
import { readOption } from '../src/values.js';

const RUNS = { seed: 20_261_231, numRuns: 2000 };
const NAMES = Object.keys(FLAGS).filter((name) => name !== 'help' && name !== 'version');
const ON = ['true', '1', 'Yes', ' on '];
const OFF = ['false', '0', 'NO', 'off', ''];
const TRICKY = ['', ' ', '007', '1e3', '0x10', '-5', '-', '--', '---', '-h', '--help', 'true', 'false'];
const MARKED = ['"a"', "'a b'", 'a=b', '=', 'a.b', 'a\nb', '__proto__', '--no-json', '--INPUT=x'];

const word = fc.oneof(
  fc.constantFrom(...TRICKY, ...MARKED),
  fc.constantFrom(...NAMES.map((name) => `--${name}`)),
  fc.string({ unit: 'grapheme' }),
);

/** A flag in any of its spellings, with the words that make it and the value that it should give. */
const spelling = fc.constantFrom(...NAMES).chain((name) => {
  const value = FLAGS[name].value ? word : fc.constantFrom(...ON, ...OFF);
  return fc.tuple(fc.mixedCase(fc.constant(name)), value, fc.boolean()).map(([spelt, value, isAttached]) => {
    if (isAttached) return { name, value, words: [`--${spelt}=${value}`] };
    return FLAGS[name].value
      ? { name, value, words: [`--${spelt}`, value] }
      : { name, value: 'true', words: [`--${spelt}`] };
  });
});

test('every spelling of a flag gives its text, and all from the command on is untouched', () => {
  const line = [fc.array(spelling, { maxLength: 12 }), fc.array(word), fc.boolean()];
  const holds = (flags, rest, hasDashes) => {
    const given = {};
    for (const { name, value } of flags) {
      if (FLAGS[name].value) given[name] = [...(given[name] ?? []), value];
      else if (ON.includes(value)) given[name] = ['true'];
      else delete given[name];
    }
    const dashes = hasDashes || rest[0]?.startsWith('-') ? ['--'] : [];
    expect(readFlags([...flags.flatMap(({ words }) => words), ...dashes, ...rest])).toStrictEqual({
      given,
      rest,
    });
  };
  fc.assert(fc.property(...line, holds), RUNS);
});

test.each([
  ...[
    '-',
    '-5',
    '-json',
    '---json',
    '--_',
    '--waitFor',
    '--no-json',
    '--env.A',
    '--__proto__',
    '--constructor',
  ].map((flag) => [[flag, 'x'], `There is no flag "${flag}"`]),
  [['--__proto__.polluted=x', 'ls'], 'There is no flag "--__proto__.polluted"'],
  [['--json', '--Input'], '--input needs a value'],
  [['--json=maybe', 'ls'], '--json must be true or false, not "maybe"'],
  [['--list', '--cwd', '/'], '--cwd does not go with --list'],
  [['--list', '--web'], '--web does not go with --list'],
  [['--mcp-stdio', '--port', '1'], '--port does not go with --mcp-stdio'],
  [['--list', 'true'], '--list takes no command, but got "true"'],
])('%j is refused', (argv, message) => {
  expect(() => readArguments(argv)).toThrow(new UsageError(message));
});

test.each([
  [['-H'], 'help'],
  [['--list', '--help', '--nope'], 'help'],
  [['--cwd', '/', '-v', 'ls'], 'version'],
  [['--json', '--list'], 'list'],
  [['--list=no', 'ls'], 'command'],
  [['--timeout', '1', '--mcp-http'], 'http'],
])('%j chooses %s', (argv, mode) => {
  expect(readArguments(argv).mode).toBe(mode);
});

test.each([
  [RUN_OPTIONS.fromLine, ['--from-line', '-5'], {}, -5],
  [RUN_OPTIONS.timeoutMs, ['--timeout', '1', '--timeout', ' 007'], { SHUCK_TIMEOUT: '3' }, 7000],
  [RUN_OPTIONS.view, ['--view', ' ALL'], {}, 'all'],
  [RUN_OPTIONS.waitFor, ['--wait-for', ' 007 '], {}, ' 007 '],
  [RUN_OPTIONS.env, ['--env', '__proto__=a=b'], {}, JSON.parse('{"__proto__": "a=b"}')],
  [LIMITS.remoteHooks, ['--no-remote-hooks'], {}, false],
  [LIMITS.remoteHooks, [], { SHUCK_NO_REMOTE_HOOKS: 'off' }, true],
  [LIMITS.allowCommands, [], { SHUCK_ALLOW_COMMANDS: 'a, b\nc,' }, ['a', 'b', 'c']],
  [
    LIMITS.secretsFor,
    ['--secrets-for', 'A=a,b; B=', '--secrets-for', 'A=c'],
    {},
    { A: ['a', 'b', 'c'], B: [] },
  ],
  [LIMITS.maxSessions, [], { SHUCK_MAX_SESSIONS: ' ' }, undefined],
  [SERVER_SETTINGS.port, [], { SHUCK_PORT: '', PORT: '80' }, 80],
  [SERVER_SETTINGS.port, [], { SHUCK_PORT: '81', PORT: '80' }, 81],
])('%$: a value is read by its kind', (option, argv, env, value) => {
  expect(readOption(option, readFlags(argv).given, env)).toEqual(value);
});
