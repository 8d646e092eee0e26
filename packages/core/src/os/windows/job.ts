/** The job object that holds the program and all that it starts. If the leader dies, Windows ends them. */
import { setTimeout as sleep } from 'node:timers/promises';
import { type Launch, LEADER_TITLE } from '../device.js';
import { lazyDll, pointerIn } from '../platform/dll.js';

const kernel = lazyDll('kernel32.dll', {
  CreateJobObjectW: 'intptr_t (void *, str16)',
  AssignProcessToJobObject: 'int (intptr_t, intptr_t)',
  SetInformationJobObject: 'int (intptr_t, int, void *, uint32)',
  QueryInformationJobObject: 'int (intptr_t, int, void *, uint32, void *)',
  TerminateJobObject: 'int (intptr_t, uint32)',
  CreateProcessW: 'int (str16, void *, void *, void *, int, uint32, void *, str16, void *, void *)',
  ResumeThread: 'uint32 (intptr_t)',
  TerminateProcess: 'int (intptr_t, uint32)',
  WaitForSingleObject: 'uint32 (intptr_t, uint32)',
  GetExitCodeProcess: 'int (intptr_t, void *)',
  GetLastError: 'uint32 ()',
});

const PROCESS_LIST = 3;
const EXTENDED_LIMITS = { type: 9, bytes: 144, flagsAt: 16 };
/** A program that asks to start another outside its job would otherwise fail. */
const BREAKAWAY_OK = 0x800;
const KILL_ON_JOB_CLOSE = 0x2000;
const STARTUP_INFO = { bytes: 104, flagsAt: 60, handlesAt: 80 };
const USE_STANDARD_HANDLES = 0x100;
const SUSPENDED_WITH_UNICODE_VARIABLES = 0x4 | 0x400;
const FOR_EVER = 0xffff_ffff;
const MAX_PROCESSES = 4096;
const KILL_PATIENCE_MS = 1000;

const CAUSES: Record<number, string> = {
  5: 'access is denied',
  193: 'it is no program for this version of Windows',
  206: 'its arguments are too long',
  216: 'it is no program for this version of Windows',
  740: 'it needs an administrator, so run shuck as one',
};

function failure(): Error {
  const code = kernel().GetLastError();
  return new Error(CAUSES[code] ?? `Windows has given the error ${code}`);
}

const wide = (text: string): Buffer => Buffer.from(`${text}\0`, 'utf16le');

/** Windows wants them in order, whatever their letter case. */
const variablesOf = (env: Launch['env']): Buffer =>
  wide(
    Object.keys(env)
      .sort((one, other) => (one.toUpperCase() < other.toUpperCase() ? -1 : 1))
      .map((name) => `${name}=${env[name]}\0`)
      .join(''),
  );

function startupInfo(handles: number[]): Buffer {
  const info = Buffer.alloc(STARTUP_INFO.bytes);
  info.writeUInt32LE(info.length);
  info.writeUInt32LE(USE_STANDARD_HANDLES, STARTUP_INFO.flagsAt);
  for (const [index, handle] of handles.entries())
    info.writeBigInt64LE(BigInt(handle), STARTUP_INFO.handlesAt + index * 8);
  return info;
}

export class Job {
  /** By its name a command knows that it runs inside shuck. */
  private readonly handle = kernel().CreateJobObjectW(null, `${LEADER_TITLE}-${process.pid}`);

  /**
   * Gives the exit code to come. Node cannot start a program suspended, and one that ran before it was in the job could
   * start another outside it.
   */
  start({ file, args, cwd, env }: Launch, standardHandles: number[]): Promise<number> {
    const [line, started] = [wide([`"${file}"`, ...args].join(' ')), Buffer.alloc(24)];
    const [flags, info] = [SUSPENDED_WITH_UNICODE_VARIABLES, startupInfo(standardHandles)];
    this.limit(BREAKAWAY_OK | KILL_ON_JOB_CLOSE);
    if (!kernel().CreateProcessW(file, line, null, null, 1, flags, variablesOf(env), cwd, info, started))
      throw failure();
    const program = pointerIn(started);
    if (!kernel().AssignProcessToJobObject(this.handle, program)) {
      const error = failure();
      kernel().TerminateProcess(program, 1);
      throw error;
    }
    kernel().ResumeThread(pointerIn(started, 8));
    return new Promise((resolve) =>
      kernel().WaitForSingleObject.async(program, FOR_EVER, () => {
        const code = Buffer.alloc(4);
        kernel().GetExitCodeProcess(program, code);
        resolve(code.readUInt32LE());
      }),
    );
  }

  pids(): number[] {
    const list = Buffer.alloc(8 + MAX_PROCESSES * 8);
    kernel().QueryInformationJobObject(this.handle, PROCESS_LIST, list, list.length, null);
    return Array.from({ length: list.readUInt32LE(4) }, (_, at) => list.readUInt32LE(8 + at * 8));
  }

  /** From now on its programs outlive the leader. */
  release(): void {
    this.limit(BREAKAWAY_OK);
  }

  async end(): Promise<void> {
    kernel().TerminateJobObject(this.handle, 1);
    // Until then they hold their files and folders.
    for (
      const until = performance.now() + KILL_PATIENCE_MS;
      this.pids().length > 0 && performance.now() < until;
    )
      await sleep(5);
  }

  private limit(flags: number): void {
    const { type, bytes, flagsAt } = EXTENDED_LIMITS;
    const limits = Buffer.alloc(bytes);
    limits.writeUInt32LE(flags, flagsAt);
    kernel().SetInformationJobObject(this.handle, type, limits, bytes);
  }
}
