import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { folder } from '../folder.mjs';
import { barePty, inTurns, megabytes } from '../measure.mjs';
import { withServer } from '../stdio-client.mjs';
import { row } from '../table.mjs';
import { startSshd } from './remote.mjs';

const [source, text, far, back] = ['source', 'text', 'far', 'back'].map((name) => join(folder, name));

const makeSource = (bytes) => execFileSync('sh', ['-c', `head -c ${bytes} /dev/urandom >${source}`]);

/** Writes a file to a terminal with blocking calls, which node-pty has none of, once the far side has said that it reads. */
const TYPE_ALL = `
import os, pty, sys
pid, fd = pty.fork()
if pid == 0: os.execvp("ssh", ["ssh", *sys.argv[2:]])
text = open(sys.argv[1], "rb").read() + b"\\x04"
while True:
    while b"R" not in os.read(fd, 999): pass
    print(flush=True)
    if not sys.stdin.readline(): break
    rest = memoryview(text)
    while rest: rest = rest[os.write(fd, rest[:65536]):]
`;

async function withShell(args, work) {
  return withServer(async (server) => {
    const { session_id } = await server.call({
      command: 'ssh',
      args: [...args, 'bash', '--norc'],
      keep_open: true,
    });
    const copy = async (fields) =>
      assert.match((await server.call({ session_id, timeout_secs: 300, ...fields })).note, /^Copied/);
    return work(
      () => copy({ put: source, to: far }),
      () => copy({ get: far, to: back }),
      server,
    );
  });
}

export async function copy() {
  const { sshd, args } = await startSshd();
  const beside = 'its base64 through a bare terminal';
  makeSource(2e7);
  execFileSync('sh', ['-c', `base64 -w 896 ${source} >${text}`]);
  const typist = spawn('python3', [
    '-c',
    TYPE_ALL,
    text,
    ...args,
    'stty -echo; while echo R; do cat >/dev/null; done',
  ]);
  await once(typist.stdout, 'data');
  const typeAll = () => typist.stdin.write('\n') && once(typist.stdout, 'data');
  await withShell(args, async (put, get) => {
    const [putMs, typedMs] = await inTurns(3, put, typeAll);
    row('`put` of 20 MB behind ssh', putMs, { beside, floor: typedMs, ratio: 2 });
    const read = () => barePty('ssh', [...args, `cat ${text}`]);
    const [getMs, readMs, loginMs] = await inTurns(5, get, read, () => barePty('ssh', [...args, 'true']));
    row('`get` of the same', getMs, { beside, floor: readMs - loginMs, ratio: 2 });
  });
  typist.stdin.end();
  const peakAfter = (bytes) =>
    withShell(args, async (put, get, server) => {
      makeSource(bytes);
      await put();
      await get();
      execFileSync('cmp', [source, back]);
      return megabytes(server.pid, 'VmHWM');
    });
  const floor = await peakAfter(2e7);
  row('peak memory after 200 MB each way', await peakAfter(2e8), {
    unit: 'MB',
    beside: 'after 20 MB',
    floor,
    ratio: 1.25,
  });
  sshd.kill();
}
