import { expect, test } from 'vitest';
import { connect, shuck, userHome } from '../../../test/support/binary.js';

test.each(['text:echo b', 'paste:echo a\necho b'])('%j at a prompt is told as not entered', async (key) => {
  const { stderr } = await userHome().shuck(['--name', 'sh', '--keys', key, 'bash', '--norc']);
  expect(stderr).toMatch(
    /^\nshuck: The program has a line that is typed and not entered: .*--keys 'Enter'.*\n$/,
  );
});

test("an ended terminal's text is read only by a caller that could have started it", async () => {
  const user = userHome();
  await user.shuck(['--name', 'job', '--shell', 'echo private']);
  const limited = await user.shuck(['--allow-commands', 'echo', '--session', 'job', '--view', 'all']);
  expect(limited).toMatchObject({ status: 126, stdout: '' });
  expect(await user.shuck(['--session', 'job', '--view', 'ALL'])).toMatchObject({
    status: 0,
    stdout: 'private\n',
  });
});

test('the command caps its output, and says when a comma has parted keys', async () => {
  const capped = await shuck(['--max-output', '500', 'seq', '9000']);
  expect([capped.stdout.length < 700, capped.stdout.endsWith('9000\n'), capped.stderr]).toEqual([
    true,
    true,
    expect.stringContaining('All of it is in'),
  ]);
  expect((await shuck(['--keys', 'hello, world', 'bash', '-c', 'read -p "Say: " a'])).stderr).toContain(
    'Commas part the keys',
  );
});

test('advice comes once, and a result with no output says how it ended', async () => {
  const { call } = await connect('current stdio', { env: userHome().env });
  const asides = [];
  for (const fields of [
    { shell: 'read -p "One? " a; read -p "Two? " b', name: 'job' },
    { session_id: 'job', input: 'a' },
    { command: 'true' },
  ])
    asides.push((await call(fields)).content[1].text);
  expect(asides).toEqual([
    expect.stringContaining('Send {"session_id":"job"'),
    'The program asks: "Two?".',
    'No output. The program exited with code 0.',
  ]);
});
