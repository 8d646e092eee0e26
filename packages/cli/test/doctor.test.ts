import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shuck } from '../../../test/support/binary.js';
import { lines, scratch } from '../../../test/support/system.js';

async function doctor(env) {
  const { status, stdout } = await shuck(['--doctor', '--json'], { env });
  const { ok, checks } = JSON.parse(stdout);
  return { status, ok, checks, failed: checks.filter((check) => !check.ok) };
}

test("it needs only Node, ignores the user's settings, shows no secret and leaves nothing", async () => {
  const [TMPDIR, SHUCK_HOME] = [scratch(), join(scratch(), 'not/yet')];
  const settings = {
    SHUCK_ALLOW_COMMANDS: 'nothing',
    SHUCK_SECRET_A: 'very-secret',
    SHUCK_TOKEN: 'very-secret-token',
  };
  const { status, stdout, stderr } = await shuck(['--doctor'], {
    env: { PATH: '', TMPDIR, SHUCK_HOME, ...settings },
  });
  const [heading, ...checks] = lines(stdout);
  expect([status, stderr, checks.filter((line) => !line.startsWith('ok ')), checks.length]).toEqual([
    0,
    '',
    [],
    11,
  ]);
  expect(heading).toMatch(/^shuck \d.*Node \d.*(kernel|portable) probe$/);
  expect([readdirSync(TMPDIR), existsSync(join(SHUCK_HOME, '..'))]).toEqual([[], false]);
});

test('a SHUCK_HOME that cannot be written fails that check alone, with the cure', async () => {
  const file = join(scratch(), 'file');
  writeFileSync(file, '');
  expect(await doctor({ SHUCK_HOME: join(file, 'home') })).toMatchObject({
    status: 1,
    ok: false,
    failed: [{ name: 'SHUCK_HOME can be written', cure: expect.stringContaining('SHUCK_HOME') }],
  });
});

test('a policy that cannot be read fails that check alone', async () => {
  const SHUCK_HOME = scratch();
  writeFileSync(join(SHUCK_HOME, 'policy.json'), '{bad');
  expect(await doctor({ SHUCK_HOME, PS1: '(venv) ' })).toMatchObject({
    status: 1,
    failed: [{ problem: expect.stringContaining('line 1, column 2') }],
  });
});

test('a trial that freezes is a failed line, and the others still count', async () => {
  const freeze = join(scratch(), 'freeze.cjs');
  writeFileSync(
    freeze,
    `if (process.argv.includes('6 * 7')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`,
  );
  expect(await doctor({ NODE_OPTIONS: `--require ${freeze}` })).toMatchObject({
    status: 1,
    failed: [{ name: 'a REPL', problem: expect.stringContaining('did not return') }],
  });
});
