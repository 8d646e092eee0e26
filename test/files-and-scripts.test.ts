import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from './support/binary.js';
import { owner } from './support/owner.js';
import { needing } from './support/programs.js';
import { sshd } from './support/services.js';
import { lines, ROOT, scratch } from './support/system.js';

test('the policy and the history see a copy as put or get, with its own status', async () => {
  const { shuck, json, answer, history, files, cwd } = owner({
    deny: ['get *.key *'],
    ask: ['put *'],
    history: true,
  });
  const on = (...flags) => ['--session', 'sh', ...flags];
  writeFileSync(join(cwd, 'a.key'), 'content');
  await shuck(['--name', 'sh', '--input', '(exit 9)', 'bash', '--norc']);
  expect(await shuck(on('--get', 'a.key', '--to', 'b'))).toMatchObject({
    status: 126,
    stderr: expect.stringMatching(/get \*\.key/),
  });
  expect(await json(on('--put', 'a.key', '--to', 'c'))).toMatchObject({
    waiting: { kind: 'user' },
    note: expect.stringMatching(/same call again/),
  });
  expect(files()).toEqual(['a.key', 'keep']);
  expect(await answer('y')).toMatch(/put \/\S+\/a\.key \/\S+\/c/);
  expect((await shuck(on('--put', 'a.key', '--to', 'c'))).status).toBe(0);
  expect((await shuck(on('--get', 'missing'))).status).toBe(125);
  await shuck(['--close', 'sh']);
  expect(files()).toEqual(['a.key', 'c', 'keep']);
  expect((await history()).slice(2)).toMatchObject([
    { line: expect.stringMatching(/^get \/.*\/a\.key \/.*\/b$/), decision: 'denied' },
    { line: expect.stringMatching(/^put \/.*\/a\.key \/.*\/c$/), decision: 'approved', exit_code: 0 },
    { line: expect.stringMatching(/^get \/.*\/missing \/.*\/missing$/), exit_code: 1 },
  ]);
});

test('a replay is under the policy, and tells a difference from a bad script', async () => {
  const { shuck, cwd, files } = owner();
  const replay = (steps) => {
    writeFileSync(join(cwd, 'job'), `run bash --norc\n${steps}\n`);
    return shuck(['--replay', 'job']);
  };
  expect(await replay('> ls\n  job  keep')).toMatchObject({ status: 0, stdout: '' });
  expect(await replay('> rm -rf keep')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^job:2: .*deny rule/),
  });
  expect(await replay('rm -rf keep')).toMatchObject({ status: 125, stderr: expect.stringMatching(/Line 2/) });
  expect(files()).toEqual(['job', 'keep']);
});

needing('sshd')("the guide's remote job outlives its connection", async () => {
  const [login, folder] = [['-o', 'StrictHostKeyChecking=no', ...(await sshd(''))], scratch()];
  const recipe = lines(readFileSync(join(ROOT, 'docs/guide.md'), 'utf8')).filter((line) =>
    line.includes('job.status'),
  );
  const [start, collect] = recipe
    .map((line) => JSON.parse(line))
    .map((call) => ({ ...call, args: login, input: `cd ${folder}\n${call.input}` }));
  writeFileSync(join(folder, 'job'), '#!/bin/sh\nuntil [ -e go ]; do sleep .05; done; echo built; exit 6', {
    mode: 0o755,
  });
  const { call } = await connect('current stdio');
  expect((await call(start)).structuredContent.session_id).toBeUndefined();
  writeFileSync(join(folder, 'go'), '');
  expect((await call(collect)).structuredContent).toMatchObject({
    stdout: expect.stringMatching(/^built\n/),
    exit_code: 6,
  });
});

test('a rule on a target holds however that is named', async () => {
  const { shuck, cwd } = owner({ deny: ['put * */keep/*.conf', 'get * */keep/*.conf'] });
  writeFileSync(join(cwd, 'a.conf'), 'content');
  await shuck(['--name', 'sh', 'bash', '--norc']);
  const statuses = [];
  for (const flag of ['--put', '--get'])
    for (const to of ['keep/', 'keep/.', 'keep/../keep/b.conf', 'keep'])
      statuses.push((await shuck(['--session', 'sh', flag, 'a.conf', '--to', to])).status);
  await shuck(['--close', 'sh']);
  expect([statuses, readdirSync(join(cwd, 'keep'))]).toEqual([[126, 126, 126, 125, 126, 126, 126, 126], []]);
});
