import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** For this run's files. It holds SHUCK_HOME too, so the host that the run starts leaves with it. */
export const folder = mkdtempSync(join(tmpdir(), 'shuck-bench-'));
process.env.SHUCK_HOME = join(folder, 'home');
export const REGISTRY_ENV = { ...process.env };
// Node reads these certificates as it starts, which would hide what a cold command costs.
delete process.env.NODE_EXTRA_CA_CERTS;
process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
