import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRunner } from '@shuck/core';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../../test/support/system.js';
import {
  eventsIn,
  eventually,
  IDLE_MS,
  lines,
  needing,
  pidsIn,
  runnerWith,
  scratch,
  skippingRunner,
  told,
  untilFile,
} from './helpers.js';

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
    const { bash, on, clock, comesTo, outlastsIdleTime } = skippingRunner();
    await bash(`echo up; ${untilFile('go')}; read -p "More? " a`, { cwd, name: 'job', waitFor: 'up' });
    await outlastsIdleTime();
    writeFileSync(join(cwd, 'go'), '');
    await comesTo('waiting');
    clock.skip(IDLE_MS);
    await comesTo();
    await expect(on({ sessionId: 'job' })).rejects.toThrow('it expired');
  });

  test('does not expire at a prompt while it serves a port', async () => {
    const { run, on, clock, comesTo, outlastsIdleTime } = skippingRunner();
    await run('node', [], { name: 'job', input: 'void (s = net.createServer().listen(0, "127.0.0.1"))' });
    await run('bash', ['--norc'], { name: 'idle' });
    await outlastsIdleTime();
    await comesTo('waiting');
    await on({ sessionId: 'job', input: 'void s.close()' });
    clock.skip(IDLE_MS);
    await comesTo();
  });

  test('that has ended unread, and then expired, still gives its status', async () => {
    const cwd = scratch();
    const { bash, on, clock, comesTo } = skippingRunner();
    await bash(`echo up; ${untilFile('go')}; exit 3`, { cwd, name: 'job', waitFor: 'up' });
    writeFileSync(join(cwd, 'go'), '');
    await comesTo('exited');
    clock.skip(IDLE_MS);
    await comesTo();
    await expect(on({ sessionId: 'job' })).rejects.toThrow('ended, with status 3, and it expired');
  });

  test('that has ended unread can be replaced, and its end is reported', async () => {
    const cwd = scratch();
    const { bash, list } = runnerWith();
    await bash('echo up; until [ -e go ]; do sleep .05; done; echo crashed; exit 4', {
      cwd,
      name: 'job',
      waitFor: 'up',
    });
    writeFileSync(join(cwd, 'go'), '');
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
  test("of an open terminal survives another process's sweep", async () => {
    const [cwd, TMPDIR] = [scratch(), scratch()];
    vi.stubEnv('TMPDIR', TMPDIR);
    onTestFinished(() => vi.unstubAllEnvs());
    const { bash, on } = runnerWith();
    const script =
      'echo up; until [ -e go ]; do sleep .05; done; seq 400000; echo $$ >pids; read -p "More? "';
    const { sessionId } = await bash(script, {
      cwd,
      keepOpen: true,
      waitFor: 'up',
      maxOutputBytes: 99,
    });
    writeFileSync(join(cwd, 'go'), '');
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
    expect((await bash('read -p "Name: " n', { secrets: { name: 'DB' } })).note).toEqual(
      told('secretAtQuestion', 'DB'),
    );
    expect((await bash(`${LOGIN}; ${LOGIN}`, { secrets: { password: 'DB' } })).note).toEqual(
      told('secretRefused'),
    );
    expect(
      (
        await runnerWith({ secrets, secretsFor: { db: ['psql'] } }).bash(LOGIN, {
          secrets: { password: 'DB' },
        })
      ).note,
    ).toEqual(told('secretForOthers', 'DB', ['psql'], 'bash'));
    await expect(bash(LOGIN, { secrets: { password: 'OTHER' } })).rejects.toThrow(/"OTHER".*DB/);
    expect(() => createRunner({ secrets, secretsFor: { BD: ['psql'] } })).toThrow(/"BD"/);
    expect(JSON.stringify(createRunner({ secrets }).limits)).not.toContain('hunter22');
  });
});

describe('a recording', () => {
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
    // A long pause after the prompt would look like a question of the player's own.
    const played = await run('asciinema', ['play', '--idle-time-limit', '0.01', path]);
    expect(played.stdout).toBe('User? ada\nPassword: [hidden]\n');
  });
});

test('a click goes to where its text stands, and one that cannot be made is reported', async () => {
  const { bash } = runnerWith();
  const script = String.raw`printf '\e[?1049h\e[?1000;1006h\e[3;5H[ Save ]'; read -rsd m a; printf '\e[?1049l'; echo "${'$'}{a//$'\e'/}"`;
  expect((await bash(script, { keys: ['click:save'] })).stdout).toBe('[<0;9;3M[<0;9;3\n');
  expect(await bash(script, { keys: ['click:Quit', 'Enter'] })).toMatchObject({
    unsentKeys: 2,
    note: told('notClicked', 'Quit', 'notShown'),
  });
  expect(
    (await bash(script.replace('[ Save ]', '[ Save ] [ Save as ]'), { keys: ['click:Save'] })).note,
  ).toEqual(told('notClicked', 'Save', 'shownTwice'));
});
