import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A way to a port on loopback. `silence` makes its present connections swallow all, as a dead route does, and stay open. */
export async function silentProxy(port) {
  const pairs = [];
  const server = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    for (const socket of [near, far]) socket.on('error', () => near.destroy());
    near.pipe(far).pipe(near);
    pairs.push([near, far]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: server.address().port,
    silence() {
      for (const socket of pairs.flat()) socket.unpipe().resume();
    },
    close() {
      server.close();
      for (const socket of pairs.flat()) socket.destroy();
    },
  };
}
