import { defineRailway, preserve, project, redis, service } from 'railway/iac';

/** More than one adds a Redis, through which the replicas share their terminals. */
const REPLICAS: number = 1;

export default defineRailway(() => {
  const shared = REPLICAS > 1 ? redis('redis') : undefined;
  const shuck = service('shuck', {
    build: { builder: 'DOCKERFILE', dockerfilePath: 'Dockerfile' },
    healthcheck: '/health',
    // Railway would kill the old deployment at once. shuck gives running calls 5 seconds, then ends them.
    deploy: { drainingSeconds: 10, restartPolicyType: 'ON_FAILURE' },
    replicas: REPLICAS,
    env: { SHUCK_TOKEN: preserve(), ...(shared && { SHUCK_REDIS_URL: shared.env.REDIS_URL }) },
  });
  return project('shuck', { resources: shared ? [shuck, shared] : [shuck] });
});
