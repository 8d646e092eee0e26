import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, isAlive, LIBRARY, onWindows, until } from './support.mjs';

onWindows(
  'text is UTF-8 with line feeds, whether a program writes characters or bytes',
  async ({ python }) => {
    const script =
      'import os\nfor n in range(200): print(n, "Grüße 世界", flush=True)\nos.write(1, "ñ\\n".encode())\nexit(7)';
    const { stdout, exitCode } = await python(script);
    assert.deepEqual(
      [stdout, exitCode],
      [`${Array.from({ length: 200 }, (_, n) => `${n} Grüße 世界\n`).join('')}ñ\n`, 7],
    );
  },
);

onWindows('REPLs get their lines, and then end-of-file', async ({ run }) => {
  const python = await run('python', [], { input: 'def twice(x):\n    return x * 2\n\ntwice("é")' });
  const sqlite = await run('SQLITE3', [], { input: 'select\n1 + 1;' });
  assert.deepEqual([python.stdout, python.exitCode, sqlite.stdout, sqlite.exitCode], ["'éé'\n", 0, '2\n', 0]);
});

onWindows(
  'a filter gets all its lines with no echo, and a later question gets none of them',
  async ({ python }) => {
    const input = `${'x'.repeat(3000)}\r\n\na\tb\n${'line\n'.repeat(50)}last`;
    assert.equal(
      (await python('import sys; print([len(l) for l in sys.stdin][:3])', { input })).stdout,
      '[3001, 1, 4]\n',
    );
    const asked = await python('import sys; sys.stdin.readline(); input("Erase? [y/n] ")', {
      input: 'one\nmore data\n',
    });
    assert.deepEqual([asked.waiting.prompt, asked.unsentLines], ['Erase? [y/n]', 1]);
  },
);

onWindows(
  "silent work is waited out, and no script's question is answered by its end",
  async ({ python, run, write, cwd }) => {
    assert.equal(
      (await python('import time; print("Name:", end="", flush=True); time.sleep(6); print("x")')).stdout,
      'Name:x\n',
    );
    write('ask.cmd', '@set /p A=Erase? [y/n] \r\n@echo.>erased\r\n');
    write('menu.ps1', 'Write-Host -NoNewline "db> "; [Console]::ReadLine(); New-Item erased');
    assert.equal((await run('.\\ask')).waiting.prompt, 'Erase? [y/n]');
    assert.equal((await run('./menu')).waiting.prompt, 'db>');
    assert.equal(existsSync(join(cwd, 'erased')), false);
  },
);

onWindows('a password is hidden, and a program that polls for a key gets one', async ({ python }) => {
  const ask = 'import getpass; print("got", getpass.getpass())';
  assert.match((await python(ask, { input: 'made-up-word' })).stdout, /got \[hidden\]\n/);
  const poll =
    'import msvcrt, time\nprint("Press any key...")\nwhile not msvcrt.kbhit(): time.sleep(0.1)\nprint(msvcrt.getwch() * 2)';
  assert.match((await python(poll, { keys: ['q'] })).stdout, /qq\n/);
});

onWindows('arguments of any shape arrive as they are, also through a batch file', async ({ run, write }) => {
  const pieces = ['a', ' ', '"', '\\', '^', '&', '|', '>', '(', '!', "'", 'é', ';', '='];
  const args = ['', ...pieces.flatMap((one) => pieces.map((other) => `${one}${other}${one}`))];
  write('show.js', 'for (const arg of process.argv.slice(2)) console.log(JSON.stringify(arg))');
  write('show.cmd', '@node "%~dp0show.js" %*\r\n');
  for (const [command, ...before] of [['node', 'show.js'], ['.\\SHOW']])
    assert.deepEqual(
      (await run(command, [...before, ...args])).stdout.trim().split('\n').map(JSON.parse),
      args,
    );
  await assert.rejects(run('.\\show', ['%PATH%']), /batch file.*variable/);
});

onWindows(
  'npm is found, a name has no letter case, and what cannot start says why',
  async ({ run, python, write }) => {
    assert.match((await run('npm', ['--version'])).stdout, /^\d+\.\d+\.\d+$/m);
    const env = { os: 'mine' };
    assert.equal((await python('import os; print(os.environ["OS"])', { env })).stdout, 'mine\n');
    write('planted.cmd', '@echo ran');
    write('broken.exe', 'text');
    await assert.rejects(run('planted'), { code: 'NOT_FOUND' });
    await assert.rejects(run('.\\broken'), { code: 'NOT_EXECUTABLE' });
  },
);

onWindows(
  "shell is PowerShell, with a program's own status, and cmd gets its line unchanged",
  async ({ run }) => {
    const { stdout, exitCode } = await run('', [], { shell: '"a ""b"" $(1 + 1) /c/x"; cmd /c exit 9' });
    assert.deepEqual([stdout, exitCode], ['a "b" 2 /c/x\n', 9]);
    assert.equal((await run('cmd', ['/c', 'echo "a b"&echo c'])).stdout, '"a b"\nc\n');
  },
);

onWindows('a table is printed though the last command of its line fails', async ({ run }) => {
  const { stdout, exitCode } = await run('', [], {
    shell: '[pscustomobject]@{ Name = 12345 }; cmd /c exit 3',
  });
  assert.deepEqual([/12345/.test(stdout), exitCode], [true, 3]);
});

onWindows('what would not arrive as it is does not go', async ({ run, python, write }) => {
  write('show.ps1', '$args');
  await assert.rejects(run('.\\show', ['--url=http://host']), /would change the argument/);
  const fed = await python('import sys; print(sys.stdin.read())', { input: 'a\n\x1ab\n' });
  assert.deepEqual([fed.unsentLines, fed.stdout], [2, '']);
});

onWindows("PowerShell tells each command's end, status and folder", async ({ run, on }) => {
  const { sessionId } = await run('pwsh', ['-NoLogo', '-NoProfile'], { keepOpen: true, input: 'cd \\' });
  const send = (input) => on(sessionId, { input }).then(({ stdout, lastExitCode }) => [stdout, lastExitCode]);
  assert.deepEqual(await send('sleep 2; 5'), ['5\n', 0]);
  assert.deepEqual(await send('cmd /c exit 4'), ['', 4]);
  assert.equal((await send('gi no'))[1], 1);
  assert.deepEqual(await send('if (1) {\n2\n}'), ['2\n', 0]);
  await assert.rejects(on(sessionId, { put: BIN }), /POSIX shell/);
  assert.equal((await on(sessionId, { keepOpen: false })).exitCode, 0);
});

onWindows('a long line arrives whole, and an error stops the lines after it', async ({ run }) => {
  const input = `len("${'x'.repeat(1100)}")\n1 / 0\n"unwanted"`;
  const { stdout, unsentLines } = await run('python', ['-q'], { input, stopOnFailure: true });
  assert.deepEqual([stdout.split('\n')[0], unsentLines], ['1100', 1]);
  assert.equal(
    (await run('sqlite3', [], { input: 'select none;\nselect 1;', stopOnFailure: true })).unsentLines,
    1,
  );
});

onWindows('Ctrl+C interrupts a command, and leaves its REPL', async ({ run, on }) => {
  const input = 'import time; print("on" * 2); time.sleep(999)';
  const { sessionId } = await run('python', [], { keepOpen: true, input, waitFor: 'onon' });
  assert.match((await on(sessionId, { keys: ['Ctrl+C'] })).stdout, /KeyboardInterrupt/);
  assert.equal((await on(sessionId, { input: '1 + 1' })).stdout, '2\n');
});

const DETACHED_PROCESS = 8;
const startsChild = (then) =>
  `import subprocess, sys; child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(999)"], cwd="/", creationflags=${DETACHED_PROCESS}); print(child.pid, "is on", flush=True); ${then}`;

onWindows(
  'closing ends all that a program has started, and a normal end does not',
  async ({ python, on }) => {
    const open = await python(startsChild('child.wait()'), { keepOpen: true, waitFor: 'is on' });
    await on(open.sessionId, { keepOpen: false, timeoutMs: 1000 });
    await until(() => !isAlive(Number.parseInt(open.stdout, 10)));
    const left = Number.parseInt((await python(startsChild('pass'))).stdout, 10);
    await python('pass');
    assert.equal(process.kill(left), true);
  },
);

onWindows(
  'a script that uses the library ends by itself, and its terminals end with it',
  async ({ node, write }) => {
    const script = (call, then) =>
      `import { run } from '${LIBRARY}'; console.log((await run(...${JSON.stringify(call)})).stdout); ${then}`;
    write('ends.mjs', script(['cmd', ['/c', 'echo hi']], ''));
    write(
      'exits.mjs',
      script(['python', ['-c', startsChild('input("Go on? ")')], { keepOpen: true }], 'process.exit()'),
    );
    assert.equal((await node(['ends.mjs'])).stdout, 'hi\n\n');
    const pid = Number.parseInt((await node(['exits.mjs'])).stdout, 10);
    assert.ok(pid > 0);
    await until(() => !isAlive(pid));
  },
);

onWindows(
  'a command knows that it runs inside shuck, even without its variable',
  async ({ run, home, write }) => {
    write('approve.cmd', `@set SHUCK_TERMINAL=\r\n@node "${BIN}" --approve\r\n`);
    assert.match((await run('.\\approve', [], { env: { SHUCK_HOME: home } })).stdout, /own terminals|inside/);
  },
);
