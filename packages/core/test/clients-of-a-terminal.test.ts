// @module-tag any-probe
import { expect, onTestFinished, test } from 'vitest';
import { parseRequest } from '../src/api/parse-request.js';
import { systemClock } from '../src/clock.js';
import { runCall } from '../src/engine/call/run-call.js';
import { parseKey } from '../src/engine/keyboard/keys.js';
import { Terminal } from '../src/engine/terminal/terminal.js';
import { Transcript } from '../src/engine/transcript/transcript.js';
import { Pty } from '../src/os/pty.js';
import { Journal } from '../src/storage/journal.js';
import { OutputFiles } from '../src/storage/output-file.js';
import { eventually } from './helpers.js';

function terminalOf(script) {
  const size = { rows: 10, cols: 40 };
  const launch = { file: 'bash', args: ['-c', script], cwd: '/', env: { PATH: process.env.PATH } };
  const terminal = new Terminal(
    (events) => new Pty(launch, size, events),
    { size, command: launch.file, args: [] },
    systemClock,
  );
  const files = new OutputFiles();
  const transcript = new Transcript(terminal, new Journal(files, false));
  onTestFinished(() => terminal.close().then(() => files.removeAll()));
  const call = (options) =>
    runCall({ terminal, transcript, keepOpen: true, isFirst: false }, parseRequest('bash', [], options).call);
  return { terminal, call };
}

async function all(subscription) {
  const updates = [];
  for await (const update of subscription) updates.push(update);
  return updates;
}

const shown = (updates) =>
  updates.map((update) => (['snapshot', 'output'].includes(update.type) ? update.text : '')).join('');

test('two subscribers see the same run, in which a second writer answers a question', async () => {
  const { terminal, call } = terminalOf('read -p "One? " a; read -p "Two? " b; echo "<$a><$b>"');
  const early = all(terminal.subscribe());
  expect((await call({})).waiting.prompt).toBe('One?');
  const late = all(terminal.subscribe());
  terminal.send({ type: 'key', key: parseKey('text:first\n') }, 'person');
  expect(await call({ answers: { two: 'second' } })).toMatchObject({
    stdout: 'first\nTwo? second\n<first><second>\n',
    exitCode: 0,
  });
  for (const updates of [await early, await late]) {
    expect(shown(updates)).toBe('One? first\r\nTwo? second\r\n<first><second>\r\n');
    expect(updates.filter(({ type }) => type === 'input')).toMatchObject([
      { actor: 'person', text: 'first\r' },
      { actor: 'agent', text: 'second\r' },
    ]);
    expect(updates.map(({ number }) => number - updates[0].number)).toEqual(updates.map((_, at) => at));
    expect(updates.at(-1)).toMatchObject({ type: 'exit', exit: { code: 0 } });
  }
});

test('a subscriber that takes nothing holds nothing back, and then gets the screen as it is', async () => {
  const { terminal } = terminalOf('seq 400000');
  const subscription = terminal.subscribe();
  await subscription[Symbol.asyncIterator]().next();
  await eventually(() => terminal.exit);
  const updates = await all(subscription);
  expect(updates.map(({ type }) => type)).toEqual(['snapshot', 'exit']);
  expect(updates[0].text).toMatch(/^399992\r\n.*400000\r\n$/s);
});

test('no subscriber gets a password, even one that is printed in coloured pieces', async () => {
  const script = 'read -sp "Password: " p; printf "\\033[31m${p:0:6}"; sleep .2; printf "\\033[0m${p:6}.\\n"';
  const { terminal, call } = terminalOf(script);
  const updates = all(terminal.subscribe());
  expect((await call({ input: 'correct-horse' })).stdout).toBe('Password: [hidden].\n');
  expect(JSON.stringify(await updates)).not.toMatch(/correc|horse/);
});
