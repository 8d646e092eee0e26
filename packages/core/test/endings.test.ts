// @module-tag long
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { describe, expect, test } from 'vitest';
import { postgres } from '../../../test/support/services.js';
import {
  bash,
  eventually,
  homeWith,
  IDLE_MS,
  needing,
  opened,
  runnerWith,
  SHELLS,
  scratch,
  skippingRunner,
  told,
  untilFile,
} from './helpers.js';
import { remotely, sshServer } from './remote.js';

const server = sshServer();
const DAY_MS = 24 * 3600 * 1000;
const WIPE = 'printf "Wipe? [Y/n] "; read a; [ "$a" = n ] || touch wiped';

function script(text) {
  const folder = scratch();
  writeFileSync(join(folder, 'script'), `#!/bin/bash\ncd ${folder}\n${text}\n`, { mode: 0o755 });
  return { path: join(folder, 'script'), folder, has: (name) => existsSync(join(folder, name)) };
}

describe('behind ssh', () => {
  for (const flags of [[], ['-t']])
    remotely(
      `a question keeps its terminal open, beside the limit, with ${flags.join() || 'no terminal'}`,
      async () => {
        const { run, on } = runnerWith({ maxSessions: 1 });
        const { path, has } = script(WIPE);
        await run('cat', [], { keepOpen: true });
        const asked = await run('ssh', [...flags, ...(await server()), path]);
        expect(asked).toMatchObject({ waiting: { kind: 'question' }, note: told('keptOpen') });
        expect((await on({ sessionId: asked.sessionId, input: 'n' })).exitCode).toBe(0);
        expect(has('wiped')).toBe(false);
      },
    );

  remotely('a second question gets no end-of-file', async () => {
    const { run } = runnerWith();
    const { path, has } = script(
      `sleep .3; printf "Sure? [y/n] "; read a; sleep .1; echo working; sleep 1; ${WIPE}`,
    );
    const { waiting, sessionId } = await run('ssh', [...(await server()), path], { input: 'y\n' });
    expect([waiting?.prompt, typeof sessionId, has('wiped')]).toEqual(['Wipe? [Y/n]', 'string', false]);
  });

  remotely(
    'a plain filter gets its end-of-file after a yes, and any other program is said to get none',
    async () => {
      const options = { input: 'yes\n' };
      expect(await run('ssh', [...(await server()), 'cat'], options)).toMatchObject({
        stdout: 'yes\n',
        exitCode: 0,
      });
      const onStep = ({ move }) => move === 'wait' && setImmediate(() => clock.skip(IDLE_MS));
      const { run: runSkipping, clock } = skippingRunner({}, { onStep });
      const { note } = await runSkipping('ssh', [...(await server()), script('read a; cat').path], options);
      expect(note).toEqual(told('endOfFileWithheld'));
    },
  );

  remotely('such a terminal expires after a day, and not before', async () => {
    const { run, clock, comesTo, outlastsIdleTime } = skippingRunner();
    await run('ssh', ['-t', ...(await server()), script(WIPE).path], { name: 'far' });
    await outlastsIdleTime();
    await comesTo('waiting');
    clock.skip(DAY_MS);
    await comesTo();
  });

  remotely('closing interrupts a question, and does not answer it', async () => {
    const { run, on } = runnerWith();
    const { path, has } = script(`trap 'touch interrupted; exit' INT; ${WIPE}`);
    const { sessionId } = await run('ssh', ['-t', ...(await server()), 'HISTFILE= bash --norc'], {
      input: `${path} screen console`,
      keepOpen: true,
    });
    expect((await on({ sessionId, keepOpen: false })).note).toEqual(told('connectionClosed', 'interrupted'));
    expect([has('interrupted'), has('wiped')]).toEqual([true, false]);
  });

  remotely('a command with no terminal is said to live on', async () => {
    const { path, folder, has } = script(`echo began; ${untilFile('go')}; touch finished`);
    const { note } = await run('ssh', [...(await server()), path], { waitFor: 'began' });
    writeFileSync(join(folder, 'go'), '');
    expect(note).toEqual(told('connectionClosed', 'no-terminal'));
    await eventually(() => has('finished'));
  });

  remotely('nor is one said to be interrupted behind a further hop', async () => {
    const { run, on } = runnerWith();
    const hop = `ssh ${(await server()).join(' ')} ${script(WIPE).path}`;
    const { sessionId } = await run('ssh', ['-t', ...(await server()), hop]);
    expect((await on({ sessionId, keepOpen: false })).note).toEqual(told('connectionClosed', 'no-terminal'));
  });

  needing('sshd', 'tmux')('a multiplexer gets no Ctrl+C', async () => {
    const { path, folder, has } = script(
      `trap 'touch interrupted' INT; echo began; ${untilFile('go')}; touch finished`,
    );
    const { run, on } = runnerWith();
    const line = `tmux -f /dev/null -S ${folder}/socket new ${path}`;
    const { sessionId } = await run('ssh', ['-t', ...(await server()), line], {
      keepOpen: true,
      waitFor: 'began',
    });
    expect((await on({ sessionId, keepOpen: false })).note).toEqual(told('connectionClosed', 'left'));
    writeFileSync(join(folder, 'go'), '');
    await eventually(() => has('finished'));
    expect(has('interrupted')).toBe(false);
  });

  remotely('a question that has taken its one key gets no Enter', async () => {
    const { path } = script(
      'read -n1 -p "Go on? [y/n] " a; sleep 1; echo; read -p "Wipe? [Y/n] " b; echo "wiped $b"',
    );
    const terminal = await opened('ssh', ['-t', ...(await server()), 'HISTFILE= bash --norc']);
    expect((await terminal.send(`${path}\ny`)).waiting).toEqual({ kind: 'question', prompt: 'Wipe? [Y/n]' });
  });
});

describe('a script that has shown a prompt gets no end-of-file', () => {
  const MENU = 'while :; do read -p "db> " c; case $c in l) echo list;; *) touch default; break;; esac; done';

  test('when it is the program', async () => {
    const { path, has } = script(MENU);
    expect([(await run(path, [], { input: 'l\nl' })).exitCode, has('default')]).toEqual([null, false]);
  });

  test('when it is typed at a shell', async () => {
    const cwd = scratch();
    const { exitCode } = await run('bash', ['--norc'], { cwd, input: `${MENU}\nl\nl` });
    expect([exitCode, existsSync(join(cwd, 'default'))]).toEqual([null, false]);
  });

  test('when its next question is silent', async () => {
    const { exitCode } = await bash('read -p "Name? " a; read b; read c; echo went on', { input: 'a\nb\n' });
    expect(exitCode).toBe(null);
  });
});

needing('psql', 'initdb')("an open transaction is no success, whatever psql's prompt", async () => {
  const { env } = await postgres();
  for (const prompt of ['%n@%/%R%# ', '[%/] ']) {
    const psql = (input) =>
      run('psql', ['-X', '-v', `PROMPT1=${prompt}`, 'mydb', 'postgres'], { input, env });
    expect((await psql('begin;\nselect 1;')).waiting?.kind).toBe('continuation');
    expect((await psql('begin;\nselect 1;\nend;')).exitCode).toBe(0);
    expect((await psql('select 1;\ndo $$ begin\nperform 1; begin null; end;\nend $$;')).exitCode).toBe(0);
  }
});

needing('psql', 'postgres')(
  'a transaction that a file begins is open, and a commit that fails says so',
  async () => {
    const [{ env }, cwd] = [await postgres(), scratch()];
    writeFileSync(join(cwd, 'begins'), 'begin;\nselect 1;\n');
    writeFileSync(join(cwd, 'whole'), 'begin;\nselect 1;\ncommit;\n');
    const psql = (input) =>
      run('psql', ['-X', '-v', 'PROMPT1=%/> ', 'mydb', 'postgres'], { input, env, cwd });
    expect((await psql('\\i begins')).waiting?.kind).toBe('continuation');
    expect((await psql('\\i whole')).exitCode).toBe(0);
    expect((await psql('begin;\nselect 1 / 0;\ncommit;')).note).toEqual(told('commitFailed'));
    expect((await psql('begin;\nselect 1 / 0;\nrollback;')).note).toBeUndefined();
  },
);

describe('after a failure to enter a layer, the next line does not run here:', () => {
  const DEAD = 'ssh -F /dev/null -o ProxyCommand=false box';
  const FILES = {
    'bin/docker': '#!/bin/sh\nexit 1',
    'bin/vagrant': '#!/bin/sh\nexit 1',
    'bin/connect': `#!/bin/sh\nexec ${DEAD}`,
  };
  async function after(line, shell = 'bash --norc') {
    const home = homeWith({ ...FILES, '.zshrc': '' });
    await bash('chmod +x bin/*', home);
    const [command, ...args] = shell.split(' ');
    const env = { ...home.env, PATH: `${home.cwd}/bin:${process.env.PATH}` };
    const { unsentLines = 0 } = await run(command, args, { ...home, env, input: `${line}\ntouch ran` });
    return [existsSync(join(home.cwd, 'ran')), unsentLines];
  }

  test.each([
    'connect',
    'vagrant ssh',
    'db() { docker exec -it box "$@"; }\ndb sh',
    'D="docker exec -it box sh"\n$D',
    'chroot --userspec nobody /nonexistent sh',
    'unshare --no-such-option',
    `${DEAD} || bash --norc`,
    'su no-such-user || bash --norc',
  ])('%j', async (line) => expect(await after(line)).toEqual([false, 1]));

  for (const shell of SHELLS)
    needing(shell.split(' ')[0])(`an alias in ${shell}`, async () => {
      expect(await after(`alias prod='docker exec -it box sh'\nprod`, shell)).toEqual([false, 1]);
    });

  test.each([
    `${DEAD} uptime`,
    'vagrant up',
    'grep ssh /dev/null',
    'alias dp="docker ps"\ndp',
    '(exit 255)',
    'no-such-program',
    'command -v elvish',
    'hash elvish',
  ])('but %j holds nothing back', async (line) => expect(await after(line)).toEqual([true, 0]));
});

test("a pipeline's statuses outlast the search for an alias", async () => {
  const input = `f() { return 3; }\ntrue | f\necho "\${PIPESTATUS[@]}"`;
  expect((await run('bash', ['--norc'], { input })).stdout).toBe('0 3\n');
});

test("a program's status is its own, whatever failed in a shell that it started", async () => {
  expect((await run('sh', ['-c', 'bash --norc; true'], { input: 'false' })).exitCode).toBe(0);
  const input = 'import os; os.system("bash --norc")\nfalse';
  expect((await run('python3', [], { input })).exitCode).toBe(0);
});

test('a terminal does not expire while a typed job runs', async () => {
  const cwd = scratch();
  const { run, clock, comesTo, outlastsIdleTime } = skippingRunner();
  const job = `sh -c '${untilFile('go')}; touch finished'`;
  await run('bash', ['--norc'], { cwd, keepOpen: true, input: `(nohup ${job} >log 2>&1 &)` });
  await outlastsIdleTime();
  await comesTo('waiting');
  writeFileSync(join(cwd, 'go'), '');
  await eventually(() => existsSync(join(cwd, 'finished')));
  const skipping = setInterval(() => clock.skip(IDLE_MS), 50);
  await comesTo().finally(() => clearInterval(skipping));
});

for (const line of ['fish', 'ksh', 'mksh', 'yash', 'tcsh -f']) {
  const [command, ...args] = line.split(' ');
  needing(command)(`${command} has statuses, and leaves with the last`, async () => {
    const input = 'sh -c "exit 7"';
    const terminal = await opened(command, args, homeWith({}));
    expect([(await terminal.send(input)).lastExitCode, (await terminal.send('true')).lastExitCode]).toEqual([
      7, 0,
    ]);
    const { exitCode, preamble = '' } = await run(command, args, { ...homeWith({}), input });
    expect([exitCode, preamble]).toEqual([7, expect.not.stringContaining('PPID')]);
  });
}
