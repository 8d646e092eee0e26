import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { createRunner, run } from '@shuck/core';
import { expect, test } from 'vitest';
import { allEnd, bash, hasKernelProbe, node, pidsIn, printed, scratch, stopped } from './helpers.js';

const TWO = 'read -p "Name: " n; read -p "Port: " p; echo "<$n><$p>"';

test.each(['ada\n80', 'ada\n80\n', 'ada\r\n80\r\n', 'ada\r80\r', '\ufeffada\n80'])(
  'questions take %j a line each',
  async (input) => {
    expect(await bash(TWO, { input })).toMatchObject(printed('Name: ada\nPort: 80\n<ada><80>\n'));
  },
);

test('a newline alone is one Enter', async () => {
  expect(await bash(TWO, { input: '\n' })).toMatchObject({
    stdout: 'Name: \nPort: ',
    ...stopped('question', 'Port:'),
  });
});

test('an answer may be longer than a terminal line', async () => {
  const result = await bash('read -p "Text: " t; echo ${#t}', { input: 'x'.repeat(10_000) });
  expect(result.stdout).toMatch(/\n10000\n$/);
});

test.each([
  ['read -p "Wipe? [Y/n] " a', 'Wipe? [Y/n]'],
  ['read -p "Your name " a', 'Your name'],
  ['read -p "Delete all files? > " a', 'Delete all files? >'],
  ['read -p "Enter a name> " a', 'Enter a name>'],
  ['echo "Delete all?"; read -p "> " a', 'Delete all?'],
  ['echo "Press any key to wipe"; read -sn1 a', 'Press any key to wipe'],
  ['read -ep "Sure? " a', 'Sure?'],
  ['echo "Accept? [yes|no]"; read -p ">>> " a', 'Accept? [yes|no]'],
  ['printf "Delete which?\\n1) all\\n2) none\\n> "; read a', 'Delete which?'],
  ['echo "Folder (default /opt)"; read -e a', 'Folder (default /opt)'],
  ['echo Pick; read -n1 a', 'Pick'],
  ['exec > >(cat) 2>&1; read -p "Sure? " a', 'Sure?'],
  ['(read -p "Stuck in the pipe? " a) 2>&1 | tail -5', ''],
  ['select a in one two; do break; done', '#?'],
  ['trap : HUP TERM; read -p "Sure? " a', 'Sure?'],
  ['trap "" HUP TERM; printf "Sure? "; a=$(head -n 1)', 'Sure?'],
])('%s is left unanswered', async (script, prompt) => {
  const cwd = scratch();
  expect(await bash(`${script}; touch went-on`, { cwd })).toMatchObject(stopped('question', prompt));
  expect(readdirSync(cwd)).toEqual([]);
});

test('a question that takes one key leaves no Enter for the next', async () => {
  const result = await bash('read -n1 -p "One? " a; echo; read -p "Two? " b', { input: 'yes' });
  expect(result).toMatchObject({ stdout: 'One? y\nTwo? ', ...stopped('question', 'Two?') });
});

test('a busy program is not taken for a waiting one', async () => {
  expect(await bash('printf "Continue? "; sleep 3; echo done')).toMatchObject(printed('Continue? done\n'));
});

// Without the kernel's word, a sleep inside the program cannot be told from a read for ever.
test.runIf(hasKernelProbe)('nor is one that sleeps by itself for long', async () => {
  const result = await node('process.stdout.write("Continue? "); setTimeout(console.log, 3000, "done")');
  expect(result).toMatchObject(printed('Continue? done\n'));
});

test('an event loop that works between its questions gets each answer at its question', async () => {
  const script = `(async () => { for (const question of ['Name ', 'Port: ']) {
    const reader = require('readline/promises').createInterface(process.stdin, process.stdout);
    console.log('<' + await reader.question(question) + '>');
    reader.close();
    await new Promise((resolve) => setTimeout(resolve, 700));
  } })()`;
  expect(await node(script, { input: 'ada\n80' })).toMatchObject(
    printed('Name ada\n<ada>\nPort: 80\n<80>\n'),
  );
});

test('an event loop gets no end-of-file before it has asked', async () => {
  const script =
    'process.stdin.resume().on("end", process.exit); setTimeout(() => process.stdout.write("Wipe? "), 700)';
  expect(await node(script)).toMatchObject(stopped('question', 'Wipe?'));
});

test('answers go by the longest match, in any case, and before input', async () => {
  const script = 'read -p "Host name: " h; read -p "Colour: " c; read -p "NAME: " n; echo $h $c $n';
  const result = await bash(script, { answers: { name: 'ada', 'host  Name': 'db' }, input: 'red' });
  expect(result.stdout).toMatch(/\ndb red ada\n$/);
});

test('an answer is not given twice to the same question', async () => {
  const result = await bash('while :; do read -p "Port: " p; done', { answers: { port: 'x' } });
  expect(result).toMatchObject({ stdout: 'Port: x\nPort: ', ...stopped('question', 'Port:') });
});

test('one answer serves questions that differ', async () => {
  const result = await bash('for f in a b; do read -p "Overwrite $f? " r; done', {
    answers: { overwrite: 'n' },
  });
  expect(result).toMatchObject(printed('Overwrite a? n\nOverwrite b? n\n'));
});

test('Ctrl+D can be sent on purpose', async () => {
  expect((await bash('read -p "More? " a || echo eof', { keys: ['Ctrl+D'] })).stdout).toBe('More? eof\n');
});

test('what was never typed is counted', async () => {
  const result = await bash('read -p "One: " a', { input: '1\n2\n3', keys: ['Enter'] });
  expect(result).toMatchObject({ exitCode: 0, unsentLines: 2, unsentKeys: 1 });
});

test.each(['Type yes to confirm', 'Hit RETURN to wipe', 'Are you sure about it', 'Do you want to wipe it'])(
  'a script that began as a filter still asks with %j',
  async (words) => {
    expect(await bash(`read a; echo "${words}"; read b`, { input: 'one\n' })).toMatchObject(
      stopped('question', words),
    );
  },
);

test('a question after a cleared screen is no full-screen program', async () => {
  const clear = 'printf "\\033[H\\033[2J"';
  for (const read of ['read -e', 'read -n1']) {
    const { stdout } = await bash(`${clear}; ${read} -p "Choose 1 to 3 " a; echo "<$a>"`, { input: '2' });
    expect(stdout).toMatch(/^Choose 1 to 3 2\n?<2>\n$/);
  }
});

const READLINE = 'const rl = readline.createInterface(process.stdin, process.stdout);';

test.runIf(hasKernelProbe)('an event loop that only the terminal can wake needs no prompt', async () => {
  const script = `${READLINE} rl.once("line", (line) => { console.log("got", line); rl.close(); })`;
  expect(await node(script, { input: 'ab' })).toMatchObject(printed('ab\ngot ab\n'));
  expect(await node('process.stdin.pipe(process.stdout)')).toMatchObject(printed(''));
});

test.each([
  ['a timer', 'setTimeout(ask, 1200)'],
  ['a child', 'child_process.spawn("sleep", ["1.2"], { stdio: "ignore" }).on("exit", ask)'],
  ['a thread', 'new worker_threads.Worker("setTimeout(() => {}, 1200)", { eval: true }).on("exit", ask)'],
])('an event loop that waits for %s is left to ask', async (_what, waiting) => {
  const script = `${READLINE} const ask = () => rl.question("Name? ", () => rl.close()); ${waiting}`;
  expect(await node(script, { input: 'ab' })).toMatchObject(printed('Name? ab\n'));
});

test.each(['\n', '\r\n', '\r'])('lines that end in %j and were not typed are counted', async (end) => {
  expect((await bash('read -p "Name: "', { input: ['a', 'b', '', 'c'].join(end) })).unsentLines).toBe(3);
});

// dash breaks off a read to run a trap, and then goes on.
const WIPE = `trap 'echo cleaning up' HUP TERM; printf 'Wipe? [Y/n] '; echo $$ >pids; read a; touch wiped`;

test('a question that waitFor has found is left unanswered', async () => {
  const cwd = scratch();
  // The file comes before the question, since the program is ended as soon as that shows.
  const result = await run('sh', ['-c', `echo $$ >pids; ${WIPE}`], { cwd, waitFor: 'Wipe?' });
  expect(result).toMatchObject({ stdout: expect.stringContaining('Wipe?'), exitCode: null, timedOut: false });
  await allEnd(await pidsIn(cwd));
  expect(readdirSync(cwd)).toEqual(['pids']);
});

test('a question that came between calls is left unanswered at shutdown', async () => {
  const cwd = scratch();
  const runner = createRunner();
  await runner.start('sh', ['-c', `echo up; until [ -e go ]; do sleep .05; done; ${WIPE}`], {
    cwd,
    waitFor: 'up',
  });
  writeFileSync(join(cwd, 'go'), '');
  await pidsIn(cwd);
  await runner.close();
  expect(readdirSync(cwd)).toEqual(['go', 'pids']);
});

test('a question is left unanswered by a call that is cancelled at it', async () => {
  const cwd = scratch();
  const controller = new AbortController();
  // An input stream that stays silent keeps the call at the question for a while.
  const options = { cwd, input: new PassThrough(), signal: controller.signal };
  await Promise.allSettled([run('sh', ['-c', WIPE], options), pidsIn(cwd).then(() => controller.abort())]);
  expect(readdirSync(cwd)).toEqual(['pids']);
});

test('a question that was answered by a cancelled call no longer keeps the TERM trap from running', async () => {
  const cwd = scratch();
  const runner = createRunner();
  const script = 'trap "touch cleaned; exit" TERM; read -p "Go? " a; echo $$ >pids; sleep 60 & wait';
  const terminal = await runner.start('bash', ['-c', script], { cwd });
  const controller = new AbortController();
  await Promise.allSettled([
    terminal.send('y', { signal: controller.signal }),
    pidsIn(cwd).then(() => controller.abort()),
  ]);
  await runner.close();
  expect(readdirSync(cwd)).toContain('cleaned');
});

test('args among the options is refused', async () => {
  await expect(run('echo', [], { args: ['hi'] })).rejects.toThrow('run(command, args, options)');
});

test.each(['y', ''])('a list below a question that got %j is not that question again', async (reply) => {
  const script = 'read -p "Go? [y/N] " g; select c in red blue; do break; done; echo "chose $c"';
  const { stdout, waiting } = await bash(script, { answers: { go: reply } });
  expect([stdout, waiting?.prompt]).toEqual([`Go? [y/N] ${reply}\n1) red\n2) blue\n#? `, '#?']);
  expect((await bash(script, { answers: { go: reply, '#?': 'blue' } })).stdout).toContain('chose blue');
});
