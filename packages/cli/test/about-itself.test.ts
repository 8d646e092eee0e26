import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { start } from '@shuck/core';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, execute, shuck } from '../../../test/support/binary.js';
import { needing, pathOf } from '../../../test/support/programs.js';
import { lines, scratch } from '../../../test/support/system.js';
import { HOOKS } from '../../core/src/launch/shell-scripts.js';
import { hookLine, probeLine } from '../../core/src/launch/typed-hooks.js';
import { FLAGS } from '../src/flags.js';

test('--help has every flag with its value, even in a folder that was deleted', async () => {
  const script = 'mkdir gone; cd gone; rmdir ../gone; "$0" "$1" --help';
  const { stdout } = await execute('sh', ['-c', script, process.execPath, BIN], { cwd: scratch() });
  const real = Object.entries(FLAGS).map(([name, { value = '' }]) => `--${name} ${value}`.trim());
  expect(stdout.match(/(?<=^ {2})--\S+(?: \S+)?/gm).sort()).toEqual(real.sort());
});

test('--print-hooks prints exactly what is typed on another machine', async () => {
  const { stdout } = await shuck(['--print-hooks']);
  expect(lines(stdout).filter((line) => /^[^#]/.test(line))).toEqual([
    ...['posix', 'csh', 'pwsh'].map((family) => probeLine('NONCE', family)),
    ...Object.keys(HOOKS).map((dialect) => hookLine('NONCE', dialect, 0, true)),
  ]);
});

/** What is typed before Tab, and the arguments that the command then has. */
const COMPLETIONS = [
  ['--wait-f', '--wait-for'],
  ['--env A=b --input x --inp', '--env A=b --input x --input'],
  ['--no-r', '--no-remote-hooks'],
  ['--view ch', '--view changes'],
  ['--trace some', '--trace some-file'],
  ['--input --wait-f', '--input --wait-f'],
  ['cat --wait-f', 'cat --wait-f'],
];

for (const [shell, args, setUp] of [
  ['bash', ['--norc'], ':'],
  ['zsh', ['-f'], 'autoload compinit; compinit -u -D'],
]) {
  // The script of yargs needs mapfile, which Apple's bash lacks.
  const needed = shell === 'bash' && process.platform === 'darwin' ? test.skip : needing(shell);
  needed(`Tab completes flags, their choices and files in ${shell}`, async () => {
    const cwd = scratch();
    symlinkSync(BIN, join(cwd, 'shuck'));
    writeFileSync(join(cwd, 'some-file'), '');
    const env = { PATH: `${cwd}:${process.env.PATH}`, SHELL: pathOf(shell) };
    const terminal = await start(shell, args, { cwd, env });
    onTestFinished(() => terminal.close());
    const show = 'shuck() { case $1 in --get-*) command shuck "$@";; *) echo "<$*>";; esac; }';
    await terminal.send(`${setUp}\nsource <(shuck --completion)\n${show}`);
    for (const [typed, completed] of COMPLETIONS)
      expect((await terminal.keys([`text:shuck ${typed}`, 'Tab', 'Enter'])).stdout).toContain(
        `<${completed}>`,
      );
  });
}
