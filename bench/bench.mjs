// Prints the table of docs/performance.md, which also lists the programs that it needs. Linux only.
// Arguments name the parts to run, and `more` stands for all that the table leaves out.
import { cpus } from 'node:os';
import { bulk, memory, search } from './parts/bulk.mjs';
import { command } from './parts/command.mjs';
import { copy } from './parts/copy.mjs';
import { deadTime } from './parts/dead-time.mjs';
import { replicas, sandbox } from './parts/deployed.mjs';
import { isolation } from './parts/isolation.mjs';
import { owner } from './parts/owner.mjs';
import { remote } from './parts/remote.mjs';
import { named, viewers } from './parts/shared.mjs';
import { load, small } from './parts/small.mjs';
import { waits } from './parts/waits.mjs';
import { HEADING } from './table.mjs';

/** What a user decides by. */
const PARTS = { small, command, deadTime, remote, copy, bulk, search, memory, sandbox, replicas };
/** What only a change to shuck needs to watch. */
const MORE = { load, isolation, named, waits, viewers, owner };

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}\n\n${HEADING}`);
const asked = process.argv.slice(2).flatMap((name) => (name === 'more' ? Object.keys(MORE) : name));
for (const name of asked.length > 0 ? asked : Object.keys(PARTS)) await { ...PARTS, ...MORE }[name]();
