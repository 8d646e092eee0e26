import { existsSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { readOnce, tryRead } from '../descriptors.js';
import { quote, ShuckError } from '../errors.js';
import type { Launch } from '../os/device.js';
import { system } from '../os/system.js';
import { profileOf } from '../programs/profile.js';

const PERLS = ['/usr/bin/perl', '/usr/local/bin/perl'];

export const INTERPRETER_CURE =
  'If it is a script, check that its #! line names an installed interpreter and does not end in CRLF';

export const findPerl = (): string | undefined => PERLS.find((path) => existsSync(path));

/** The system's own error would not name the interpreter. */
function checkedInterpreter(path: string, cwd: string): string | undefined {
  const [, interpreter] = /^#![ \t]*([^ \t\n]+)/.exec(readOnce(path, 256)?.toString() ?? '') ?? [];
  if (interpreter === undefined || existsSync(resolve(cwd, interpreter))) return interpreter;
  const reason = `its interpreter ${quote(interpreter)} does not exist`;
  throw new ShuckError(
    'NOT_EXECUTABLE',
    `The command ${quote(path)} could not start: ${reason}. ${INTERPRETER_CURE}`,
  );
}

/** A larger file is not worth reading, since the session leader costs only a few milliseconds. */
const LARGEST_READ = 256 * 1024;
const STARTS_PROGRAMS = /(?:fork|spawnp?|popen|exec[lv]p?e?|\0_?(?:system|daemon|clone|dlopen))\0/;

let lastRead = { version: '', startsPrograms: true };

/** Whatever its name, a program that imports one of the C library's ways to start another may do so. */
function mayStartJobs(path: string): boolean {
  const stats = profileOf(path).runsOtherPrograms ? undefined : tryRead(() => statSync(path));
  if (!stats || stats.size > LARGEST_READ) return true;
  const version = `${path} ${stats.ino} ${stats.ctimeMs}`;
  if (version !== lastRead.version) {
    const file = tryRead(() => readFileSync(path, 'latin1'));
    lastRead = { version, startsPrograms: file === undefined || STARTS_PROGRAMS.test(file) };
  }
  return lastRead.startsPrograms;
}

/**
 * A program that may start background jobs runs under shuck's session leader, so that they outlive it. So does every
 * program where only the leader would say why it could not start.
 */
export function withSessionLeader(launch: Launch, path: string): Launch {
  const isScript = checkedInterpreter(path, launch.cwd) !== undefined;
  const perl = isScript || !system.reportsFailedExec || mayStartJobs(path) ? findPerl() : undefined;
  return perl ? { ...launch, sessionLeader: [perl] } : launch;
}
