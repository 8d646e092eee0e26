import { TAG_VARIABLE } from './device.js';
import { system } from './system.js';

const MAX_ANCESTORS = 256;
/** As the kernel shortens it. */
const LEADER_NAME = 'shuck-session-l';

/** Whether this process runs in one of shuck's own terminals, where it is the agent that types. A variable is easily unset. */
export function isInsideShuck(): boolean {
  const { processes } = system;
  if (process.env[TAG_VARIABLE]) return true;
  const session = processes.read(system.libc().getsid(0));
  for (let info = processes.read(process.ppid), count = 0; info && count < MAX_ANCESTORS; count++) {
    if (
      info.name.startsWith(LEADER_NAME) ||
      `\0${processes.environmentOf(info.pid)}`.includes(`\0${TAG_VARIABLE}=:`)
    )
      return true;
    info = processes.read(info.parent);
  }
  return session?.name.startsWith(LEADER_NAME) ?? false;
}
