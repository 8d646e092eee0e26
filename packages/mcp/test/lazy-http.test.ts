import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect, httpServer, userHome } from '../../../test/support/binary.js';
import { scratch } from '../../../test/support/system.js';

/** The command compiles its chunks itself, so Node's list of modules lacks them. Each is read, though. */
const LOG_READS = `
const fs = require('node:fs');
const { readFileSync } = fs;
fs.readFileSync = (path, options) => {
  fs.appendFileSync(__dirname + '/reads', path + '\\n');
  return readFileSync(path, options);
};`;

test('only an HTTP server loads fastify', async () => {
  const folder = scratch();
  writeFileSync(join(folder, 'log-reads.cjs'), LOG_READS);
  const reads = () => readFileSync(join(folder, 'reads'), 'utf8');
  const user = userHome();
  const env = { ...user.env, NODE_OPTIONS: `--require ${join(folder, 'log-reads.cjs')}` };

  const outputs = [
    await user.shuck(['echo', 'plain'], { env }),
    await user.shuck(['--name', 'sh', '--input', 'echo named', 'sh'], { env }),
    await user.shuck(['--session', 'sh', '--input', 'echo turn'], { env }),
    await (await connect('current stdio', { env })).run({ command: 'echo', args: ['stdio'] }),
  ];
  expect(outputs.map(({ stdout }) => stdout.trim())).toEqual(['plain', 'named', 'turn', 'stdio']);
  expect(reads()).not.toMatch(/\/fastify-/);

  await httpServer([], env);
  expect(reads()).toMatch(/\/fastify-/);
});
