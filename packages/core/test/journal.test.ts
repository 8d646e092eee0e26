// @module-tag any-probe
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createInternalRunner } from '../src/api/runner.js';
import { eventually, lines, needing, numbers, runnerWith, scratch } from './helpers.js';

/** A terminal that has run `script` while no call was on it. */
async function afterPrinting(script) {
  const cwd = scratch();
  const runner = runnerWith();
  const whole = `echo up; until [ -e go ]; do sleep .05; done; ${script}; touch printed; sleep 60`;
  await runner.run('bash', ['-c', whole], { name: 'job', cwd, waitFor: 'up', maxOutputBytes: 1000 });
  writeFileSync(join(cwd, 'go'), '');
  await eventually(() => existsSync(join(cwd, 'printed')));
  return (options) => runner.run('', [], { sessionId: 'job', ...options });
}

test.each([{ waitFor: 'READY' }, { stopOn: ['READY'] }])(
  '%j finds text in the middle of what came between calls',
  async (options) => {
    const on = await afterPrinting('seq 300000; echo READY; seq 300000');
    expect(await on({ ...options, maxOutputBytes: 1000 })).toMatchObject({ timedOut: false });
  },
);

test('a stream that gets the time between calls cut names a file that has all of the call', async () => {
  const on = await afterPrinting('seq 400000; echo END');
  let streamed = '';
  const onOutput = (text) => {
    streamed += text;
  };
  const { outputFile, omittedBytes } = await on({ waitFor: 'END', maxOutputBytes: 0, onOutput });
  const whole = `${numbers(400_000)}END\n`;
  expect(readFileSync(outputFile, 'utf8') === whole).toBe(true);
  expect(streamed).toContain(`[${omittedBytes} bytes omitted; all output is in ${outputFile}]`);
  expect(streamed.replace(/\[.*\]\n/, '').length + omittedBytes).toBe(whole.length);
});

test('a later call with a larger cap gets uncut what an earlier cap would have cut', async () => {
  const on = await afterPrinting('seq 400000; echo END');
  expect((await on({ waitFor: 'END' })).stdout === `${numbers(400_000)}END\n`).toBe(true);
});

test('past 256 MiB an output file keeps its start and its end, and each search says what it lacks', async () => {
  const { on, journal } = await withCommands('cat', []);
  // The text goes straight into the journal, since a terminal would take many seconds to deliver it.
  const block = `${'0'.repeat(999)}\n`.repeat(500);
  for (const text of ['START\n', ...Array(544).fill(block), 'THE END\n']) journal.append(text);
  const options = { grep: 'START|THE END', maxOutputBytes: 30_000 };
  const { stdout, note, outputFile } = await on(options);
  expect(lines(stdout).filter((line) => /^\d+:/.test(line))).toEqual([
    '1:START',
    expect.stringMatching(/:THE END$/),
  ]);
  const dropped = Number(/(\d+) bytes between them were dropped/.exec(note)[1]);
  expect(statSync(outputFile).size + dropped - 272_000_014).toSatisfy((notice) => notice > 0 && notice < 100);
  expect((await on({ ...options, outputFile, sessionId: undefined })).note).toContain(
    `${dropped} bytes that were dropped`,
  );
});

/** An open terminal, and its journal's commands, each with its span of text. */
async function withCommands(command, args) {
  const runner = createInternalRunner({});
  onTestFinished(() => runner.close());
  await runner.run(command, args, { name: 'job', maxOutputBytes: 30_000 });
  const host = await runner.host();
  const { journal } = host.registry.find('job').program.transcript;
  const commands = () =>
    journal.commands.map((record, at, all) => ({
      ...record,
      text: journal.read(record.start, all[at + 1]?.start ?? journal.end).toString(),
    }));
  return { host, journal, commands, on: (options) => runner.run('', [], { sessionId: 'job', ...options }) };
}

test("the journal has a record of each of a shell's commands, whoever typed it", async () => {
  const { on, host, commands } = await withCommands('bash', ['--norc']);
  await on({ input: 'echo one\n# nothing\n\nfor n in 1 2; do\necho $n; done; (exit 3)\nsleep .3' });
  await on({ keys: ['text:echo keyx', 'Backspace', 'text:s', 'Enter'] });
  await on({ keys: ['Up', 'Enter'] });
  await host.write('job', { viewer: 'one', type: 'keys', text: 'false\r' });
  await eventually(() => commands().at(-1).exitCode === 1);
  expect(commands()).toMatchObject([
    {
      line: 'echo one',
      actor: 'agent',
      exitCode: 0,
      text: 'one\n',
      startedAt: expect.closeTo(Date.now(), -6),
    },
    { line: 'for n in 1 2; do\necho $n; done; (exit 3)', exitCode: 3, text: '1\n2\n' },
    { line: 'sleep .3', exitCode: 0, text: '', durationMs: expect.toSatisfy((ms) => ms >= 300) },
    { line: 'echo keys', actor: 'agent', exitCode: 0, text: 'keys\n' },
    { line: 'echo keys', text: 'keys\n' },
    { line: 'false', actor: 'person', prompt: expect.stringMatching(/^bash-/) },
  ]);
});

needing('python3')(
  "a REPL's commands have no status, and no record holds a reply or a password",
  async () => {
    const { on, commands } = await withCommands('python3', ['-q']);
    await on({ input: 'import getpass; p = getpass.getpass()\nhunter22\nlen("hunter22")' });
    expect(commands()).toEqual(
      [
        ['import getpass; p = getpass.getpass()', 'Password: \n'],
        ['len("[hidden]")', '8\n'],
      ].map(([line, text]) => ({
        line,
        text,
        actor: 'agent',
        prompt: '>>>',
        start: expect.any(Number),
        startedAt: expect.any(Number),
        durationMs: expect.any(Number),
      })),
    );
  },
);

test('a call that is cancelled while its output file is written leaves its text for the next', async () => {
  const { on, journal } = await withCommands('bash', ['--norc']);
  const controller = new AbortController();
  const create = journal.files.create.bind(journal.files);
  vi.spyOn(journal.files, 'create').mockImplementation((...args) => {
    if (journal.end > 20_000) controller.abort();
    return create(...args);
  });
  await expect(on({ input: 'seq 5000', maxOutputBytes: 200, signal: controller.signal })).rejects.toThrow();
  expect((await on()).stdout).toBe(numbers(5000));
});

test('a terminal that is closed while a call is ending it still gives that call its text', async () => {
  const script = 'trap "" HUP; trap "echo leaving" TERM; echo up; while :; do sleep .05; done 2>/dev/null';
  const runner = createInternalRunner({});
  onTestFinished(() => runner.close());
  await runner.run('bash', ['-c', script], { name: 'job', waitFor: 'up' });
  const host = await runner.host();
  const { terminal } = host.registry.find('job').program;
  const closing = runner.run('', [], { sessionId: 'job', keepOpen: false, timeoutMs: 1 });
  await eventually(() => terminal.lastLine === 'leaving');
  await host.close('job');
  const { stdout, note } = await closing;
  expect([stdout, note]).toEqual(['leaving\n', undefined]);
});
