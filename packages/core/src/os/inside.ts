import { LEADER_TITLE, TAG_VARIABLE } from './device.js';
import { lazyDll } from './platform/dll.js';
import { IS_WINDOWS } from './platform/platform.js';
import { system } from './system.js';

const MAX_ANCESTORS = 256;

const { processes } = system;

/** On macOS the leader keeps the name perl, and neither it nor a shell shows its variables. */
const isLeader = (pid: number): boolean => processes.argumentsOf(pid)[0]?.startsWith(LEADER_TITLE) === true;

const hasTag = (pid: number): boolean => `\0${processes.environmentOf(pid)}`.includes(`\0${TAG_VARIABLE}=:`);

const kernel = lazyDll('kernel32.dll', {
  GetConsoleProcessList: 'uint32 (void *, uint32)',
  OpenJobObjectW: 'intptr_t (uint32, int, str16)',
});
const JOB_QUERY = 4;

/** On Windows each leader names its job after itself. */
function isInLeadersConsole(): boolean {
  const pids = new Uint32Array(MAX_ANCESTORS);
  kernel().GetConsoleProcessList(pids, pids.length);
  return pids.some((pid) => pid && kernel().OpenJobObjectW(JOB_QUERY, 0, `${LEADER_TITLE}-${pid}`));
}

/** Whether this process runs in one of shuck's own terminals, where it is the agent that types. A variable is easily unset. */
export function isInsideShuck(): boolean {
  if (process.env[TAG_VARIABLE]) return true;
  if (IS_WINDOWS) return isInLeadersConsole();
  for (let info = processes.read(process.ppid), count = 0; info && count < MAX_ANCESTORS; count++) {
    if (isLeader(info.pid) || hasTag(info.pid)) return true;
    info = processes.read(info.parent);
  }
  return isLeader(system.libc().getsid(0));
}
