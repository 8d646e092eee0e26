import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { BIN, LIBRARY, onWindows, until } from './support.mjs';

onWindows('the doctor passes', async ({ cli }) => {
  const { status, stdout } = await cli(['--doctor']);
  assert.equal(status, 0, stdout);
});

onWindows("no output is lost if a console's pipes are opened late", async ({ cli, cwd, write }) => {
  write(
    'late.cjs',
    `const fs = require('node:fs');
    const [{ openSync }, pauses] = [fs, [700, 700, 700]];
    fs.openSync = (path, ...rest) => {
      if (/pipe.shuck/.test(path) && pauses.length > 0) {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauses.pop());
        fs.writeSync(2, 'late ');
      }
      return openSync(path, ...rest);
    };`,
  );
  const NODE_OPTIONS = `--require ${JSON.stringify(join(cwd, 'late.cjs'))}`;
  const { status, stdout, stderr } = await cli(['cmd', '/c', 'echo hi'], { NODE_OPTIONS });
  assert.deepEqual([status, stdout], [0, 'hi\n']);
  assert.match(stderr, /^late late/);
});

onWindows('the command has its result even if its console is slow to close', async ({ cli, cwd, write }) => {
  write(
    'slow.cjs',
    `const { parentPort } = require('node:worker_threads');
    const post = parentPort?.postMessage.bind(parentPort);
    if (post) parentPort.postMessage = (message) => setTimeout(post, 700, message);`,
  );
  const NODE_OPTIONS = `--require ${JSON.stringify(join(cwd, 'slow.cjs'))}`;
  const { status, stdout } = await cli(['cmd', '/c', 'echo hi& exit 3'], { NODE_OPTIONS });
  assert.deepEqual([status, stdout], [3, 'hi\n']);
});

onWindows('many callers reach the host at once', async ({ cli, node, write }) => {
  await cli(['--name', 'cmd', 'cmd']);
  write(
    'list.mjs',
    `import { connect } from '${LIBRARY}';
    const lists = await Promise.all(Array.from({ length: 40 }, () => connect().list()));
    console.log(lists.flat().length);`,
  );
  assert.deepEqual(await node(['list.mjs']), { status: 0, stdout: '40\n', stderr: '' });
});

onWindows("advice suits cmd, and a copy's path may have a drive", async ({ cli, cwd }) => {
  assert.match((await cli(['--name', 'py', 'python', '-q'])).stderr, /--input "<next line>"/);
  const file = join(cwd, 'a.txt');
  const { stderr } = await cli(['--session', 'py', '--put', file]);
  assert.ok(stderr.includes(`Could not put "${file.replaceAll('\\', '/')}"`), stderr);
});

onWindows(
  "--install writes Claude Desktop's settings, also those of its store version",
  async ({ cli, cwd }) => {
    const store = join(cwd, 'Packages/Claude_abc/LocalCache/Roaming/Claude');
    for (const folder of [join(cwd, 'Claude'), store, store]) {
      if (folder === store) mkdirSync(store, { recursive: true });
      assert.equal((await cli(['--install', 'claude-desktop'])).status, 0);
      const { shuck } = JSON.parse(readFileSync(join(folder, 'claude_desktop_config.json'))).mcpServers;
      assert.deepEqual(shuck, { command: process.execPath, args: [BIN, '--mcp-stdio'] });
    }
  },
);

onWindows(
  'a named terminal outlives its command, and its work can be run again',
  async ({ cli, write, home }) => {
    await cli(['--name', 'py', '--input', 'x = "é"', 'python', '-q']);
    const answer = await cli(['--session', 'py', '--input', 'x * 2']);
    assert.equal(answer.stdout, "'éé'\n");
    write('job.shuck', (await cli(['--session', 'py', '--view', 'commands'])).stdout);
    assert.equal((await cli(['--replay', 'job.shuck'])).status, 0);
    process.kill(Number(readFileSync(join(home, 'run/host.lock'))));
    await until(() => !readdirSync(join(home, 'run')).includes('host.sock'));
    assert.equal((await cli(['--name', 'py', '--input', '1', 'python', '-q'])).stdout, '1\n');
  },
);

onWindows('the tool says that shell is PowerShell, and its link leads to the page', async ({ start }) => {
  const server = start(['--mcp-stdio']);
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const ask = async (method, params) => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: method, method, params })}\n`);
    return (await replies.next()).value;
  };
  await ask('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  });
  assert.match(await ask('tools/list'), /A PowerShell line/);
  const call = (args) => ask('tools/call', { name: 'shuck_run', arguments: args });
  await call({ command: 'python', name: 'py', timeout_secs: 100 });
  const [link] = /http:[^\s"\\]+/.exec(await call({ session_id: 'py', ask_user: 'Look', timeout_secs: 1 }));
  const page = await fetch(link);
  assert.deepEqual([page.status, page.headers.get('content-type').split(';')[0]], [200, 'text/html']);
});

onWindows('without a token, HTTP serves its own user', async ({ start }) => {
  const free = createServer().listen(0, '127.0.0.1');
  await once(free, 'listening');
  const { port } = free.address();
  await once(free.close(), 'close');
  start(['--mcp-http', '--port', String(port)]);
  await until(() => fetch(`http://127.0.0.1:${port}/health`).catch(() => false));
  const params = {
    name: 'shuck_run',
    arguments: { command: 'cmd', args: ['/c', 'echo served'], timeout_secs: 100 },
  };
  const reply = await fetch(`http://127.0.0.1:${port}/mcp`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
  });
  assert.match(await reply.text(), /served\\n/);
});

onWindows(
  'rules, the history and an allowlist know a program by any spelling',
  async ({ cli, write, cwd, home }) => {
    await cli(['--name', 'cmd', 'cmd']);
    write('home/policy.json', '{"deny": ["sqlite3 *"], "history": true}');
    const make = 'SQLite3.exe db "create table t(a)"';
    assert.match((await cli(['--shell', `if (1) { & ${make} }`])).stderr, /denies/);
    assert.match((await cli(['--session', 'cmd', '--input', `echo a & ${make}`])).stderr, /denies/);
    assert.equal(existsSync(join(cwd, 'db')), false);
    assert.match((await cli(['--history'], { SHUCK_HOME: home })).stdout, /denied/);
    const allowed = ['--allow-commands', 'Python'];
    assert.equal((await cli([...allowed, 'PYTHON.exe', '-c', 'print(1)'])).stdout, '1\n');
    assert.match((await cli([...allowed, 'cmd'])).stderr, /not allowed/);
  },
);

onWindows('the sandbox is refused with its cause', async ({ cli }) => {
  assert.match((await cli(['--sandbox', 'cmd'])).stderr, /needs Linux/);
});
