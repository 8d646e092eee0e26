import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import program, { partial } from '../.railway/railway.js';
import { FLAGS } from '../packages/cli/src/flags.js';
import { ROOT, scratch } from './support/system.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const json = (path) => JSON.parse(read(path));

/** As it is planned in a clone that has this origin. */
async function railwayService(origin = 'git@github.com:owner/fork.git') {
  const before = process.cwd();
  process.chdir(scratch());
  try {
    execFileSync('sh', ['-c', `git init -q -b live && git remote add origin ${origin}`]);
    return (await program()).resources[0];
  } finally {
    process.chdir(before);
  }
}

test("railway.toml, Railway's own file and the Dockerfile agree", async () => {
  const { build, deploy } = await railwayService();
  const { numReplicas, ...shared } = deploy;
  expect({ build, deploy: shared }).toEqual(JSON.parse(JSON.stringify(parse(read('railway.toml')))));
  const [entry, command] = ['ENTRYPOINT', 'CMD'].map((name) =>
    JSON.parse(new RegExp(`^${name} (.*)`, 'm').exec(read('Dockerfile'))[1]),
  );
  expect(deploy.startCommand).toBe([...entry, ...command].join(' '));
});

test("applying Railway's file keeps every setting, the source and other services, and turns signing in on", async () => {
  const { variables, source, volumeAttachments } = await railwayService();
  expect([volumeAttachments['shuck-home'].mountPath, variables.RAILWAY_RUN_UID.value]).toEqual([
    '/data',
    '0',
  ]);
  const settings = Object.entries(FLAGS)
    .filter(([name, { modes, chooses }]) => modes.includes('http') && !chooses && name !== 'oauth')
    .map(([name]) => `SHUCK_${name.toUpperCase().replaceAll('-', '_')}`);
  expect(['SHUCK_TOKEN', ...settings].filter((name) => variables[name]?.type !== 'preserve')).toEqual([]);
  expect([variables.SHUCK_OAUTH.value, partial]).toEqual(['true', 'shuck']);
  expect(source).toMatchObject({ repo: 'owner/fork', branch: 'live' });
  await expect(railwayService('/srv/git/shuck')).rejects.toThrow('must be the GitHub repository');
});

test('of the workspace, only the server can be started, so that an import stages one service', () => {
  const folders = ['apps', 'packages'].flatMap((parent) =>
    readdirSync(join(ROOT, parent)).map((name) => `${parent}/${name}`),
  );
  const canStart = ({ main, scripts = {} }) => main || scripts.start || scripts.serve || scripts.dev;
  expect([...folders, 'examples'].filter((folder) => canStart(json(`${folder}/package.json`)))).toEqual([
    'apps/server',
  ]);
});

test("the plugin and the registry's entry name the command as it is published", () => {
  const { name, version, mcpName } = json('packages/cli/package.json');
  expect(json('server.json')).toMatchObject({
    name: mcpName,
    version,
    packages: [{ identifier: name, version }],
  });
  expect(json('plugin/.claude-plugin/plugin.json').version).toBe(version);
  expect(read('plugin/skills/shuck/SKILL.md')).toBe(read('packages/cli/SKILL.md'));
});
