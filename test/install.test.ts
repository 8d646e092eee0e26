import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { expect, vi } from 'vitest';
import { BIN, connect, execute, httpServer, userHome } from './support/binary.js';
import { visit } from './support/page.js';
import { needing } from './support/programs.js';
import { postgres } from './support/services.js';
import { ROOT, scratch } from './support/system.js';

vi.setConfig({ testTimeout: 600_000 });

const REPL = ['--input', '6 * 7', 'python3'];

/** As in a user's own shell: nothing of this checkout, or of the npm that runs the tests. */
const env = {
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((name) => /^npm_(?!config_(registry|cafile))/.test(name))
      .map((name) => [name, undefined]),
  ),
  HOME: process.env.REAL_HOME,
  PATH: process.env.PATH.split(':')
    .filter((folder) => !folder.startsWith(ROOT))
    .join(':'),
};

/** Each file of a build of the command, with its text. */
const buildIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name !== 'bytecode')
    .map((name) => [name, readFileSync(join(folder, name), 'utf8')]);

/** It is the clone's own build, and works with a token set and input piped. */
async function expectTheCommand(folder) {
  expect(buildIn(folder).map(([name]) => name)).toEqual(buildIn(dirname(BIN)).map(([name]) => name));
  expect(isDeepStrictEqual(buildIn(folder), buildIn(dirname(BIN)))).toBe(true);
  expect(await succeeds(scratch(), 'sh', '-c', `echo a | SHUCK_TOKEN=x '${folder}/shuck.js' cat`)).toBe(
    'a\n',
  );
}

async function succeeds(cwd, file, ...args) {
  const { status, stdout, stderr } = await execute(file, args, { cwd, env });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

function project() {
  const folder = scratch();
  writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
  return folder;
}

needing(
  'python3',
  'psql',
  'initdb',
)('the packed packages install with no script and no warning, and work', async () => {
  const packed = scratch();
  await succeeds(ROOT, 'npx', 'pnpm', '--filter', '@shuck/*', 'pack', '--pack-destination', packed);
  const tarballs = readdirSync(packed).map((name) => join(packed, name));

  const local = project();
  await succeeds(
    local,
    'npm',
    'install',
    '--ignore-scripts',
    '--engine-strict',
    ...tarballs,
    '@types/node@20',
  );
  expect(await succeeds(local, 'npx', '--no', '--', '@shuck/cli', ...REPL)).toBe('42\n');
  await expectTheCommand(join(local, 'node_modules/@shuck/cli/dist'));

  const database = await postgres();
  const user = { env: { ...env, ...database.env, ...userHome().env } };
  const npx = (...args) => execute('npx', ['--no', '--', '@shuck/cli', ...args], { cwd: local, ...user });
  await npx(
    '--name',
    'db',
    '--input',
    'begin;\ninsert into users values (7);',
    'psql',
    '-U',
    'postgres',
    'mydb',
  );
  const bin = join(local, 'node_modules/.bin/shuck');
  const { run } = await connect('current stdio', { ...user, bin });
  const { user_url } = await run({ session_id: 'db', ask_user: 'Look' });
  expect((await (await visit(user_url)).watch('db')).update.text).toContain('mydb=*#');
  expect((await fetch(new URL('page.js', user_url))).status).toBe(200);
  expect(await run({ session_id: 'db', input: 'commit;', keep_open: false, view: 'image' })).toMatchObject({
    stdout: 'COMMIT\n',
    image_file: expect.any(String),
  });
  expect(database.query('select id from users')).toBe('7');
  expect(existsSync(join(local, 'node_modules/@shuck/cli/SKILL.md'))).toBe(true);

  const source = `import { run, type RunResult } from '@shuck/core';
    const result: RunResult = await run('python3', [], { input: '6 * 7' });
    // @ts-expect-error: the options have real types
    const wrong = () => run('python3', [], { timeoutMs: 'soon' });
    process.stdout.write(result.stdout);`;
  writeFileSync(join(local, 'use.ts'), source);
  await succeeds(
    local,
    join(ROOT, 'node_modules/.bin/tsc'),
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    'use.ts',
  );
  expect(await succeeds(local, 'node', 'use.js')).toBe('42\n');

  const prefix = scratch();
  await succeeds(prefix, 'npm', 'install', '--global', '--ignore-scripts', '--prefix', prefix, ...tarballs);
  expect(await succeeds(prefix, join(prefix, 'bin/shuck'), ...REPL)).toBe('42\n');
});

needing('python3', 'git')(
  'the repository installs from a git URL, and deploys as the image does',
  async () => {
    // A repository of the files as they are now, so that uncommitted changes are tested too.
    const repository = scratch();
    const files = (
      await succeeds(ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard')
    ).split('\n');
    for (const file of files.filter((name) => name && existsSync(join(ROOT, name))))
      cpSync(join(ROOT, file), join(repository, file));
    await succeeds(
      repository,
      'sh',
      '-c',
      'git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm test',
    );

    const local = project();
    await succeeds(local, 'npm', 'install', `git+${pathToFileURL(repository)}`);
    expect(await succeeds(local, 'npx', '--no', '--', 'shuck', ...REPL)).toBe('42\n');
    await expectTheCommand(join(local, 'node_modules/shuck/apps/cli/dist'));

    // The image's own steps, with a folder of the test's for /app.
    const app = join(scratch(), 'app');
    const dockerfile = readFileSync(join(ROOT, 'Dockerfile'), 'utf8').replaceAll(' /app', ` ${app}`);
    for (const [, step] of dockerfile.split(/^FROM/m)[1].matchAll(/^RUN (.*)/gm))
      await succeeds(repository, 'sh', '-c', step);
    await expectTheCommand(dirname(/ln -s (\S+)/.exec(dockerfile)[1]));
    const server = await httpServer([], { SHUCK_HOST: '127.0.0.1' }, [join(app, 'dist/server.js')]);
    const { run } = await connect('current /mcp', server);
    expect((await run({ command: 'python3', input: '6 * 7' })).stdout).toBe('42\n');
  },
);
