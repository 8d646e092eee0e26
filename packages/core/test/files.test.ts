// @module-tag any-probe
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
import { describe, expect, onTestFinished, test } from 'vitest';
import { bash, eventsIn, fixture, lines, numbers, runnerWith, scratch, told } from './helpers.js';

test('past the cap, stdout keeps both ends and a private file has it all until the runner closes', async () => {
  const runner = runnerWith();
  const { stdout, omittedBytes, outputFile } = await runner.run('seq', ['50000'], { maxOutputBytes: 1000 });
  const [head, tail] = stdout.split(/\[\d+ bytes omitted.*\]\n/);
  expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(1000);
  expect([lines(head)[0], lines(tail).at(-1)]).toEqual(['1', '50000']);
  expect(head.length + omittedBytes + tail.length).toBe(numbers(50_000).length);
  expect(readFileSync(outputFile, 'utf8')).toBe(numbers(50_000));
  expect(statSync(outputFile).mode & 0o777).toBe(0o600);
  await runner.close();
  expect(existsSync(outputFile)).toBe(false);
});

test('one line of 20 MB comes whole', async () => {
  let length = 0;
  const onOutput = (text) => {
    length += text.length;
  };
  await bash('head -c 20000000 /dev/zero | tr "\\0" x', { maxOutputBytes: 0, onOutput });
  expect(length).toBe(20_000_000);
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
      note: told('moreLines', 12),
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
});

describe('a recording', () => {
  test('that cannot be written is reported, and costs no result', async () => {
    const recordDir = join(scratch(), 'file');
    writeFileSync(recordDir, '');
    expect(await runnerWith({ recordDir }).run('echo', ['hi'])).toMatchObject({
      stdout: 'hi\n',
      note: told('recordingFailed', 'EEXIST'),
    });
  });

  test('stops at its cap, and says so', async () => {
    const recordDir = scratch();
    const { note } = await runnerWith({ recordDir }).bash('head -c 70000000 /dev/zero | tr "\\0" x', {
      maxOutputBytes: 0,
      timeoutMs: 110_000,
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
