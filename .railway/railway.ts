import { spawnSync } from 'node:child_process';
import { defineRailway, github, preserve, project, redis, service, volume } from 'railway/iac';

/** One replica keeps its sign-ins and its history on a volume. Railway allows none for more, which share a Redis instead. */
const REPLICAS: number = 1;

/** Applying this file deletes each variable of the service that it does not name. Add yours, such as PGHOST or SHUCK_SECRET_DB. */
const OWN_VARIABLES: string[] = [];

/** Each keeps the value that it has on Railway, or stays unset. */
const SETTINGS = [
  ...['TOKEN', 'HOME', 'HOST', 'PORT', 'PUBLIC_HOST', 'REDIS_URL', 'PROBE'],
  ...['ALLOW_COMMANDS', 'ALLOW_ENV', 'POLICY', 'SECRETS_DIR', 'SECRETS_FOR', 'NO_REMOTE_HOOKS'],
  ...['SANDBOX', 'SANDBOX_WRITE', 'SANDBOX_HIDE', 'SANDBOX_NET', 'RECORD', 'LOG_ARGS'],
  ...['TIMEOUT', 'IDLE_TIMEOUT', 'GRACE', 'MAX_SESSIONS', 'MAX_RUNNING', 'MAX_QUEUED'],
].map((name) => `SHUCK_${name}`);

/** Without a name, this file would stand for the whole project, and all other services would be deleted. */
export const partial = 'shuck';

const git = (...args: string[]): string => spawnSync('git', args, { encoding: 'utf8' }).stdout?.trim() ?? '';

/** A service that names no source is planned to lose the one that it has. */
function sourceOfClone(): ReturnType<typeof github> {
  const [, repository] =
    /github\.com[:/]([^/]+\/[^/]+?)(?:\.git)?\/?$/.exec(git('remote', 'get-url', 'origin')) ?? [];
  if (!repository)
    throw new Error('The origin of this clone must be the GitHub repository that Railway deploys');
  return github(repository, { branch: git('branch', '--show-current') || 'main' });
}

export default defineRailway(() => {
  const state = REPLICAS > 1 ? redis('redis') : volume('shuck-home');
  const kept = Object.fromEntries(['PORT', ...SETTINGS, ...OWN_VARIABLES].map((name) => [name, preserve()]));
  const shuck = service('shuck', {
    source: sourceOfClone(),
    build: { builder: 'DOCKERFILE', dockerfilePath: 'Dockerfile' },
    // The image's own. It takes the place of the pnpm command that an import sets.
    start: 'tini -- sh /app/start.sh node /app/dist/server.js',
    healthcheck: '/health',
    // Railway would kill the old deployment at once. shuck gives running calls 5 seconds, then ends them.
    deploy: { drainingSeconds: 10, restartPolicyType: 'ON_FAILURE' },
    replicas: REPLICAS,
    ...(state.type === 'volume' && { volumeMounts: { '/data': state } }),
    env: {
      ...kept,
      SHUCK_OAUTH: 'true',
      ...(state.type === 'volume' ? { RAILWAY_RUN_UID: '0' } : { SHUCK_REDIS_URL: state.env.REDIS_URL }),
    },
  });
  return project('shuck', { resources: [shuck, state] });
});
