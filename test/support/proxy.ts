import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pathOf } from './programs.js';
import { daemon } from './services.js';
import { eventually, freePort, scratch } from './system.js';

/** A certificate for localhost that has signed itself. */
export function certificate(folder = scratch()) {
  const making = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout key -out cert';
  const names = '-subj /CN=localhost -addext subjectAltName=DNS:localhost,IP:127.0.0.1';
  execFileSync('openssl', `${making} ${names}`.split(' '), { cwd: folder, stdio: 'ignore' });
  return { key: readFileSync(join(folder, 'key')), cert: readFileSync(join(folder, 'cert')) };
}

/** nginx before these servers, which get its requests in turn. `host` is the name that it gives them. */
export async function proxyTo(replicas, { hasTls = false, host = '$http_host', scheme = '$scheme' } = {}) {
  const [folder, port] = [scratch(), await freePort()];
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${folder}/${kind};`,
  );
  const servers = replicas.map(({ url }) => `server 127.0.0.1:${new URL(url).port} max_fails=0;`);
  if (hasTls) certificate(folder);
  const config = `daemon off; master_process off; pid ${folder}/pid; events {}
    http {
      access_log off; ${paths.join(' ')}
      upstream shuck { ${servers.join(' ')} }
      server {
        listen 127.0.0.1:${port} ${hasTls ? 'ssl; ssl_certificate cert; ssl_certificate_key key' : ''};
        location / {
          proxy_pass http://shuck; proxy_http_version 1.1; proxy_buffering off; client_max_body_size 16m;
          proxy_set_header Host ${host}; proxy_set_header X-Forwarded-Proto ${scheme};
          proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $http_connection;
        }
      }
    }`;
  writeFileSync(join(folder, 'nginx.conf'), config);
  daemon(pathOf('nginx'), ['-e', 'stderr', '-p', folder, '-c', 'nginx.conf']);
  await eventually(() => {
    const socket = connect(port, '127.0.0.1');
    return once(socket, 'connect').then(
      () => socket.destroy(),
      () => false,
    );
  });
  return { url: `${hasTls ? 'https' : 'http'}://127.0.0.1:${port}` };
}
