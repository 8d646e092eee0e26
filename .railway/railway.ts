import { defineRailway, preserve, project, service } from 'railway/iac';

export default defineRailway(() => {
  const shuck = service('shuck', {
    build: { builder: 'DOCKERFILE', dockerfilePath: 'Dockerfile' },
    healthcheck: '/health',
    // Railway would kill the old deployment at once. shuck gives running calls 5 seconds, then ends them.
    deploy: { drainingSeconds: 10, restartPolicyType: 'ON_FAILURE' },
    env: { SHUCK_TOKEN: preserve() },
  });
  return project('shuck', { resources: [shuck] });
});
