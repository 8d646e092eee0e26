// Prints the table of docs/performance.md. Linux only; needs python3, vim, expect, PostgreSQL, Redis and bubblewrap.
// Arguments name the parts to run. Without any, all are run.
import { cpus } from 'node:os';
import { bulk, memory } from './parts/bulk.mjs';
import { replicas, sandbox } from './parts/deployed.mjs';
import { isolation } from './parts/isolation.mjs';
import { owner } from './parts/owner.mjs';
import { named, viewers } from './parts/shared.mjs';
import { load, small } from './parts/small.mjs';
import { waits } from './parts/waits.mjs';
import { HEADING } from './table.mjs';

const PARTS = { small, bulk, memory, load, isolation, named, waits, viewers, owner, sandbox, replicas };

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}\n\n${HEADING}`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]();
