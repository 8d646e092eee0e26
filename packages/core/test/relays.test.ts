// @module-tag long
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { describe, expect, test } from 'vitest';
import { sshd } from '../../../test/support/services.js';
import { bash, lines, needing, printed, scratch, stopped, told } from './helpers.js';

const BUSY = 'printf "Restarting web: "; sleep 2; echo ok';

describe.runIf(process.platform === 'linux')('on Linux', () => {
  const relays = [
    ['script', (script) => ['-qec', script, '/dev/null']],
    // Only root has no password to type.
    ...(process.getuid() === 0 ? [['sudo', (script) => ['sh', '-c', script]]] : []),
  ];

  describe.each(relays)('behind %s', (relay, argsFor) => {
    needing(relay)('a busy program is no question, and a question is left unanswered', async () => {
      const cwd = scratch();
      expect(lines((await run(relay, argsFor(BUSY))).stdout).at(-1)).toBe('Restarting web: ok');
      expect(await run(relay, argsFor('printf "Name: "; read a; touch went-on'), { cwd })).toMatchObject(
        stopped('question', 'Name:'),
      );
      expect(readdirSync(cwd)).toEqual([]);
    });

    needing(relay)('a filter gets its data and its end', async () => {
      const cwd = scratch();
      expect((await run(relay, argsFor('tee copy >/dev/null'), { cwd, input: 'a\nb\n' })).exitCode).toBe(0);
      expect(readFileSync(join(cwd, 'copy'), 'utf8')).toBe('a\nb\n');
    });
  });

  test('a reader in a session of its own is seen', async () => {
    const result = await run('setsid', ['-w', 'bash', '-c', 'read -p "Name: " a; echo "<$a>"'], {
      input: 'ada',
    });
    expect(result).toMatchObject(printed('Name: ada\n<ada>\n'));
  });

  (process.arch === 'x64' ? needing('gcc') : test.skip)('so is a 32-bit program', async () => {
    const cwd = scratch();
    // write(1, "Name: ", 6); read(0, stack, 6); exit(0)
    const source = `.globl _start\n_start: mov $4, %eax; mov $1, %ebx; mov $text, %ecx; mov $6, %edx; int $0x80
      mov $3, %eax; mov $0, %ebx; mov %esp, %ecx; int $0x80; mov $1, %eax; int $0x80\ntext: .ascii "Name: "\n`;
    writeFileSync(join(cwd, 'ask.s'), source);
    execFileSync('gcc', ['-m32', '-nostdlib', '-static', '-o', 'ask', 'ask.s'], { cwd });
    expect(await bash('exec ./ask', { cwd })).toMatchObject(stopped('question', 'Name:'));
  });
});

needing('sshd')(
  'behind ssh, a colon alone has to stand for a while, and the note says that it may be at work',
  async () => {
    const args = ['-t', '-o', 'StrictHostKeyChecking=no', ...(await sshd(''))];
    expect(lines((await run('ssh', [...args, BUSY])).stdout).at(-1)).toBe('Restarting web: ok');
    expect(await run('ssh', [...args, 'printf "Name: "; read a'])).toMatchObject({
      ...stopped('question', 'Name:'),
      note: told('mayBeAtWork'),
    });
  },
);
