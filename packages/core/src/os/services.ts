import { ProbeFailed } from '../descriptors.js';
import type { Services } from './device.js';
import { descendantsOf, living } from './processes.js';
import { system } from './system.js';

const UNKNOWN: Services = { ports: [], watchesFiles: false, isWorking: true };

/** What a process or a group, with its descendants, stands ready for. */
export async function servicesOf(who: { pid: number } | { group: number }): Promise<Services> {
  const { processes } = system;
  try {
    const inGroup = 'group' in who && who.group > 0 ? processes.inGroup(who.group) : [];
    const roots = living('pid' in who ? [who.pid] : inGroup, processes);
    if (roots.length === 0) return UNKNOWN;
    const found = await system.servicesOf([...roots, ...descendantsOf(roots, processes)]);
    return { ...found, ports: [...new Set(found.ports)].sort((one, other) => one - other) };
  } catch (error) {
    if (error instanceof ProbeFailed) return UNKNOWN;
    throw error;
  }
}
