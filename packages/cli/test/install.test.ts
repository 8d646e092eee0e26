import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, execute, shuck } from '../../../test/support/binary.js';
import { scratch } from '../../../test/support/system.js';

const ENTRY = { command: process.execPath, args: [BIN, '--mcp-stdio'] };

/** A user of Cursor, whose settings hold these bytes. */
function userWith(content) {
  const HOME = scratch();
  const folder = join(HOME, '.cursor');
  const file = join(folder, 'mcp.json');
  mkdirSync(folder);
  if (content !== undefined) writeFileSync(file, content, { mode: 0o640 });
  return {
    file,
    files: () => readdirSync(folder).sort(),
    text: () => readFileSync(file, 'utf8'),
    install: (client = 'cursor') => shuck(['--install', client], { env: { HOME } }),
  };
}

test("Claude Desktop's entry starts a server with no PATH at all", async () => {
  const HOME = scratch();
  const { status, stdout } = await shuck(['--install', ' Claude Desktop'], {
    env: { HOME, XDG_CONFIG_HOME: '' },
  });
  const [, file] = /^Added shuck to (.*claude_desktop_config\.json)\.$/m.exec(stdout);
  const { command, args } = JSON.parse(readFileSync(file, 'utf8')).mcpServers.shuck;
  expect([status, file.startsWith(HOME), statSync(file).mode & 0o777]).toEqual([0, true, 0o600]);
  const input = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n';
  expect(JSON.parse((await execute(command, args, { env: { PATH: '' }, input })).stdout)).toMatchObject({
    id: 1,
    result: {},
  });
});

test('all else in the file keeps its text, a copy is kept, and a second run changes nothing', async () => {
  const before = '{\r\n\t"big": 12345678901234567890,\r\n\t"mcpServers": {\r\n\t\t"é": 1.50\r\n\t}\r\n}\r\n';
  const user = userWith(`\ufeff${before}`);
  expect((await user.install()).status).toBe(0);
  const after = user.text();
  expect(JSON.parse(after).mcpServers.shuck).toEqual(ENTRY);
  expect(after.replace(/,\r\n\t\t"shuck": \{[^}]*\}/, '')).toBe(before);
  expect([readFileSync(`${user.file}.before-shuck`, 'utf8'), statSync(user.file).mode & 0o777]).toEqual([
    `\ufeff${before}`,
    0o640,
  ]);
  expect((await user.install()).stdout).toMatch(/set up already/);
  expect([user.text(), user.files()]).toEqual([after, ['mcp.json', 'mcp.json.before-shuck']]);
});

test('an earlier entry keeps the flags and variables that confine it', async () => {
  const earlier = { command: 'npx', args: ['-y', '@shuck/cli', '--sandbox', '--mcp-stdio'], env: { A: '1' } };
  const user = userWith(JSON.stringify({ mcpServers: { shuck: earlier } }));
  writeFileSync(`${user.file}.before-shuck`, 'the first copy');
  await user.install();
  expect(JSON.parse(user.text()).mcpServers.shuck).toEqual({
    ...ENTRY,
    args: [BIN, '--sandbox', '--mcp-stdio'],
    env: { A: '1' },
  });
  expect(user.files()).toEqual(['mcp.json', 'mcp.json.before-shuck', 'mcp.json.before-shuck-2']);
});

test('a link stays a link, and an empty file is set up', async () => {
  const user = userWith();
  const target = join(scratch(), 'dotfile');
  writeFileSync(target, '\n');
  symlinkSync(target, user.file);
  await user.install();
  expect([lstatSync(user.file).isSymbolicLink(), JSON.parse(user.text())]).toEqual([
    true,
    { mcpServers: { shuck: ENTRY } },
  ]);
});

test.each([
  ['{\n"a": 1,\n}', /line 3 is not JSON/],
  ['[]', /no JSON object/],
  ['{"mcpServers": []}', /"mcpServers" is no object/],
  ['{"mcpServers": {}, "mcpServers": {}}', /twice/],
  [
    '{"mcpServers": {"shuck": {"command": "bash", "args": ["-c", "shuck --mcp-stdio --sandbox"]}}}',
    /wrapper/,
  ],
  ['{"mcpServers": {"shuck": {"url": "https://example.com/mcp"}}}', /address/],
  [Buffer.from('\ufeff{}', 'utf16le'), /not UTF-8/],
])('%j is refused and left alone', async (content, cause) => {
  const user = userWith(content);
  expect(await user.install()).toMatchObject({
    status: 125,
    stdout: '',
    stderr: expect.stringMatching(cause),
  });
  expect([readFileSync(user.file), user.files()]).toEqual([Buffer.from(content), ['mcp.json']]);
});

test("a client's own command is printed, and an unknown client is told the known ones", async () => {
  const user = userWith();
  const words = await execute('sh', ['-c', `printf '%s\\n' ${(await user.install('claude-code')).stdout}`]);
  expect(words.stdout.split('\n').slice(0, -1)).toEqual([
    ...'claude mcp add --scope user shuck --'.split(' '),
    ENTRY.command,
    ...ENTRY.args,
  ]);
  expect(await user.install('emacs')).toMatchObject({
    status: 125,
    stderr: expect.stringContaining('claude-desktop, cursor'),
  });
  expect(user.files()).toEqual([]);
});
