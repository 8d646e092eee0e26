import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { createRunner } from '@shuck/core';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../../test/support/system.js';
import { readRecording } from '../src/storage/read-recording.js';
import { eventually, fixture, lines, needing, pidsIn, scratch } from './helpers.js';

function runnerWith(limits) {
  const runner = createRunner(limits);
  onTestFinished(() => runner.close());
  return {
    ...runner,
    bash: (script, options) => runner.run('bash', ['-c', script], options),
    on: (options) => runner.run('', [], options),
  };
}

describe('a named terminal', () => {
  test('returns once its server is up, with the port', async () => {
    const port = await freePort();
    const result = await runnerWith().run(
      'node',
      ['-e', `http.createServer().listen(${port}, "127.0.0.1")`],
      { name: 'web' },
    );
    expect(result).toMatchObject({ timedOut: false, exitCode: null, ports: [port], sessionId: 'web' });
  });

  test('has all of its ports, however many listen', async () => {
    const script = 'for (let n = 0; n < 60; n++) net.createServer().listen(0, "127.0.0.1")';
    expect((await runnerWith().run('node', ['-e', script], { name: 'many' })).ports).toHaveLength(60);
  });

  test.runIf(process.platform === 'linux')(
    'returns once its watcher is idle, but waits for a program that only sleeps',
    async () => {
      const { run, bash } = runnerWith();
      expect(await run('node', ['-e', 'fs.watch(".")'], { name: 'watch', cwd: scratch() })).toMatchObject({
        timedOut: false,
        exitCode: null,
      });
      expect(await bash('sleep 2; echo done', { name: 'job' })).toMatchObject({
        stdout: 'done\n',
        exitCode: 0,
      });
    },
  );

  test('does not expire while it works, and says that it expired once it has', async () => {
    const cwd = scratch();
    const { bash, on, list } = runnerWith({ idleTimeoutMs: 100 });
    await bash('echo up; sleep 1.5; touch finished; read -p "More? " a', { cwd, name: 'job', waitFor: 'up' });
    await eventually(() => existsSync(join(cwd, 'finished')));
    await eventually(async () => (await list()).length === 0);
    await expect(on({ sessionId: 'job' })).rejects.toThrow('it expired');
  });

  test('that has ended unread can be replaced, and its end is reported', async () => {
    const { bash, list } = runnerWith();
    await bash('echo up; sleep .6; echo crashed; exit 4', { name: 'job', waitFor: 'up' });
    await eventually(async () => (await list())[0].state === 'exited');
    expect((await bash('true', { name: 'job' })).note).toMatch(/status 4.*crashed/);
  });

  test.each([
    { name: 'a b' },
    { name: '' },
    { name: 'a', keepOpen: false },
    { name: 'a', sessionId: 'b' },
    { list: true },
    { askUser: 'why' },
    { grep: '(' },
  ])('is not started with %j', async (options) => {
    await expect(runnerWith().run('cat', [], options)).rejects.toMatchObject({ code: 'INVALID_OPTION' });
  });
});

describe('long output', () => {
  test('is searched where it was cut, and paged', async () => {
    const { run, on } = runnerWith({ allowCommands: ['seq'] });
    const { stdout, outputFile, note } = await run('seq', ['6000'], {
      maxOutputBytes: 200,
      grep: '^300[05]$',
    });
    expect([lines(stdout).join(' '), note]).toEqual([
      '2998-2998 2999-2999 3000:3000 3001-3001 3002-3002 3003-3003 3004-3004 3005:3005 3006-3006 3007-3007',
      '2 of 6000 lines match.',
    ]);
    expect(await on({ outputFile, fromLine: 10, maxOutputBytes: 13 })).toMatchObject({
      stdout: '10:10\n11:11\n',
      note: expect.stringContaining('from line 12'),
    });
  });

  test('that was not cut is still kept whole behind a search', async () => {
    const { stdout, outputFile } = await runnerWith().run('seq', ['9'], { grep: '(?i)X' });
    expect([stdout, lines(readFileSync(outputFile, 'utf8'))]).toEqual(['', [...'123456789']]);
  });

  test('is the only thing that can be read', async () => {
    const { run, on } = runnerWith();
    const { outputFile } = await run('seq', ['999'], { maxOutputBytes: 99 });
    const link = join(dirname(outputFile), `${crypto.randomUUID().slice(0, 18)}.txt`);
    symlinkSync('/etc/passwd', link);
    onTestFinished(() => rmSync(link));
    for (const path of ['/etc/passwd', link, `${dirname(outputFile)}/../../etc/passwd`])
      await expect(on({ outputFile: path })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });

  test('with a pattern that never ends holds up no other call', async () => {
    const { run, on } = runnerWith();
    const { outputFile } = await run('echo', ['a'.repeat(200)], { maxOutputBytes: 99 });
    const order = [];
    await Promise.all([
      on({ outputFile, grep: '(a+)+b', timeoutMs: 3000 }).catch(({ message }) => order.push(message)),
      run('sleep', ['.3']).then(() => order.push('other')),
    ]);
    expect(order).toEqual(['other', expect.stringContaining('took too long')]);
  });

  test("of an open terminal survives another process's sweep", async () => {
    const [cwd, TMPDIR] = [scratch(), scratch()];
    vi.stubEnv('TMPDIR', TMPDIR);
    onTestFinished(() => vi.unstubAllEnvs());
    const { bash, on } = runnerWith();
    const { sessionId } = await bash('echo up; sleep .6; seq 400000; echo $$ >pids; read -p "More? "', {
      cwd,
      keepOpen: true,
      waitFor: 'up',
      maxOutputBytes: 99,
    });
    await pidsIn(cwd);
    rmSync(join(TMPDIR, readdirSync(TMPDIR)[0]), { recursive: true });
    const { outputFile } = await on({ sessionId, maxOutputBytes: 99 });
    expect(lines(readFileSync(outputFile, 'utf8'))).toHaveLength(400_001);
  });
});

describe('a named secret', () => {
  const LOGIN = 'read -sp "Password: " p; echo; echo "${#p} $p"';

  test.each(['hunter22', 'hunter22\n', '\ufeffhunter22\r\n'])(
    'saved as %j is typed, and hidden',
    async (text) => {
      const secretsDir = scratch();
      writeFileSync(join(secretsDir, 'db-password'), text);
      const { stdout } = await runnerWith({ secretsDir }).bash(LOGIN, {
        secrets: { PASSWORD: 'DB_PASSWORD' },
      });
      expect(lines(stdout).at(-1)).toBe('8 [hidden]');
    },
  );

  test('goes only to a password prompt of a reader that may have it, and only once', async () => {
    const secrets = { DB: 'hunter22' };
    const { bash } = runnerWith({ secrets });
    expect((await bash('read -p "Name: " n', { secrets: { name: 'DB' } })).note).toMatch(
      /no password prompt/,
    );
    expect((await bash(`${LOGIN}; ${LOGIN}`, { secrets: { password: 'DB' } })).note).toMatch(/came again/);
    expect(
      (
        await runnerWith({ secrets, secretsFor: { db: ['psql'] } }).bash(LOGIN, {
          secrets: { password: 'DB' },
        })
      ).note,
    ).toMatch(/only for psql/);
    await expect(bash(LOGIN, { secrets: { password: 'OTHER' } })).rejects.toThrow(/"OTHER".*DB/);
    expect(() => createRunner({ secrets, secretsFor: { BD: ['psql'] } })).toThrow(/"BD"/);
    expect(JSON.stringify(createRunner({ secrets }).limits)).not.toContain('hunter22');
  });
});

describe('a recording', () => {
  const eventsIn = async (folder, name) => {
    const events = [];
    for await (const [, code, data] of readRecording(folder, name)) events.push([code, data]);
    return events;
  };

  needing('asciinema')('is private, says who typed, holds no password, and plays in asciinema', async () => {
    const recordDir = join(scratch(), 'new');
    const { bash, run } = runnerWith({ recordDir });
    await bash('read -p "User? " u; read -sp "Password: " p; printf ${p:0:5}; sleep .1; echo ${p:5}', {
      input: 'ada\ncorrect-horse',
    });
    const [name] = readdirSync(recordDir);
    const path = join(recordDir, name);
    expect([statSync(path).mode & 0o777, readFileSync(path, 'utf8')]).toEqual([
      0o600,
      expect.not.stringMatching(/corre|horse/),
    ]);
    expect((await eventsIn(recordDir, name)).filter(([code]) => code !== 'o')).toEqual([
      ['r', '200x50'],
      ['m', 'agent'],
      ['i', 'ada\r'],
      ['i', '[hidden]\r'],
      ['m', 'exit 0'],
    ]);
    expect((await run('asciinema', ['play', path])).stdout).toBe('User? ada\nPassword: [hidden]\n');
  });

  test('that cannot be written is reported, and costs no result', async () => {
    const recordDir = join(scratch(), 'file');
    writeFileSync(recordDir, '');
    expect(await runnerWith({ recordDir }).run('echo', ['hi'])).toMatchObject({
      stdout: 'hi\n',
      note: expect.stringContaining('recording could not be written'),
    });
  });

  test('stops at its cap, and says so', async () => {
    const recordDir = scratch();
    const { note } = await runnerWith({ recordDir }).bash('head -c 70000000 /dev/zero | tr "\\0" x', {
      maxOutputBytes: 0,
    });
    const path = join(recordDir, readdirSync(recordDir)[0]);
    expect([note, execFileSync('tail', ['-n', '1', path]).toString()]).toEqual([
      expect.stringContaining('64 MiB'),
      expect.stringContaining('"cut"'),
    ]);
  });

  test('of format 1 opens whole, even with half a line at its end', async () => {
    const folder = join(scratch(), 'old');
    mkdirSync(folder);
    writeFileSync(join(folder, 'a.cast'), `${readFileSync(fixture('format-1.cast'))}[9, "o", "hal`);
    expect(await eventsIn(folder, 'a.cast')).toEqual([
      ['r', '200x50'],
      ['o', 'Name? '],
      ['m', 'agent'],
      ['i', 'ada\r'],
      ['o', 'ada\r\nPassword: '],
      ['r', '80x24'],
      ['m', 'person'],
      ['i', '[hidden]\r'],
      ['o', '\r\n\x1b[32mwelcome\x1b[0m\r\n'],
      ['m', 'exit 0'],
    ]);
    await expect(eventsIn(folder, '../old/a.cast')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });
});

test('a picture is as large as what the screen holds, and differs with its colours', async () => {
  const { run } = runnerWith();
  const picture = async (colour) =>
    readFileSync((await run('printf', [`\\033[${colour}m<&>\\033[10;50Hx`], { view: 'image' })).imageFile);
  const [red, green] = [await picture(31), await picture(32)];
  expect([
    red.toString('latin1', 1, 4),
    red.readUInt32BE(16),
    red.readUInt32BE(20),
    red.equals(green),
  ]).toEqual(['PNG', 50 * 9, 10 * 17, false]);
});

test('a click goes to where its text stands, and one that cannot be made is reported', async () => {
  const { bash } = runnerWith();
  const script = String.raw`printf '\e[?1049h\e[?1000;1006h\e[3;5H[ Save ]'; read -rsd m a; printf '\e[?1049l'; echo "${'$'}{a//$'\e'/}"`;
  expect((await bash(script, { keys: ['click:save'] })).stdout).toBe('[<0;9;3M[<0;9;3\n');
  expect(await bash(script, { keys: ['click:Quit', 'Enter'] })).toMatchObject({
    unsentKeys: 2,
    note: expect.stringContaining('not on the screen'),
  });
});
