// One contract for the three forms of a host. Each terminal is started on one side, and used from the other.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createInternalRunner } from '../packages/core/src/api/runner.js';
import { allMethods } from '../packages/core/src/hosting/daemon/responder.js';
import { dial } from '../packages/core/src/hosting/daemon/socket-client.js';
import { serveSocket } from '../packages/core/src/hosting/daemon/socket-server.js';
import { LocalHost } from '../packages/core/src/hosting/sessions/local-host.js';
import { ReplicaHost } from '../packages/replicas/src/index.js';
import { needing } from './support/programs.js';
import { redisOnPort } from './support/services.js';
import { allEnd, eventually, lines, pidsIn, scratch } from './support/system.js';

function frontOn(host, limits = {}) {
  const front = createInternalRunner(limits, { route: () => host });
  return { ...front, on: (sessionId, options) => front.serve('', [], { sessionId, ...options }) };
}

function localHost() {
  const host = new LocalHost();
  onTestFinished(() => host.shutDown());
  return host;
}

async function replicaHost(url) {
  const route = (local) => new ReplicaHost(local, { url, token: 'token', warn() {}, onCancel() {} });
  const front = createInternalRunner({}, { route });
  await (await front.host()).join();
  onTestFinished(() => front.close());
  return front.host();
}

/** Each gives the host that starts a terminal, and the one that goes on with it. */
const FORMS = {
  'in process': async () => Array(2).fill(localHost()),
  'over the socket': async () => {
    const path = join(scratch(), 'socket');
    const server = await serveSocket(path, allMethods(localHost()), () => '');
    onTestFinished(() => server.close());
    return [(await dial(path)).host, (await dial(path)).host];
  },
  'over Redis': async () => {
    const { url } = await redisOnPort();
    return [await replicaHost(url), await replicaHost(url)];
  },
};

describe.each(Object.keys(FORMS))('a host %s', (form) => {
  const check = form === 'over Redis' ? needing('redis-server') : test;

  async function opened(script, options) {
    const [near, host] = await FORMS[form]();
    const cwd = scratch();
    const args = script ? ['-c', `echo $$ >pids; ${script}`] : ['--norc'];
    const started = await frontOn(near).serve('bash', args, { name: 'Job', cwd, ...options });
    return { started, cwd, ...frontOn(host), host };
  }

  function watching(host, viewer = 'one') {
    const seen = { text: '', updates: [], stop: new AbortController() };
    const onUpdate = (update) => {
      seen.updates.push(update);
      seen.text += update.text ?? '';
    };
    seen.over = host.watch('job', { viewer, signal: seen.stop.signal, onUpdate });
    return seen;
  }

  check('holds a conversation, lists it, and refuses its name to another', async () => {
    const { started, on, list, serve, cwd } = await opened();
    expect(started.sessionId).toBe('Job');
    await on('job', { input: 'x=6' });
    expect(await on(' JOB ', { input: 'echo $((x * 7))' })).toMatchObject({
      stdout: '42\n',
      lastExitCode: 0,
    });
    expect(await list()).toMatchObject([
      {
        sessionId: 'Job',
        command: 'bash',
        cwd,
        state: 'waiting',
        waiting: { kind: 'prompt' },
        exitCode: null,
      },
    ]);
    await expect(serve('cat', [], { name: 'job' })).rejects.toThrow(/in use.*"bash"/);
    await expect(on('other')).rejects.toMatchObject({
      code: 'NO_SESSION',
      message: expect.stringContaining('if it was ever open'),
    });
  });

  check('keeps the end of a program for the next caller, and then says that it ended', async () => {
    const script = 'echo up; until [ -e go ]; do sleep .05; done; echo bye; exit 5';
    const { on, list, cwd } = await opened(script, { waitFor: 'up' });
    writeFileSync(join(cwd, 'go'), '');
    await allEnd(await pidsIn(cwd));
    await eventually(async () => (await list())[0].exitCode === 5);
    expect(await on('job')).toMatchObject({ stdout: 'bye\n', exitCode: 5 });
    await expect(on('job')).rejects.toThrow('ended, with status 5');
  });

  check('streams input, output and progress, at the pace of a slow reader', async () => {
    const { on } = await opened('read -p "Count: " n; echo working; sleep 1.2; seq $n');
    await on('job');
    let text = '';
    const progress = [];
    const onOutput = (piece) => {
      text += piece;
      return new Promise(setImmediate);
    };
    await on('job', {
      input: new PassThrough().end('300000\n'),
      maxOutputBytes: 0,
      onOutput,
      onProgress: (line) => progress.push(line),
    });
    expect([lines(text).length, progress[0]]).toEqual([300_002, 'working']);
  });

  check('lets a call be cancelled, and the terminal be closed with its tree', async () => {
    const { on, host, cwd } = await opened('echo up; sleep 60 & echo $! >>pids; wait', { waitFor: 'up' });
    await expect(on('job', { signal: AbortSignal.timeout(200) })).rejects.toThrow();
    expect(await on('job', { timeoutMs: 300 })).toMatchObject({ timedOut: true, sessionId: 'Job' });
    await host.close('job');
    await allEnd(await pidsIn(cwd, 2));
    await expect(on('job')).rejects.toThrow('it was closed');
  });

  check('is reached only by a caller that could have started it', async () => {
    const { host } = await opened(undefined, { env: { A: '1' } });
    for (const limits of [{ allowCommands: ['echo'], allowEnv: ['A'] }, { allowCommands: ['bash'] }]) {
      const { on, list } = frontOn(host, limits);
      await expect(on('job', { input: 'true' })).rejects.toMatchObject({ code: 'NOT_ALLOWED' });
      expect(await list()).toEqual([]);
    }
    expect(
      (await frontOn(host, { allowCommands: ['bash'], allowEnv: ['A'] }).on('job', { input: 'echo $A' }))
        .stdout,
    ).toBe('1\n');
  });

  check('says which terminals and output files it has, or has had', async () => {
    const { started, host } = await opened('seq 9000; read -p "More? "', { maxOutputBytes: 100 });
    const lookup = [
      { sessionId: 'JOB' },
      { sessionId: 'other' },
      { outputFile: started.outputFile },
      { outputFile: '/etc/passwd' },
    ];
    const found = () => Promise.all(lookup.map((one) => host.find(one)));
    expect(await found()).toEqual(['here', 'unknown', 'here', 'unknown']);
    await host.close('job');
    expect(await found()).toEqual(['gone', 'unknown', 'here', 'unknown']);
  });

  check('gives a viewer the text of the very terminal that was meant, and closes no other', async () => {
    const { host, serve } = await opened(undefined, { input: 'echo first; false' });
    const [{ instance }] = await host.list({});
    await host.close('job', { instance });
    expect(await host.read('job', { instance, from: 0, search: 'FIRST' })).toMatchObject({
      chunk: { text: expect.stringMatching(/^first\n/) },
      commands: [{ line: 'echo first; false', exitCode: 1, start: 0 }],
      hits: { newest: [[0, 5]] },
    });
    await serve('cat', [], { name: 'job' });
    for (const act of [
      () => host.read('job', { instance }),
      () => host.write('job', { instance, viewer: 'one', type: 'keys', text: 'x' }),
      () => host.close('job', { instance }),
    ])
      await expect(act()).rejects.toMatchObject({ code: 'NO_SESSION' });
    expect(await host.list({})).toMatchObject([{ command: 'cat', control: 'agent' }]);
  });

  check('drops half a password for good, whether its prompt goes or another viewer acts', async () => {
    const asking = `read -sp "Password: " p; echo; echo "\${#p}"`;
    const { host, cwd, on } = await opened(
      `bash -c '(until [ -e go ]; do sleep .05; done; kill $$) & ${asking}'; echo; ${asking}`,
    );
    const seen = watching(host);
    const type = (text) => host.write('job', { viewer: 'one', type: 'keys', text });
    await type('first');
    writeFileSync(join(cwd, 'go'), '');
    await eventually(() => seen.text.split('Password:').length === 3);
    await expect(type('-rest\r')).rejects.toThrow('nothing up to this key was typed');
    await type('second');
    await host.write('job', { viewer: 'two', type: 'hand-back' });
    await expect(type('-rest\r')).rejects.toThrow('nothing up to this key was typed');
    await type('third\r');
    expect((await on('job')).stdout).toMatch(/\n5\n$/);
  });

  check(
    "takes no secret for an ordinary question from the agent's own viewer, and no blank one",
    async () => {
      const { host } = await opened('read -p "Run what? [ls] "');
      const seen = watching(host);
      await eventually(() => seen.updates.some(({ question }) => question));
      const { id: question } = seen.updates.findLast((update) => update.question).question;
      for (const more of [
        { text: 'rm -rf x', isAgent: true },
        { text: '  ' },
        { text: 'x', question: question + 1 },
      ])
        await expect(
          host.write('job', { viewer: 'one', type: 'password', question, ...more }),
        ).rejects.toThrow('nothing was typed');
    },
  );

  check('tells a question from one in its place that names another machine', async () => {
    const first = `bash -c '(until [ -e go ]; do sleep .05; done; kill $$) & trap exit TERM; read -sp "Password for 10.0.0.1: "'`;
    const { host, cwd } = await opened(`${first}; printf '\\r'; read -sp "Password for 10.0.0.2: "`);
    const seen = watching(host);
    const asked = () => seen.updates.findLast(({ question }) => question)?.question;
    await eventually(asked);
    const { id: question } = asked();
    writeFileSync(join(cwd, 'go'), '');
    await eventually(() => asked().prompt.includes('0.2'));
    await expect(
      host.write('job', { viewer: 'one', type: 'password', text: 'for one', question }),
    ).rejects.toThrow('nothing was typed');
  });

  check('searches an output file', async () => {
    const { started, serve } = await opened('seq 9000', { maxOutputBytes: 100 });
    expect((await serve('', [], { outputFile: started.outputFile, grep: '^4321$' })).stdout).toContain(
      '4321:4321\n',
    );
  });

  check('lets a person type a password that neither the agent nor a viewer sees', async () => {
    const { on, host } = await opened('read -sp "Password: " p; echo; echo "${#p} $p"');
    const { linkKey, waiting } = await on('job', { askUser: 'Please log in' });
    expect(waiting).toEqual({ kind: 'user', prompt: 'Password:' });
    expect([await host.list({ linkKey }), await host.list({ linkKey: 'wrong' })]).toMatchObject([
      [{ reason: 'Please log in' }],
      [],
    ]);
    const seen = watching(host);
    await eventually(() => seen.text.includes('Password:'));
    const waitingCall = on('job');
    for (const text of ['correct-', 'hx\x7f', 'orse', '\r'])
      await host.write('job', { viewer: 'one', type: 'keys', text });
    expect(await waitingCall).toMatchObject({ stdout: '\n13 [hidden]\n', exitCode: 0 });
    await seen.over;
    expect(JSON.stringify(seen.updates)).not.toMatch(/correct|orse/);
  });

  check(
    'types nothing for the agent while a person has control, and then shows it what happened',
    async () => {
      const { on, host } = await opened();
      const seen = watching(host);
      await eventually(() => seen.updates.length > 0);
      await host.write('job', { viewer: 'one', type: 'resize', size: { rows: 9, cols: 70 } });
      await host.write('job', { viewer: 'one', type: 'keys', text: 'stty size\r' });
      await eventually(() => seen.text.includes('9 70'));
      const refused = await on('job', { input: 'echo mine' });
      expect(refused).toMatchObject({
        waiting: { kind: 'user' },
        unsentLines: 1,
        stdout: expect.stringMatching(/stty size\n9 70/),
      });
      expect((await on('job', { keepOpen: false })).sessionId).toBe('Job');
      seen.stop.abort();
      await on('job');
      expect(lines((await on('job', { input: 'stty size' })).stdout)).toEqual(['50 200']);
    },
  );
});
