// Starts children as libuv does on macOS, where it makes each descriptor that a child is given a blocking one.
const childProcess = require('node:child_process');
const { O_NONBLOCK } = require('node:fs').constants;

const [F_GETFL, F_SETFL] = [3, 4];

if (process.platform === 'linux') {
  const fcntl = require('koffi').load('libc.so.6').func('int fcntl(int, int, ...)');
  const spawnAsLinuxDoes = childProcess.spawn;
  childProcess.spawn = (...given) => {
    const stdio = given.at(-1)?.stdio;
    for (const fd of Array.isArray(stdio) ? stdio.filter(Number.isInteger) : [])
      fcntl(fd, F_SETFL, 'int', fcntl(fd, F_GETFL, 'int', 0) & ~O_NONBLOCK);
    return spawnAsLinuxDoes(...given);
  };
}
