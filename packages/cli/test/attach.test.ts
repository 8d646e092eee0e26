// The person's own terminal is a real one, played by the library.
import { start } from '@shuck/core';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, userHome } from '../../../test/support/binary.js';
import { lines } from '../../../test/support/system.js';

async function person(env, flags, waitFor) {
  const script = 'before=$(stty -g); "$@"; [ "$(stty -g)" = "$before" ] && echo restored';
  const terminal = await start('sh', ['-c', script, 'sh', process.execPath, BIN, ...flags], {
    env,
    rows: 20,
    cols: 90,
    waitFor,
  });
  onTestFinished(() => terminal.close());
  return terminal;
}

test('--attach shows the screen, passes on keys and the size, and gives everything back on Ctrl+]', async () => {
  const { shuck, env } = userHome();
  await shuck(['--name', 'sh', '--input', 'echo earlier-$((6*7))', 'bash', '--norc']);
  const terminal = await person(env, ['--attach', 'sh'], 'earlier-42');
  await terminal.keys(['stty size', 'Enter'], { waitFor: '20 90' });
  await terminal.keys(['wait:0.5', 'stty size', 'Enter'], { rows: 15, cols: 60, waitFor: '15 60' });
  expect(await shuck(['--session', 'sh', '--input', 'echo mine'])).toMatchObject({
    stdout: expect.stringMatching(/20 90.*15 60/s),
    stderr: expect.stringContaining("person's turn"),
    status: 123,
  });
  expect(lines((await terminal.keys(['Ctrl+]'], { waitFor: 'never' })).stdout).slice(-2)).toEqual([
    expect.stringContaining('Detached'),
    'restored',
  ]);
  await shuck(['--session', 'sh']);
  expect((await shuck(['--session', 'sh', '--input', 'stty size'])).stdout).toBe('50 200\n');
});

test('a full screen is left, and the end is told, when the program ends', async () => {
  const { shuck, env } = userHome();
  await shuck([
    '--name',
    'app',
    'bash',
    '-c',
    'printf "\\033[?1049h\\033[?25l\\033[5;5Hfull screen"; read -sn1; exit 3',
  ]);
  const terminal = await person(env, ['--attach', 'app'], 'full screen');
  const { stdout } = await terminal.keys(['q'], { waitFor: 'restored' });
  expect(lines(stdout).slice(-2)).toEqual([expect.stringContaining('status 3'), 'restored']);
});

test('--watch types nothing, and takes no control', async () => {
  const { shuck, env } = userHome();
  await shuck(['--name', 'sh', '--input', 'echo up-$((1))', 'bash', '--norc']);
  const terminal = await person(env, ['--watch', 'sh'], 'up-1');
  await terminal.keys(['exit', 'Enter'], { timeoutMs: 3000 });
  expect(await shuck(['--session', 'sh', '--input', 'stty size'])).toMatchObject({
    stdout: '50 200\n',
    status: 0,
  });
  expect((await terminal.keys(['Ctrl+C'], { waitFor: 'restored' })).stdout).toContain('50 200');
});

test('--attach needs a terminal, and one that is open', async () => {
  const { shuck, env } = userHome();
  expect((await shuck(['--attach', 'a'])).stderr).toContain('needs a terminal');
  expect((await person(env, ['--attach', 'a'], 'restored')).started.stdout).toContain('if it was ever open');
});
