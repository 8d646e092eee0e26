import assert from 'node:assert/strict';

export const echo = async (server) =>
  assert.equal((await server.call({ command: 'echo', args: ['hi'] })).stdout, 'hi\n');

/** Opens python3, and gives a function that makes one turn in it, through this server or another. */
export async function pythonTurn(server, name) {
  const { session_id } = await server.call({
    command: 'python3',
    ...(name ? { name } : { keep_open: true }),
  });
  return async (through = server) =>
    assert.equal((await through.call({ session_id, input: '6*7' })).stdout, '42\n');
}
