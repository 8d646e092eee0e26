import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holdsInput } from '../../src/engine/call/layer-ends.js';
import { HOOKS } from '../../src/launch/shell-scripts.js';
import { hookLine, probeLine, takesPosixLines } from '../../src/launch/typed-hooks.js';
import { entryOfLaunch, entryOfLine } from '../../src/programs/entry.js';
import { asksToLeave } from '../../src/programs/shell-prompts.js';
import { Screen } from '../../src/screen/screen.js';

test.each([
  ['ssh box', { name: 'ssh', isRemote: true }],
  ['cd x && /usr/bin/ssh -p 22 -i "my key" me@box -o A=b', { name: 'ssh' }],
  [
    'TERM=vt100 timeout 9 sshpass -p x ssh -tt box "cd /srv; exec bash -l"',
    { name: 'ssh', namesShell: true },
  ],
  ['until ssh box; do sleep 1; done', { name: 'ssh', isFollowed: true }],
  ['ssh box | tee log', { name: 'ssh' }],
  ['sftp -i key -o A=b -P 22 box', { name: 'sftp' }],
  ['ssh $OPTIONS box', { isUnsure: true }],
  ["ssh -t box 'cd /srv && exec $SHELL -l'", { name: 'ssh', mayNotPrompt: false }],
  ["ssh -t box 'make; exec bash'", { namesShell: false }],
  ['python3; ssh box', { name: 'python3', next: { name: 'ssh' } }],
  ['ssh -T box', { mayNotPrompt: true }],
  ['ssh -t box tmux attach', { name: 'ssh', isMultiplexer: true }],
  ['sudo -u postgres psql mydb', { name: 'psql' }],
  ['sudo -i', { name: 'sudo' }],
  ['su - deploy', { name: 'su' }],
  ['exec zsh -l', { name: 'zsh', replaces: true, namesShell: true }],
  ['busybox sh', { name: 'sh', namesShell: true }],
  ['ksh', { name: 'ksh', namesShell: true }],
  ['posh', { name: 'posh', namesShell: undefined }],
  ['chroot --userspec nobody /mnt sh', { name: 'sh' }],
  ['docker exec -it -u root -e A=1 web /bin/sh', { name: 'docker', isRemote: true, namesShell: true }],
  ['podman --root /r --runtime runc exec box sh', { name: 'podman', mayNotPrompt: false }],
  ['docker run --rm -it --name x -v a:b alpine', { name: 'docker' }],
  ['docker compose -f c.yml exec db psql -U me', { name: 'docker compose' }],
  ['kubectl -n prod exec -it web-0 -c app -- bash', { name: 'kubectl', namesShell: true }],
  ['mysql -h db -u me -p shop', { name: 'mysql' }],
  ['eval ssh box', { name: 'ssh' }],
  ['runuser -u me -- psql', { name: 'psql' }],
  ['sqlite3 -cmd ".bail on" -column a.db', { name: 'sqlite3' }],
  ['sqlite3 a.db', { name: 'sqlite3' }],
  ['redis-cli -h cache -n 2', { name: 'redis-cli' }],
  ['bash -c "python3.12 -q"', { name: 'python3.12' }],
  ['tmux new -s work', { isMultiplexer: true }],
])('%s enters a layer', async (line, entry) => {
  expect(await entryOfLine(line)).toMatchObject(entry);
});

test.each([
  'ssh box false',
  'cd x && ssh box uptime',
  'ssh -N -L 1:a:2 box',
  'ssh -V',
  'sftp box:/etc/hostname',
  'ssh box <script',
  'echo ls | ssh box',
  'ssh box &',
  'echo "ssh box"',
  'cat <<END\nssh box\nEND',
  'go() { ssh box; }',
  'command -v ssh',
  'ssh-add -l; ls ~/.ssh',
  'psql -c "select 1"',
  'psql -Atf a.sql',
  'sqlite3 a.db .tables',
  'redis-cli ping',
  'python3 app.py',
  'node --version',
  'bash build.sh',
  'sh -c "exit 3"',
  'sudo make install',
  'docker exec web ls',
  'docker run -d nginx',
  'docker run hello',
  'docker ps',
  'tmux new -d; tmux ls',
  'screen -ls',
])('%j enters none', async (line) => {
  expect(await entryOfLine(line)).toBeUndefined();
});

test('a launch is read as a line is', () => {
  expect(entryOfLaunch(['ssh', '-t', 'box', 'bash -l'])).toMatchObject({ namesShell: true });
  expect(entryOfLaunch(['ssh', '-t', 'box', 'bash', 'menu.sh'])).toBeUndefined();
});

test('no line makes the reading of entries throw', async () => {
  const words = fc.constantFrom(
    ...'ssh sudo bash -c exec docker -t -- - \' " ( ) $( ` && | ; << do if \\ \n x'.split(' '),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(words, { maxLength: 20 }), async (line) => {
      expect(['object', 'undefined']).toContain(typeof (await entryOfLine(line.join(' '))));
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(await entryOfLine(`${'env '.repeat(3700)}ls; ${'('.repeat(1000)}`)).toBeUndefined();
});

test.each([
  [
    true,
    [
      'exit',
      'exit 3',
      'logout',
      '\\q',
      '.quit',
      'quit()',
      'QUIT;',
      'make; exit',
      'sys.exit(2)',
      '(exit)',
      'q',
    ],
  ],
  [
    false,
    [
      'echo exit',
      'cd x || exit 1',
      "awk '{print; exit}'",
      "sed '5{p;q}'",
      'exit; ls',
      'exit_code=1',
      'kill -9 $PPID',
      'quiet',
      'grep -q x',
      'ls ./exit',
      '(exit 3)',
    ],
  ],
])('whether a line asks to leave: %s', (leaves, lines) => {
  expect(lines.filter((line) => asksToLeave(line) !== leaves)).toEqual([]);
});

test.each([
  ['a remote layer that was left', { isRemote: true, status: 1, wasLeft: true }, true, false],
  ['the same between calls', { isRemote: true, status: 0, wasLeft: true }, false, true],
  ['a remote layer that ends by itself', { isRemote: true, status: 0 }, true, true],
  ['a local layer that ends well', { status: 0 }, true, false],
  ['the same between calls', { status: 0 }, false, true],
  ['a local layer whose status is that of a later command', { status: 0, isFollowed: true }, true, true],
  ['a local layer that fails', { status: 2 }, true, true],
  ['a local layer with no known status', {}, true, true],
])('whether input is held after %s', (_name, end, isDuringCall, holds) => {
  expect(holdsInput(end, isDuringCall)).toBe(holds);
});

test('every typed line fits what ash and a terminal of macOS take, and breaks no quote', () => {
  const nonce = 'x'.repeat(16);
  const lines = Object.keys(HOOKS).flatMap((dialect) =>
    [true, false].map((keepsHistory) => hookLine(nonce, dialect, 255, keepsHistory)),
  );
  expect([...lines, probeLine(nonce)].filter((line) => line.length > 1000 || /[\n!]/.test(line))).toEqual([]);
  const quoted = Object.keys(HOOKS).filter(takesPosixLines);
  expect(quoted.filter((dialect) => HOOKS[dialect].includes("'"))).toEqual([]);
  // OpenWrt's shell takes 510 characters, and a blank goes before each line.
  for (const line of [probeLine(nonce), hookLine(nonce, 'ash', 255, false)])
    expect(line.length).toBeLessThan(510);
});

test('a mark with a long folder is read wherever it is cut', () => {
  const folder = `/${'a;b/'.repeat(500)}`;
  const mark = `\x1b]133;A;nonce=abc;7;1;c;;${folder}\x07`;
  fc.assert(
    fc.property(fc.nat(mark.length), (cut) => {
      const marks = [];
      const screen = new Screen({ size: { rows: 4, cols: 20 }, onMark: (one) => marks.push(one) });
      screen.write(mark.slice(0, cut));
      screen.write(mark.slice(cut));
      expect(marks).toMatchObject([{ nonce: 'abc', report: { count: 7, status: 1, folder } }]);
    }),
    { seed: 1, numRuns: 200 },
  );
});
