import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { BIN } from '../support/binary.js';
import { daemon } from '../support/services.js';
import { ROOT, scratch } from '../support/system.js';
import { GENERATE_CONTENT, MESSAGES, RESPONSES } from './model-apis.js';
import { scriptedModel } from './scripted-model.js';

const INSTALLED = join(ROOT, 'test/clients/node_modules/.bin');

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** Each turns its telemetry and its update check off, and points its agent at the scripted model. `trust` skips the questions of a first start. */
export const AGENTS = {
  'Claude Code': {
    api: MESSAGES,
    trust({ home, cwd }) {
      const projects = { [cwd]: { hasTrustDialogAccepted: true } };
      const settings = {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: ['none'] },
        projects,
      };
      write(join(home, '.claude.json'), JSON.stringify(settings));
      return '--permission-mode default --allowedTools mcp__shuck__shuck_run';
    },
    prepare: (_home, url) => ({
      command: [
        'claude',
        '-p',
        'Go',
        '--allowedTools',
        'mcp__shuck__shuck_run,mcp__plugin_shuck_shuck__shuck_run',
      ],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: 'none',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        DISABLE_AUTOUPDATER: '1',
      },
    }),
  },
  Codex: {
    api: RESPONSES,
    trust({ home, cwd }) {
      appendFileSync(join(home, '.codex/config.toml'), `[projects."${cwd}"]\ntrust_level = "trusted"\n`);
      return '-c mcp_servers.shuck.default_tools_approval_mode=approve';
    },
    prepare(home, url) {
      const settings = [
        'model = "scripted"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false',
        '[analytics]\nenabled = false\n[feedback]\nenabled = false',
        `[model_providers.scripted]\nname = "scripted"\nbase_url = "${url}/v1"\nwire_api = "responses"\n`,
      ];
      write(join(home, '.codex/config.toml'), settings.join('\n'));
      const approval = 'mcp_servers.shuck.default_tools_approval_mode="approve"';
      return { command: ['codex', 'exec', '--skip-git-repo-check', '-c', approval, 'Go'] };
    },
  },
  'Gemini CLI': {
    api: GENERATE_CONTENT,
    prepare(home, url) {
      const settings = {
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
      };
      write(join(home, '.gemini/settings.json'), JSON.stringify(settings));
      return {
        command: ['gemini', '-y', '-m', 'gemini-2.5-pro', '-p', 'Go'],
        env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'none' },
      };
    },
  },
};

/** A new user, who has the agents and shuck on their PATH. */
export function newUser(more = {}) {
  if (
    Object.values(networkInterfaces())
      .flat()
      .some(({ internal }) => !internal)
  )
    throw new Error('The agents must not reach any network. Run these tests with: npm run test:clients');
  const home = scratch();
  const cwd = join(home, 'project');
  for (const folder of [cwd, join(home, 'bin')]) mkdirSync(folder);
  symlinkSync(BIN, join(home, 'bin/shuck'));
  const PATH = [join(home, 'bin'), INSTALLED, dirname(process.execPath), process.env.PATH].join(':');
  const env = { HOME: home, TMPDIR: process.env.TMPDIR, LANG: 'C.UTF-8', PATH, ...more };
  const sh = (line) => execFileSync('bash', ['-c', line], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  return { home, cwd, env, sh };
}

/** Starts the agent in its own interface, in a window of 80 by 24, and gives it a first message. */
export async function startInterface(name, user, setUp, flags = '') {
  const { api, prepare, trust } = AGENTS[name];
  const model = await scriptedModel(api);
  const { command, env } = prepare(user.home, model.url);
  Object.assign(user.env, env);
  const more = trust(user);
  await setUp();
  const tmux = (line) => user.sh(`tmux -u -S ~/tmux ${line}`);
  tmux(`new -d -x 80 -y 24 ${JSON.stringify(`${command[0]} ${more} ${flags}`)}`);
  onTestFinished(() => tmux('kill-server'));
  const [screen, press] = [() => tmux('capture-pane -p'), (key) => tmux(`send ${key}`)];
  const started = model.start();
  // A message that comes before the server has connected is answered without the tool.
  for (let tries = 0; !(await Promise.race([started, setTimeout(3000)])); tries++) {
    if (tries === 20) throw new Error(`${name} has not offered the tool:\n${screen()}`);
    press('Go');
    await setTimeout(500);
    press('Enter');
  }
  return { call: model.call, screen, press };
}

/** Starts the agent once `setUp` has given it shuck, and returns when its model has been offered the tool. */
export async function startAgent(name, user, setUp) {
  const { api, prepare } = AGENTS[name];
  const model = await scriptedModel(api);
  const {
    command: [file, ...args],
    env,
  } = prepare(user.home, model.url);
  Object.assign(user.env, env);
  await setUp();
  const options = { cwd: user.cwd, env: user.env, stdio: ['ignore', 'pipe', 'pipe'], detached: true };
  const child = daemon(file, args, options);
  let printed = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => {
      printed += text;
    });
  child.exited.then(() => model.fail(new Error(`${name} has ended:\n${printed}`)));
  return { ...(await model.start()), call: model.call };
}
