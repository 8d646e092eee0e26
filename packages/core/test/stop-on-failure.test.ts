// @module-tag any-probe
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { expect, test } from 'vitest';
import { postgres, redis } from '../../../test/support/services.js';
import { errorFormAt } from '../src/programs/errors.js';
import { hasKernelProbe, needing, opened, scratch, told } from './helpers.js';
import { remotely, sshServer } from './remote.js';

const server = sshServer();

/** Each of `fine` is followed by a further line, and none of `failing` is. */
async function expectTold(terminal, { fine, failing, next }) {
  for (const line of [...fine, ...failing]) {
    const { unsentLines, note } = await terminal.send(`${line}\n${next}`, { stopOnFailure: true });
    const hasFailed = failing.includes(line);
    expect([line, unsentLines, note]).toEqual([
      line,
      ...(hasFailed ? [1, told('stoppedOnError')] : [undefined, undefined]),
    ]);
  }
}

needing('sqlite3')('sqlite3', async () => {
  await expectTold(await opened('sqlite3'), {
    fine: [
      'create table t(a primary key);',
      "select 'no Error: data', 'Errors';",
      "select\n'Parse error';",
      '.tables',
    ],
    failing: [
      'selec 1;',
      'insert into t values (1), (1);',
      '.nothing',
      '.read missing.sql',
      '.shell false',
      'select\nnothing;',
    ],
    next: 'select 2;',
  });
});

needing('psql')('psql, also in a transaction', async () => {
  await expectTold(await opened('psql', ['-U', 'postgres', 'mydb'], { env: (await postgres()).env }), {
    fine: [
      "select 'ERROR:  data';",
      'drop table if exists missing;',
      "do $$ begin raise warning 'ERROR: no'; end $$;",
    ],
    failing: [
      'select 1/0;',
      'select 1/0; select 1;',
      'select 1 where false \\gset',
      '\\nothing',
      '\\i missing.sql',
      'begin;\nselect\nnothing;',
    ],
    next: 'select 2;',
  });
});

needing('redis-server')('redis-cli', async () => {
  await expectTold(await opened('redis-cli', await redis()), {
    fine: ['set a "(error) data"', 'get a', 'get missing'],
    failing: ['nothing', 'incr a', 'get "a'],
    next: 'ping',
  });
});

needing('python3', 'ipython3').each([['python3'], ['ipython3', '--no-banner']])(
  '%s',
  async (command, ...args) => {
    await expectTold(await opened(command, args), {
      fine: ['print("ValueError: data")', 'ValueError("Traceback")', 'def f():\n  raise KeyError\n'],
      failing: ['1/0', 'print("x", end=""); 1/0', '1 +* 2', 'f()'],
      next: '2',
    });
  },
);

test('node', async () => {
  await expectTold(await opened('node'), {
    fine: ['"Uncaught Error"', 'console.log(new Error("data"))'],
    failing: [
      'missing',
      'process.stdout.write("x"); missing',
      'throw 1',
      'process.stdout.write("x"); throw "boom"',
      'process.stdout.write("x"); throw {a: 1}',
      'throw {a: 1}',
      '1 +* 2',
      'await Promise.reject(new Error("x"))',
    ],
    next: '2',
  });
});

needing('gdb', 'gcc')("gdb, but not the debugged program's words", async () => {
  const cwd = scratch();
  const input = '#include <stdio.h>\nvoid f(void) {}\nint main(void) { puts("Cannot find it."); f(); }';
  execFileSync('gcc', ['-g', '-xc', '-'], { cwd, input });
  const terminal = await opened('gdb', ['-q', '-nx', '-ex', 'set confirm off', 'a.out'], { cwd });
  await expectTold(terminal, {
    fine: [
      'break f',
      'info symbol 0',
      'run',
      'backtrace full',
      'x/2i $pc',
      'p/x 1',
      'set var $a = 1',
      'up 0',
    ],
    failing: [
      'print missing',
      'x/x 0',
      'down',
      'nothing',
      'print 1 +',
      'p &1',
      'p 1.5 % 2',
      'p/z2 1',
      'x/q 1',
      'set print pretty maybe',
      'set language none',
    ],
    next: 'print 2',
  });
  expect((await terminal.send('shell false\nprint 2', { stopOnFailure: true })).note).toEqual(
    told('stoppedOnUnknown'),
  );
});

test.each([
  ['mysql>', "ERROR 1062 (23000): Duplicate entry '1' for key 'PRIMARY'", true],
  ['MariaDB [shop]>', 'ERROR:', true],
  ['mysql>', '| ERROR 1062 (23000): data |', false],
  ['shop=#', 'FEHLER:  Division durch Null', true],
  ['(Pdb)', "*** NameError: name 'x' is not defined", true],
  ['(gdb)', 'No symbol "x" in current context.', true],
  ['(gdb)', 'The program is not being run.', true],
  ['(gdb)', 'Undefined info command: "x".  Try "help info".', true],
  ['(gdb)', '0x0:\tCannot access memory at address 0x0', true],
  ['(gdb)', 'Use the "file" or "exec-file" command.', true],
  ['127.0.0.1:6379>', 'ERR unknown command', true],
  ['(gdb)', 'No symbol table info available.', false],
  ['(gdb)', 'No breakpoints or watchpoints.', false],
  ['(gdb)', '$1 = "No symbol"', false],
])('at %s, the line %j is an error: %s', (prompt, line, isError) => {
  expect(errorFormAt(prompt).error.test(line)).toBe(isError);
});

test('a failing last line is told too', async () => {
  expect((await run('python3', [], { input: '1\n1/0', stopOnFailure: true })).note).toEqual(
    told('stoppedOnError'),
  );
});

test('an unknown reader gets one line, and a plain filter or a command all of its data', async () => {
  const options = { input: 'a\nb\nc\n', stopOnFailure: true };
  const stopped = { unsentLines: 2, note: told('stoppedOnUnknown') };
  expect(await run('python3', ['-c', 'import cmd; cmd.Cmd().cmdloop()'], options)).toMatchObject(stopped);
  const reader = ['-c', 'import sys\nfor l in sys.stdin: pass'];
  for (const env of [{}, { API_TOKEN: 'a-known-secret' }])
    expect(await run('python3', reader, { ...options, env })).toMatchObject(stopped);
  expect((await run('sort', [], options)).stdout).toBe('a\nb\nc\n');
  const shell = await opened('bash', ['--norc']);
  expect(
    (await shell.send('python3 -q\n1\nexit()\necho back', { stopOnFailure: true })).unsentLines,
  ).toBeUndefined();
});

remotely.each([[['-t']], [[]]])('a broken migration behind ssh %j is not committed', async (flags) => {
  const file = join(scratch(), 'db');
  execFileSync('sqlite3', [file, 'create table t(a primary key)']);
  const input = 'begin;\ninsert into t values (1);\ninsert into t values (1);\ncommit;\n';
  const { unsentLines } = await run('ssh', [...flags, ...(await server()), `sqlite3 ${file}`], {
    input,
    stopOnFailure: true,
  });
  expect([unsentLines, execFileSync('sqlite3', [file, 'select count(*) from t']).toString()]).toEqual([
    flags.length > 0 ? 1 : 3,
    '0\n',
  ]);
});

test.runIf(hasKernelProbe)(
  'a shell whose prompt goes to a file gets whole lines, one at a time',
  async () => {
    const terminal = await opened('dash', [], { cwd: scratch(), input: 'exec 2>log' });
    expect((await terminal.send('echo a')).stdout).toMatch(/^a\n$/m);
    expect(await terminal.send('false\necho b', { stopOnFailure: true })).toMatchObject({
      unsentLines: 1,
      note: told('stoppedOnUnknown'),
    });
  },
);
