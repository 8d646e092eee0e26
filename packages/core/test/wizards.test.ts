import { run } from '@shuck/core';
import { describe, expect, test } from 'vitest';
import { fixture, lines, opened, stopped } from './helpers.js';

// Prompt libraries leave out their colours when they believe that they are in CI.
const env = { CI: '', FORCE_COLOR: '1' };

describe.each(['inquirer', 'clack'])('a wizard built with %s', (library) => {
  const args = [fixture(`${library}.mjs`)];
  const wizard = (options) => run('node', args, { env, ...options });
  const chosen = ({ stdout }) => JSON.parse(lines(stdout).at(-1));
  const answers = { name: 'my app', password: 'hunter22', git: 'no', colour: 'orange', extras: 'lint, docs' };

  test('takes answers', async () => {
    const result = await wizard({ answers });
    expect(chosen(result)).toEqual(['my app', 8, false, 'orange', ['lint', 'docs']]);
    expect(JSON.stringify(result)).not.toContain('hunter22');
  });

  test('takes answers as people write them, and empty ones for what is offered', async () => {
    const result = await wizard({
      answers: { NAME: '', ' password': 'abcde', Git: 'Y', colour: 'BLUE', extras: '' },
    });
    expect(chosen(result)).toEqual(['demo', 5, true, 'blue', ['test']]);
  });

  test('takes keys', async () => {
    const no = library === 'clack' ? 'Right' : 'n';
    const keys = [
      'app',
      'Enter',
      'hunter22',
      'Enter',
      no,
      'Enter',
      'Down',
      'Down',
      'Enter',
      'Space',
      'Down',
      'Space',
      'Enter',
    ];
    const result = await wizard({ keys });
    expect(chosen(result)).toEqual(['app', 8, false, 'blue', ['lint']]);
    expect(JSON.stringify(result)).not.toContain('hunter22');
  });

  test('takes input up to its first menu, and stops there', async () => {
    const result = await wizard({ input: 'app\nhunter22\ny\nblue' });
    expect(result).toMatchObject({ ...stopped('screen', 'red'), unsentLines: 1 });
  });

  test('says at each step what it waits for', async () => {
    const terminal = await opened('node', args, { env });
    expect(terminal.started.waiting).toEqual({
      kind: 'question',
      prompt: expect.stringContaining('Project name'),
    });
    expect((await terminal.send('app')).waiting).toEqual({ kind: 'password', prompt: 'Password' });
    expect((await terminal.send('hunter22')).waiting).toEqual({
      kind: 'question',
      prompt: expect.stringContaining('Use git?'),
    });
    expect((await terminal.send('yes')).waiting).toEqual({ kind: 'screen', prompt: 'red' });
    const moved = await terminal.keys(['Down']);
    expect(moved.waiting.prompt).toBe('green');
    expect(moved.stdout).toMatch(/Pick a colour.*red.*green.*blue/s);
    expect((await terminal.keys(['Enter'])).waiting.prompt).toBe('lint');
    expect((await terminal.keys(['Down', 'Down'])).waiting.prompt).toBe('docs');
    expect(chosen(await terminal.keys(['Enter']))).toEqual(['app', 8, true, 'green', ['test']]);
  });

  test('is not given a refused answer again, and a line of input replaces it', async () => {
    const refused = await wizard({ answers: { ...answers, name: 'bad' } });
    expect(refused.waiting).toEqual({ kind: 'question', prompt: expect.stringContaining('Project name') });
    expect(refused.stdout).toContain('Taken');
    expect(chosen(await wizard({ answers: { ...answers, name: 'bad' }, input: 'good' }))[0]).toBe('good');
  });

  test('gets nothing picked for an item that its menu lacks', async () => {
    const result = await wizard({ answers: { ...answers, colour: 'purple' } });
    expect(result.waiting?.kind).toBe('screen');
    expect(result.stdout).not.toContain('Extras');
  });
});

test.each([
  ['reverse video', '7'],
  ['a colour', '36'],
])('an inline menu that shows its item by %s alone', async (_name, style) => {
  const terminal = await opened('bash', [fixture('colour-menu.sh'), style]);
  expect(terminal.started.waiting).toEqual({ kind: 'screen', prompt: 'apple' });
  expect((await terminal.keys(['Down'])).waiting.prompt).toBe('pear');
  expect(lines((await terminal.read({ answers: { fruit: 'plum' } })).stdout).at(-1)).toBe('chose plum');
});

test("a warning that lands on a wizard's first question does not hide it", async () => {
  const script = `import { input } from '@inquirer/prompts';
    const asking = input({ message: 'Name' });
    setTimeout(() => process.emitWarning('old'), 10);
    console.log(await asking);`;
  const result = await run('node', ['--input-type=module', '-e', script], { cwd: fixture(''), input: 'ada' });
  expect([lines(result.stdout).at(-1), result.exitCode]).toEqual(['ada', 0]);
});
