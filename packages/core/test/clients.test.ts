import { run } from '@shuck/core';
import { expect } from 'vitest';
import { postgres, redis, sshd } from '../../../test/support/services.js';
import { lines, needing, opened, printed, runnerWith, scratch, stopped } from './helpers.js';

const PSQL = ['-U', 'postgres', 'mydb'];

needing('psql', 'initdb')('psql', async () => {
  const { env, query } = await postgres();
  const psql = (input) => run('psql', PSQL, { env, input });

  expect(await psql('\\dt')).toMatchObject({
    stdout: expect.stringMatching(/^ +List of (relations|tables)\n/),
    exitCode: 0,
  });
  expect(lines((await psql('select generate_series(1, 300);')).stdout)).toHaveLength(303);
  expect(lines((await psql('select pg_sleep(1), 42;')).stdout)[2]).toMatch(/42$/);
  expect(await psql('select 1')).toMatchObject(stopped('continuation', 'mydb-#'));
  expect(await psql('begin;\ninsert into users values (1);')).toMatchObject(
    stopped('continuation', 'mydb=*#'),
  );
  expect(query('select count(*) from users')).toBe('0');
});

needing('psql', 'initdb')('a psql transaction spans three calls', async () => {
  const { env, query } = await postgres();
  const psql = await opened('psql', PSQL, { env });
  expect(await psql.send('begin;')).toMatchObject({
    stdout: 'BEGIN\n',
    ...stopped('continuation', 'mydb=*#'),
  });
  expect((await psql.send('insert into users values (7);')).stdout).toBe('INSERT 0 1\n');
  expect(query('select id from users')).toBe('');
  expect(await psql.send('commit;')).toMatchObject({ stdout: 'COMMIT\n', ...stopped('prompt', 'mydb=#') });
  expect(query('select id from users')).toBe('7');
});

needing('redis-server')('redis-cli', async () => {
  const args = await redis();
  const client = (input) => run('redis-cli', args, { input, env: { REDISCLI_HISTFILE: '/dev/null' } });
  expect(await client(`set a ${'x'.repeat(400)}\nstrlen a`)).toMatchObject(printed('OK\n(integer) 400\n'));
  expect((await client('multi\nset a 1')).waiting?.kind).toBe('continuation');
});

const answers = { 'continue connecting': 'yes', passphrase: 'opensesame' };

async function sshToNewHost() {
  const args = await sshd('opensesame');
  return (remote, options) => run('ssh', [...args, ...remote], options);
}

needing('sshd')('ssh', async () => {
  const ssh = await sshToNewHost();
  expect(await ssh([])).toMatchObject(stopped('question', expect.stringContaining('continue connecting')));
  expect((await ssh([], { input: 'yes' })).waiting?.kind).toBe('password');

  const slow = await ssh(['sleep 2; echo late; exit 4'], { answers });
  expect([lines(slow.stdout).at(-1), slow.exitCode]).toEqual(['late', 4]);
  const sorted = await ssh(['sort'], { answers, input: 'b\na\n' });
  expect(sorted).toMatchObject({ stdout: expect.stringMatching(/\na\nb\n$/), exitCode: 0 });
});

needing('sshd')('ssh with a remote terminal', async ({ skip }) => {
  const mayOwnTerminals =
    process.getuid() === 0 || / tty /.test((await run('sh', ['-c', 'ls -l $(tty)'])).stdout);
  skip(!mayOwnTerminals && !process.env.CI, 'sshd needs root, or /dev/pts mounted with the group tty');
  const ssh = await sshToNewHost();
  const shell = await ssh(['-t', 'HISTFILE= bash --norc'], {
    input: 'yes\nopensesame\nsleep 1; echo one\necho two',
  });
  expect(shell).toMatchObject({ ...printed('one\ntwo\n'), preamble: expect.stringContaining('passphrase') });
  expect(JSON.stringify(shell)).not.toContain('opensesame');

  const asking = await ssh(['-t', 'sleep 1; printf "Wipe? [Y/n] "; read a'], { answers });
  expect(asking).toMatchObject(stopped('question', 'Wipe? [Y/n]'));
});

needing('postgres')("psql's prompts are known when the password is the database's name", async () => {
  const { env } = await postgres();
  const { run } = runnerWith({ secrets: { DB: 'mydb' } });
  const options = { env, name: 'db', secrets: { password: 'DB' } };
  expect((await run('psql', ['-WU', 'postgres', 'mydb'], options)).waiting).toEqual({
    kind: 'prompt',
    prompt: '[hidden]=#',
  });
  expect((await run('', [], { sessionId: 'db', input: 'select' })).waiting.kind).toBe('continuation');
});

needing('sqlite3')("closing does not run a statement that Ctrl+C has left in sqlite3's hands", async () => {
  const [{ run, on }, cwd] = [runnerWith(), scratch()];
  await run('sqlite3', ['db'], { cwd, name: 'db', input: 'create table t as select 1;\ndelete from t' });
  for (const typing of [{ keys: ['Ctrl+C'] }, { input: '\n' }, { keys: ['Ctrl+C'] }, { keepOpen: false }])
    await on({ sessionId: 'db', ...typing });
  expect((await run('sqlite3', ['db', 'select count(*) from t'], { cwd })).stdout).toBe('1\n');
});
