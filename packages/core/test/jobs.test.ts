// @module-tag any-probe
// @module-tag long
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { describe, expect, test } from 'vitest';
import { TOO_MUCH } from '../src/in-worker.js';
import { bash, eventually, needing, numbers, opened, runnerWith, scratch, told } from './helpers.js';

const after = (file) => `until [ -e ${file} ]; do sleep .05; done`;

/** A runner whose jobs go on when `go` makes a file. */
function jobs(limits) {
  const [runner, cwd] = [runnerWith(limits), scratch()];
  return {
    ...runner,
    job: (name, shell) => runner.on({ name, shell, cwd, until: 'now' }),
    go: (file) => writeFileSync(join(cwd, file), ''),
    stateOf: async (name) => (await runner.list()).find(({ sessionId }) => sessionId === name)?.state,
  };
}

describe('until', () => {
  test.each([['finished'], ['match:('], ['quiet:soon'], ['gone:'], ['now']])(
    '%j is refused, and nothing runs',
    async (until) => {
      const cwd = scratch();
      await expect(run('touch', ['ran'], { cwd, until })).rejects.toMatchObject({ code: 'INVALID_OPTION' });
      expect(existsSync(join(cwd, 'ran'))).toBe(false);
    },
  );

  test('exit goes on past a server at rest, and in a shell means the command', async () => {
    const server = `node -e 'net.createServer().listen(0, "127.0.0.1"); setTimeout(process.exit, 1600, 3)'`;
    const result = await runnerWith().run('bash', ['--norc'], { name: 'sh', input: server, until: ' Exit ' });
    expect(result).toMatchObject({ lastExitCode: 3, timedOut: false });
  });

  test('exit still brings end-of-file to a call that ends its program', async () => {
    expect(await run('cat', [], { input: 'a\n', until: 'exit' })).toMatchObject({
      stdout: 'a\n',
      exitCode: 0,
    });
  });

  test('a match is in new output, is no echo, and ends no line early', async () => {
    const terminal = await opened('bash', ['--norc'], { input: 'echo took 1' });
    const line = '(printf "took 2"; sleep .3; echo 3) & wait # took 4';
    expect((await terminal.send(line, { until: String.raw`match:took \d+$` })).matched).toBe('took 23');
    await terminal.read();
    const late = await terminal.read({ until: 'match:took', timeoutMs: 300 });
    expect([late.matched, late.timedOut, late.waiting?.kind]).toEqual([undefined, true, 'prompt']);
  });

  test('a match is found in a flood that the result does not keep', async () => {
    const result = await bash('seq 300000; sleep 20', {
      until: 'match:^150000$',
      maxOutputBytes: 0,
      onOutput() {},
    });
    expect(result).toMatchObject({ matched: '150000', timedOut: false });
  });

  test('a costly pattern is given up, and other calls go on', async () => {
    const costly = bash(`echo ${'a'.repeat(60)}b; sleep 20`, { until: 'match:(a+)+$' });
    expect((await Promise.race([costly, bash('sleep .3; echo other')])).stdout).toBe('other\n');
    expect((await costly).note).toEqual(told('waitGivenUp', '(a+)+$', TOO_MUCH));
  });

  test('quiet, a question and unused answers', async () => {
    expect(await bash('echo 1; sleep .1; echo 2; sleep 20', { until: 'quiet:1' })).toMatchObject({
      stdout: '1\n2\n',
      timedOut: false,
    });
    expect((await bash('read -p "Go? " a', { until: 'match:never' })).waiting?.kind).toBe('question');
    const started = await runnerWith().bash('sleep 20', { name: 'job', until: 'now', answers: { go: 'y' } });
    expect(started).toMatchObject({ timedOut: false, note: told('answersUnused', ['go']) });
  });

  test('gone and match follow the turns of a text box, which gets a paste and its Enter apart', async () => {
    const box = `
      let [said, text, last] = ['', '', 0];
      const draw = (busy = '') => process.stdout.write('\\x1b[H\\x1b[2J' + said + '\\x1b[8;1H' + busy + '\\x1b[9;1H> ' + text);
      process.stdout.write('\\x1b[?1049h\\x1b[?2004h'); draw();
      process.stdin.setRawMode(true).on('data', (keys) => {
        if (keys != '\\r' || Date.now() - last < 100) { text += String(keys).replace(/\\x1b.20..?~/g, '').replaceAll('\\r', '|'); last = Date.now(); return draw(); }
        const asked = text; text = ''; draw('working');
        setTimeout(() => draw(void (said += 'got ' + asked + '\\r\\n')), 400);
      })`;
    const terminal = await opened('node', ['-e', box]);
    expect((await terminal.keys(['paste:a\nb', 'Enter'], { until: 'gone:working' })).stdout).toContain(
      'got a|b\n',
    );
    expect(
      await terminal.keys(['paste:c', 'Enter'], { until: 'match:got .*', view: 'changes' }),
    ).toMatchObject({ stdout: '2:got c\n', matched: 'got c' });
    expect((await terminal.send('typed')).note).toEqual(told('inputAtScreen'));
  });
});

describe('several terminals', () => {
  test('each end comes once, and a question that was reported does not hide it', async () => {
    const { job, go, on } = jobs();
    for (const [name, script] of [
      ['ask', `${after('1')}; read -p "Go? " a`],
      ['fail', `${after('2')}; echo no; exit 3`],
    ])
      await job(name, script);
    const next = () => on({ sessionId: 'ASK, fail', until: 'exit' });
    const first = next();
    go('1');
    expect(await first).toMatchObject({ sessionId: 'ask', waiting: { kind: 'question' } });
    const second = next();
    go('2');
    expect(await second).toMatchObject({
      sessionId: 'fail',
      stdout: 'no\n',
      exitCode: 3,
      terminals: [{ state: 'waiting' }, { state: 'exited', exitCode: 3 }],
    });
    expect((await next()).sessionId).toBe('ask');
    await on({ sessionId: 'ask', input: 'y' });
    expect(await next()).toMatchObject({
      timedOut: false,
      note: told('nothingToWaitFor'),
    });
  });

  test('two waits share the ends, and neither takes a turn or what another call got', async () => {
    const { job, go, on, run: start } = jobs();
    await start('bash', ['--norc'], { name: 'sh' });
    for (const name of 'ab') await job(name, after(name));
    const waits = [1, 2].map(() => on({ sessionId: 'sh,a,b', until: 'match:ERR1' }));
    expect((await on({ sessionId: 'sh', input: 'echo ERR$((1))' })).stdout).toBe('ERR1\n');
    for (const name of 'ab') go(name);
    expect((await Promise.all(waits)).map(({ sessionId }) => sessionId).sort()).toEqual(['a', 'b']);
  });

  test('typing at them is refused, and so is a name that never was', async () => {
    const { job, on } = jobs();
    await job('a', 'sleep 20');
    await expect(on({ sessionId: 'a,b', input: 'x' })).rejects.toThrow('only waits');
    await expect(on({ sessionId: 'a,b' })).rejects.toMatchObject({ code: 'NO_SESSION' });
    await expect(on({ sessionId: 'a,b', until: 'now' })).rejects.toMatchObject({ code: 'NO_SESSION' });
  });

  test('a note tells once of another terminal that has ended', async () => {
    const { job, go, stateOf, run: start } = jobs();
    await job('build', `${after('go')}; exit 3`);
    go('go');
    await eventually(async () => (await stateOf('build')) === 'exited');
    expect([(await start('true')).note, (await start('true')).note]).toEqual([
      told('meanwhile', [{ type: 'ended', id: 'build', status: 3 }]),
      undefined,
    ]);
  });
});

describe('reading again', () => {
  test('takes nothing from the next call, and changes nothing in it', async () => {
    const { job, go, on } = jobs();
    await job(
      'job',
      String.raw`${after('1')}; printf 'x 1%%\ny 1%%\n'; ${after('2')}; printf '\e[2Ax done\ny done\n'`,
    );
    go('1');
    await eventually(async () => (await on({ sessionId: 'job', view: 'all' })).stdout === 'x 1%\ny 1%\n');
    go('2');
    expect((await on({ sessionId: 'job', until: 'exit' })).stdout).toBe('x done\ny done\n');
  });

  test('searches a long journal to the last row of its screen, and makes no copy', async () => {
    const { on } = jobs();
    await on({ name: 'job', shell: 'seq 400000; read -p "Last 200000? "', maxOutputBytes: 100 });
    const found = await on({ sessionId: 'job', view: 'all', grep: '200000' });
    expect(found.stdout.match(/^\d+:.*/gm)).toEqual(['200000:200000', '400001:Last 200000? ']);
    expect([found.note, found.outputFile]).toEqual(['2 of 400001 lines match.', undefined]);
    expect((await on({ sessionId: 'job', view: 'all', fromLine: -2 })).stdout).toMatch(
      /^400000:400000\n400001:L/,
    );
  });

  test.each([3, 30_000])('works after the end of %i lines, until the name is used again', async (count) => {
    const { on } = jobs();
    await on({ name: 'job', shell: `seq ${count}; exit 2`, maxOutputBytes: 100 });
    const all = (more) => on({ sessionId: 'job', view: 'all', ...more });
    expect(await all()).toMatchObject({ stdout: numbers(count), exitCode: 2 });
    expect((await all({ fromLine: -1 })).stdout).toBe(`${count}:${count}\n`);
    expect((await on({ list: true })).note).toContain('job (exited 2)');
    await on({ name: 'job', shell: 'echo new' });
    expect((await all()).stdout).toBe('new\n');
  });
});

test('a shell line needs bash to be allowed, and a command line names it', async () => {
  expect((await run('', [], { shell: 'seq 3 |\r\nwc -l' })).stdout.trim()).toBe('3');
  await expect(runnerWith({ allowCommands: ['seq'] }).on({ shell: 'seq 3' })).rejects.toMatchObject({
    code: 'NOT_ALLOWED',
  });
  await expect(run('ls -la')).rejects.toThrow(/args.*shell/);
});

test('stopOnFailure goes by the lines of its own call', async () => {
  const terminal = await opened('bash', ['--norc'], { input: 'false' });
  const result = await terminal.send('# first\necho one\n(exit 4)\necho two', { stopOnFailure: true });
  expect(result).toMatchObject({ stdout: 'one\n', lastExitCode: 4, unsentLines: 1 });
});

test('a paste of several lines at a shell is no menu, and a misspelt key gets a note', async () => {
  const terminal = await opened('bash', ['--norc'], { input: 'echo old' });
  expect((await terminal.keys(['paste:echo a\necho b'])).stdout).not.toContain('old');
  expect((await terminal.keys(['Retrun'])).note).toEqual(told('misspeltKey', 'Retrun', 'Return'));
});

test.each(['bash --norc', 'zsh -f', 'dash'])(
  'the own `read` of %s gets data, and no command',
  async (line) => {
    const [shell, ...args] = line.split(' ');
    expect((await run(shell, args, { input: 'read -r a\nblue\necho "is $a"' })).stdout).toBe('is blue\n');
    expect(await run(shell, args, { input: 'read -r a\nyarn --version' })).toMatchObject({
      unsentLines: 1,
      note: told('mayAskUnseen'),
    });
    expect((await run(shell, args, { input: 'read -r a' })).waiting).toEqual({
      kind: 'question',
      prompt: '',
    });
  },
);

test('a line that shuck has ended is not told as failed', async () => {
  const { note } = await run('bash', ['--norc'], { input: 'bash -c "read a"\necho next' });
  expect(note).toEqual(told('mayAskUnseen'));
  expect(note).not.toContain('failed');
});

test('a secret on a screen shows neither in its changes nor among its highlights', async () => {
  const secret = 'made-up-0123456789';
  const draw = String.raw`printf '\e[?1049h\e[2;1H\e[7m%0110d%s\e[3;1H%s\e[m' 0 "$(echo $p | cut -c1-9)" "$(echo $p | cut -c10-)"`;
  const result = await bash(`read -sp "Password: " p; ${draw}; read -rsn1`, {
    input: secret,
    cols: 119,
    view: 'changes',
  });
  const row = `${'0'.repeat(110)}[hidden]`;
  expect([result.stdout, result.highlighted]).toEqual([`Password: \n2:${row}\n`, [row]]);
});

describe.each(['whiptail', 'dialog'])('%s', (program) => {
  const chosen = async (reply, kind, ...items) => {
    const cwd = scratch();
    const args = ['-c', `${program} "$@" 2>chosen`, 'sh', kind, 'Pick one', '15', '50', ...items];
    const { exitCode } = await run('bash', args, { cwd, answers: { pick: reply } });
    return [exitCode, readFileSync(join(cwd, 'chosen'), 'utf8').replaceAll('"', '')];
  };

  needing(program).each([
    ['Install', ['--menu', '4', '1', 'Uninstall', '10', 'Install'], [0, '10']],
    ['1', ['--menu', '4', '10', 'Wipe', '1', 'Keep'], [0, '1']],
    ['install', ['--menu', '4', '1', 'Uninstall', '2', 'Do not install'], [null, '']],
    ['b, c', ['--checklist', '4', 'a', 'One', 'on', 'b', 'Two', 'off', 'c', 'Three', 'off'], [0, 'b c']],
    ['Large', ['--radiolist', '4', 's', 'Small', 'on', 'l', 'Large', 'off'], [0, 'l']],
    ['no', ['--yesno'], [1, '']],
  ])('takes the answer %j at %j', async (reply, args, expected) => {
    expect(await chosen(reply, ...args)).toEqual(expected);
  });
});

test('the prompt of a screen is what the last key has moved', async () => {
  const rows = (at) =>
    ['one', 'two', 'three']
      .map((item, row) => String.raw`\e[${row + 4};1H\e[${row === at ? 42 : 0}m${item}\e[m`)
      .join('');
  const script = String.raw`printf '\e[?1049h\e[2;1H\e[44ma much wider heading\e[m${rows(0)}'; read -rsn1; printf '${rows(1)}'; read -rsn1`;
  expect(await bash(script, { keys: ['j'] })).toMatchObject({
    waiting: { prompt: 'two' },
    highlighted: ['two', 'a much wider heading'],
  });
});
