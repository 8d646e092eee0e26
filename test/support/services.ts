import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, copyFileSync, existsSync, mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, onTestFinished } from 'vitest';
import { pathOf } from './programs.js';
import { eventually, freePort, scratch } from './system.js';

const isRoot = process.getuid() === 0;

/** The options that start a program as an ordinary user, even when the tests run as root. */
export const UNPRIVILEGED = isRoot ? { uid: 65534, gid: 65534 } : {};

/**
 * For what is costly to start. The first test of a file to call the returned function starts it, and the others get
 * the same one. `start` is given a way to have it stopped when the file ends.
 */
export function oncePerFile(start) {
  const stops = [];
  let started = null;
  afterAll(() => Promise.all(stops.map((stop) => stop())));
  return () => {
    started ??= start((stop) => stops.push(stop));
    return started;
  };
}

/** A child process that is stopped when the test ends. */
export function daemon(file, args, options = {}, atEnd = onTestFinished) {
  const child = spawn(file, args, { stdio: 'ignore', ...options });
  const exited = once(child, 'exit');
  atEnd(async () => {
    child.kill(options.killSignal);
    await exited;
  });
  return Object.assign(child, { exited });
}

/** A copy costs a tenth of what initdb does, so the first test to need a cluster makes one for all. */
function emptyCluster() {
  const link = join(process.env.TESTS_SHARE, 'postgres');
  if (existsSync(link)) return link;
  const cwd = mkdtempSync(`${link}-`);
  chmodSync(cwd, 0o777);
  execFileSync(pathOf('initdb'), ['-N', '-A', 'trust', '-U', 'postgres', '-D', 'data'], {
    cwd,
    ...UNPRIVILEGED,
  });
  // The link comes last, so that no worker copies half a cluster. Another may have been quicker.
  try {
    symlinkSync(cwd, link);
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
  }
  return cwd;
}

/** Gives psql's environment for a new server with the database `mydb` and its table `users`. */
export async function postgres() {
  const cwd = scratch();
  chmodSync(cwd, 0o777);
  execFileSync('cp', ['-Rp', join(emptyCluster(), 'data'), cwd]);
  daemon(pathOf('postgres'), ['-F', '-D', 'data', '-k', cwd, '-c', 'listen_addresses='], {
    cwd,
    killSignal: 'SIGINT',
    ...UNPRIVILEGED,
  });
  const env = { PGHOST: cwd, PSQL_HISTORY: '/dev/null', PSQLRC: '/dev/null' };
  const sql = (database, statement) =>
    spawnSync('psql', ['-U', 'postgres', '-Atc', statement, database], {
      env: { ...process.env, ...env },
      encoding: 'utf8',
    });
  await eventually(() => sql('postgres', 'create database mydb').status === 0);
  sql('mydb', 'create table users (id int)');
  return { env, query: (statement) => sql('mydb', statement).stdout.trim() };
}

/** Gives redis-cli's arguments. */
export async function redis() {
  const socket = join(scratch(), 'redis');
  daemon(pathOf('redis-server'), ['--port', '0', '--unixsocket', socket, '--save', '']);
  await eventually(() => existsSync(socket));
  return ['-s', socket];
}

/** A Redis that can be stopped, and started again on the same port. */
export async function redisOnPort(password = '') {
  const port = String(await freePort());
  let child = null;
  async function start() {
    child = daemon(pathOf('redis-server'), [
      '--bind',
      '127.0.0.1',
      '--port',
      port,
      '--save',
      '',
      '--requirepass',
      password,
    ]);
    await eventually(() => /PONG|NOAUTH/.test(spawnSync('redis-cli', ['-p', port, 'ping']).stdout));
  }
  await start();
  return {
    url: `redis://${password && `default:${password}@`}127.0.0.1:${port}`,
    start,
    stop: () => child.kill('SIGKILL') && child.exited,
  };
}

/** Gives ssh's arguments for a host that it does not know yet, and a key with this passphrase. Over there, SIDE is `remote`. */
export async function sshd(passphrase, atEnd = onTestFinished) {
  const folder = mkdtempSync(join(process.env.TESTS_SHARE, 'sshd-'));
  const at = (name) => join(folder, name);
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', at('host')]);
  // The default number of rounds is meant to make every use of the passphrase slow.
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-a', '1', '-N', passphrase, '-f', at('user')]);
  if (isRoot) mkdirSync('/run/sshd', { recursive: true });
  const port = String(await freePort());
  const settings = (all) => Object.entries(all).flatMap(([name, value]) => ['-o', `${name}=${value}`]);
  const server = {
    ListenAddress: '127.0.0.1',
    AuthorizedKeysFile: at('user.pub'),
    PidFile: at('pid'),
    StrictModes: 'no',
    PrintMotd: 'no',
    PrintLastLog: 'no',
    SetEnv: `HOME=${folder} SIDE=remote`,
    // The default one takes most of the time of a login.
    KexAlgorithms: 'curve25519-sha256',
  };
  daemon(
    pathOf('sshd'),
    ['-D', '-f', '/dev/null', '-p', port, '-h', at('host'), ...settings(server)],
    {},
    atEnd,
  );
  await eventually(() => existsSync(at('pid')));
  const client = { UserKnownHostsFile: '/dev/null', IdentityAgent: 'none', LogLevel: 'ERROR' };
  return ['-F', '/dev/null', '-p', port, '-i', at('user'), ...settings(client), '127.0.0.1'];
}

/** Gives podman's arguments, under which it has a BusyBox container called `box`. No image is pulled. */
export function container(atEnd = onTestFinished) {
  const folder = mkdtempSync(join(process.env.TESTS_SHARE, 'podman-'));
  const bin = join(folder, 'root/bin');
  mkdirSync(bin, { recursive: true });
  copyFileSync(pathOf('busybox'), join(bin, 'busybox'));
  for (const name of ['sh', 'id', 'uname', 'sleep', 'false', 'ls']) symlinkSync('busybox', join(bin, name));
  const args = [
    ...['--root', join(folder, 'store'), '--runroot', join(folder, 'run'), '--storage-driver', 'vfs'],
    ...['--cgroup-manager', 'cgroupfs', '--events-backend', 'none', '--runtime', 'runc'],
  ];
  const limits = ['--ulimit', 'nofile=1024:1024', '--ulimit', 'nproc=1024:1024'];
  const settings = ['--name', 'box', '--hostname', 'inside', '--network', 'none', ...limits];
  atEnd(() => spawnSync('podman', [...args, 'rm', '-f', '-t', '0', 'box']));
  execFileSync('podman', [
    ...args,
    'run',
    '-d',
    ...settings,
    '--rootfs',
    join(folder, 'root'),
    'sleep',
    '600',
  ]);
  return args;
}
