import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inTurns } from '../measure.mjs';
import { connect } from '../stdio-client.mjs';
import { row } from '../table.mjs';
import { pythonTurn } from '../work.mjs';

const patterns = (verb) => Array.from({ length: 50 }, (_, at) => `tool${at} ${verb}*--flag${at}*`);

async function shellTurn(server) {
  const { session_id } = await server.call({ command: 'bash', args: ['--norc'], keep_open: true });
  return () => server.call({ session_id, input: 'cd . && echo "in $PWD"' });
}

export async function owner() {
  const SHUCK_HOME = mkdtempSync(join(tmpdir(), 'shuck-bench-'));
  const policy = { deny: patterns('drop'), ask: patterns('push'), history: true };
  writeFileSync(join(SHUCK_HOME, 'policy.json'), JSON.stringify(policy));
  const servers = [
    await connect([], { SHUCK_HOME }),
    await connect([], { SHUCK_HOME: join(SHUCK_HOME, 'none') }),
  ];
  for (const [reader, turnOn] of Object.entries({ python3: pythonTurn, bash: shellTurn })) {
    const [ruled, free] = await inTurns(400, await turnOn(servers[0]), await turnOn(servers[1]));
    row(`a turn in ${reader}, with 100 rules and the history`, ruled, {
      beside: 'with no policy',
      floor: free,
      adds: 1,
    });
  }
  await Promise.all(servers.map((server) => server.close()));
  rmSync(SHUCK_HOME, { recursive: true });
}
