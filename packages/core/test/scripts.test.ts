// @module-tag any-probe
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { matches, withPlainDots } from '../src/script/match.js';
import { parseScript } from '../src/script/parse.js';
import { spell } from '../src/script/steps.js';
import { fixture, needing, runnerWith, scratch } from './helpers.js';

const SECRET = 'hunter2';

function setUp() {
  const [runner, cwd, file] = [
    runnerWith({ secrets: { KEY: SECRET } }),
    scratch(),
    join(scratch(), 'job.shuck'),
  ];
  const on = (options) => runner.on({ sessionId: 'job', ...options });
  return {
    ...{ runner, cwd, file, on },
    replay(text, options) {
      writeFileSync(file, text);
      return runner.replay(file, { cwd, ...options });
    },
    async scriptOf([command, ...args], first, ...later) {
      await runner.run(command, args, { name: 'job', cwd: scratch(), ...first });
      for (const options of later) await on(options);
      return (await on({ view: 'commands' })).stdout.replace(/^cwd .*\n/m, '');
    },
  };
}

const BASH = ['bash', '--norc'];
const cmdAt = (prompt) => [
  'python3',
  '-c',
  `import cmd; c = cmd.Cmd(); c.prompt = "${prompt}"; c.cmdloop("hello")`,
];

needing('python3', 'sqlite3', 'vim', 'less', 'whiptail').each([
  [
    'a shell',
    BASH,
    { input: 'for i in 1 2; do\necho $i\ndone\ncat <<E\n  a\n\nb \nE\nread -p "Name? " n; echo $n' },
    { input: 'Bob\nprintf x\nsh\nfalse\nexit' },
  ],
  [
    'Python',
    ['python3'],
    { input: 'def f(x):\n  y = x\n  return y\nf(21)\n1/0\ninput("Age: ")\n7' },
    { keepOpen: false },
  ],
  [
    'sqlite3',
    ['sqlite3'],
    { input: 'create table t(a);\nbegin;\ninsert into t\nvalues (1);\ncommit;' },
    { keys: ['select a from t;', 'Enter'] },
  ],
  [
    'a wizard',
    ['node', fixture('clack.mjs')],
    { answers: { name: 'shop', git: 'no', colour: 'blue' }, secrets: { password: 'KEY' } },
    { keys: ['Space', 'Enter'] },
  ],
  [
    'vim',
    ['vim', '-u', 'NONE', '-n', 'file'],
    { rows: 8 },
    { keys: ['i', 'hello', 'Escape'] },
    {},
    { keys: ['yyp'] },
    { keys: [':wq', 'Enter'] },
  ],
  [
    'a pager',
    BASH,
    { rows: 8, input: 'seq 100 | less' },
    { keys: ['G'] },
    { keys: ['q'] },
    { input: 'echo done' },
  ],
  ['a dialog', ['sh', '-c', 'whiptail --menu Pick 12 40 3 a Apple b Bean'], { answers: { pick: 'Bean' } }],
  [
    'an interrupted job',
    BASH,
    { input: 'echo up; sleep 60', until: 'match:^up' },
    { keys: ['Ctrl+C'] },
    { input: 'echo after' },
  ],
  ['a filter', ['sort'], { input: 'b\na\n' }, { keepOpen: false }],
  ['an unfamiliar prompt', cmdAt('-> '), { input: 'a\nb' }, { input: 'c' }],
  ['a prompt that looks like a question', cmdAt('calc: '), { input: 'a\nb' }, { input: 'c' }],
])('what was done at %s runs again, and a changed output does not', async (_, ...job) => {
  const { scriptOf, replay } = setUp();
  const script = await scriptOf(...job);
  expect(script).not.toContain(SECRET);
  expect(await replay(script), script).toEqual({ passed: true });
  expect((await replay(script.replace(/(?<=\n {2}[^\n]*)\w(?![\s\S]*\n {2}.*\w)/, '§'))).passed).toBe(false);
});

test('a script of format 1 runs, however it was saved', async () => {
  const script = readFileSync(fixture('script-1.shuck'), 'utf8');
  const { replay, cwd } = setUp();
  const before = process.cwd();
  process.chdir(cwd);
  onTestFinished(() => process.chdir(before));
  for (const saved of [script, `\ufeff${script.replaceAll('\n', ' \t\r\n').replace('status', 'Status')}`])
    expect(await replay(saved)).toEqual({ passed: true });
});

test('a call shows its own steps, and a long one is cut', async () => {
  const { runner, on } = setUp();
  const view = 'commands';
  expect((await runner.run('python3', [], { input: '6 * 7\nx = 1', view })).stdout).toBe(
    '> 6 * 7\n  42\n> x = 1\n',
  );
  expect((await runner.bash('echo hi; exit 3', { view })).stdout).toBe(
    'run bash -c "echo hi; exit 3"\nformat 1\n  hi\nexit 3\n',
  );
  await runner.run('bash', ['--norc'], { name: 'job', input: 'echo earlier' });
  const { outputFile } = await on({ input: 'seq 200000\nfalse', view, maxOutputBytes: 100 });
  const whole = `> seq 200000\n${Array.from({ length: 200_000 }, (_, at) => `  ${at + 1}\n`).join('')}> false\nstatus 1\n`;
  expect(readFileSync(outputFile, 'utf8') === whole).toBe(true);
  await on({ input: 'exit' });
  expect((await on({ view, grep: '^>' })).stdout.match(/> .*/g)).toEqual([
    '> echo earlier',
    '> seq 200000',
    '> false',
    '> exit',
  ]);
});

test.each([
  ['output', '> echo a\n  b\n', 3],
  ['a status', '> false\n', 2],
  ['a missing failure', '> true\nstatus 1\n', 3],
  ['a question that is not expected', '> read -p "Wipe? " a\n  ...\n', 4],
  ['another question', '> read -p "Wipe? " a\nreply Keep? y\n', 3],
  ['another question for an answer', '> read -p "Wipe? " a\nanswer Keep? y\n', 3],
  ['a command that reads with no prompt', '> cat >notes\n', 3],
  ['a command that does not end', '> sleep 60\n', 2],
])('nothing is typed after %s', async (_, steps, line) => {
  const { replay, cwd } = setUp();
  const result = await replay(`run bash --norc\n${steps}> touch reached\n`, {
    timeoutMs: steps.includes('sleep') ? 3000 : undefined,
  });
  expect([result, existsSync(join(cwd, 'reached'))]).toMatchObject([
    { passed: false, difference: { line } },
    false,
  ]);
});

test.each(['if true; then', 'cat'])('%s is left open at the end, which has to be expected', async (input) => {
  const { replay, scriptOf } = setUp();
  const script = await scriptOf(BASH, { input });
  expect(await replay(script)).toEqual({ passed: true });
  expect((await replay(script.replace('unfinished\n', ''))).difference).toMatchObject({
    line: 3,
    actual: 'unfinished\n',
  });
});

needing('sqlite3').each([
  ['a transaction', 'run sqlite3\n  ...\n> begin;\n'],
  ['a question', 'run bash --norc\n> read -p "Wipe? " a\n  ...\n'],
])('%s that is left open fails a script, and an update does not mend that', async (_, script) => {
  const { replay, file } = setUp();
  expect((await replay(script)).difference.actual).toMatch(/unfinished\n$/);
  expect((await replay(script, { update: true })).passed).toBe(false);
  expect(readFileSync(file, 'utf8')).toBe(script);
  expect(await replay(`${script}unfinished\n`)).toEqual({ passed: true });
});

test.each([
  '> cd missing\n',
  '> ssh -F /dev/null -o ProxyCommand=false box\n',
  '> ssh -F /dev/null -o ProxyCommand=false box || true\n  ...\n',
  '> sh\nstatus 255\n',
  '> python3 -q\n> __import__("os").chdir("missing")\n> exit()\n',
])('an update types nothing after %j', async (step) => {
  const { replay, cwd, file } = setUp();
  const script = `run bash --norc\n${step}> touch reached\n`;
  expect((await replay(script, { update: true })).passed).toBe(false);
  expect([readFileSync(file, 'utf8'), existsSync(join(cwd, 'reached'))]).toEqual([script, false]);
});

test('an update keeps comments, wildcards that hold and the line ends', async () => {
  const { replay, file } = setUp();
  const script = (output, status) =>
    `\ufeffrun bash --norc\n# A comment.\n> echo $RANDOM\n  ...\n\n> seq 2\n${output}# Another.\n> false\n${status}`.replaceAll(
      '\n',
      '\r\n',
    );
  expect(await replay(script('  1...\n  old\nstatus 2\n', ''), { update: true })).toEqual({
    passed: true,
    updated: 2,
  });
  expect(readFileSync(file, 'utf8')).toBe(script('  1...\n  2\n', 'status 1\n'));
});

test('an update keeps the wildcard of a line that has changed elsewhere, and of no other line', async () => {
  const { replay, file } = setUp();
  const script = (first, second) =>
    `run bash --norc\n> echo "found 6 rows in $RANDOM ms"; echo a b c\n  ${first}\n  ${second}\n`;
  await replay(script('found 5 rows in ... ms', 'took ... ms'), { update: true });
  expect(readFileSync(file, 'utf8')).toBe(script('found 6 rows in ... ms', 'a b c'));
});

test.each([
  'echo hi',
  ' one blank',
  'reply "open',
  'reply Name?',
  'status many',
  'key Ctrl+Shift+Q',
  'size 1 x',
  'secret Password:',
  'secret Password: MISSING',
  '> login [hidden]',
  'omitted "a person\'s keys"',
  'run sh',
  'format 2',
  'cwd /',
])('the line %j is refused before anything runs', async (line) => {
  const { replay, cwd } = setUp();
  await expect(replay(`run bash --norc\n> touch ran\n${line}\n`)).rejects.toThrow(/^Line 3 /);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test('a script that is no regular file is refused', async () => {
  await expect(setUp().runner.replay('/dev/zero')).rejects.toThrow('no regular file');
});

test('no secret is in a script, however it was typed', async () => {
  const { scriptOf } = setUp();
  const ask = 'read -sp "Password: " word';
  const starred = `node ${fixture('star-prompt.mjs')} 'Code? '`;
  const script = await scriptOf(
    BASH,
    { input: `${ask}\nfirst-one\n${ask}`, env: { API_TOKEN: 'second-one' } },
    { keys: ['third-one', 'Enter'] },
    { input: `export DB_PASSWORD=fourth-one\n${starred}` },
    ...[...'QZXJWK', 'Enter'].map((key) => ({ keys: [key] })),
  );
  expect(script).not.toMatch(/-one|text:[QZXJWK]/);
  expect(script).toContain('secret Password:\n');
});

test('a key in a variable is in no script, and the next run takes it from its environment', async () => {
  const { scriptOf, replay, file } = setUp();
  const env = {
    BILLING: 'zk_9fQ2xT7bLm41Ua',
    DB_PW: 'opensesame',
    REGION: 'eu-west-1',
    APP: 'MyShopBackend2',
  };
  const input = 'echo $BILLING $DB_PW $REGION\nexport API_TOKEN=abcdefg; echo $API_TOKEN';
  const script = await scriptOf(BASH, { input, env });
  expect(script).not.toMatch(/zk_|opensesame|abcdefg/);
  expect(script).toContain('env BILLING\nenv DB_PW\nenv REGION=eu-west-1\nenv APP=MyShopBackend2\n');
  const firstStep = script.replace(/> export.*/s, '');
  await expect(replay(firstStep)).rejects.toThrow('takes BILLING from the environment');
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('BILLING', 'another key').stubEnv('DB_PW', 'and another');
  expect(await replay(firstStep)).toEqual({ passed: true });
  expect((await replay(firstStep.replace('$DB_PW', 'DENIED'))).passed).toBe(false);
  await replay(firstStep.replace(/eu-west-1\n$/, 'old\n'), { update: true });
  expect(readFileSync(file, 'utf8')).toContain('  [hidden] [hidden] eu-west-1\n');
});

test('a secret is in no script where it is inherited, typed again, or a string at a REPL', async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('DEPLOY_TOKEN', 'first-leak');
  const atShell = 'echo $DEPLOY_TOKEN first-leak pass=10\nx=ghp_leak0123456789abcdefgh';
  const atPython = 'python3 -q\npassword = "second-leak"\npassword\ntoken = password.upper';
  const script = await setUp().scriptOf(BASH, { input: `${atShell}\n${atPython}` });
  expect(script).not.toContain('leak');
  expect(script).toMatch(/pass=10\n.*> token = password.upper\n/s);
});

test('dots that a program prints are no wildcard, also after an update', async () => {
  const { scriptOf, replay, file } = setUp();
  const script = await scriptOf(BASH, { input: String.raw`printf '%s\n' ... "test....$END" 'a\...'` });
  expect(await replay(script)).toEqual({ passed: true });
  const failing = script.replace('format 1', 'env END=FAILED');
  expect((await replay(failing)).difference.actual).toBe('  \\...\n  test\\....FAILED\n  a\\\\...\n');
  await replay(failing, { update: true });
  expect((await replay(readFileSync(file, 'utf8').replace('=FAILED', '=notFAILED'))).passed).toBe(false);
});

test('any step is read as it was written, and any output matches itself', () => {
  let seed = 33;
  const below = (most) => {
    seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
    return (seed >>> 8) % most;
  };
  const PARTS = [...' \t"\'\\#>.\r\x1b\x7f\u00a0\u2028\ufeffé🙂a', '...', 'status 1'];
  const text = () => Array.from({ length: below(6) }, () => PARTS[below(PARTS.length)]).join('');
  for (let round = 0; round < 2000; round++) {
    const actions = [
      { verb: 'run', words: [text(), `${text()}\n`] },
      { verb: 'line', words: [text()] },
      { verb: 'reply', words: [text(), text()] },
    ];
    const saved = actions
      .map(spell)
      .join('')
      .replace(/[ \t]*\n/g, round % 2 ? '\r\n' : '  \n');
    expect(parseScript(saved)).toMatchObject(actions);
    const output = Array.from({ length: below(5) }, text);
    expect(matches(output.map(withPlainDots), output), JSON.stringify(output)).toBe(true);
  }
});

test.each([
  [['a...z'], ['abz'], true],
  [['ab...ba'], ['aba'], false],
  [['...', 'b', '...'], ['a', 'b'], true],
  [['a', '...', 'a'], ['a'], false],
  [['a'], ['a', 'b'], false],
  [['b', '...'], ['a', 'b'], false],
  [[], ['a'], false],
  [['x...'], ['x1', 'x2'], false],
])('%j matches %j: %s', (expected, actual, isMatch) => {
  expect(matches(expected, actual)).toBe(isMatch);
});
