/** The command's standard output and error. A reader that has stalled must not stop the event loop, and with it every timeout. */
import { fstatSync, writeSync } from 'node:fs';

/** Node keeps a handle behind a stream that is a pipe, a socket or a terminal. */
type Stream = NodeJS.WriteStream & {
  fd: number;
  _handle?: { fd: number; setBlocking(isBlocking: boolean): void };
};

type Done = (error?: Error | null) => void;

/**
 * Node writes to a terminal in blocking mode. A pipe's mode is shared with all who have inherited it, and any Node among
 * them that starts a child makes it blocking too. So the mode is set anew for each write.
 */
function withoutBlocking(stream: Stream): Stream {
  const handle = stream._handle;
  // On Windows a handle has no descriptor, and libuv writes on a thread once it is told not to block.
  if (handle && handle.fd < 0) handle.setBlocking(stream.isTTY);
  // A terminal that Node could not open anew shares its mode with the shell's other jobs, whose reads would fail.
  if (!handle || handle.fd < 0 || (stream.isTTY && handle.fd === stream.fd)) return stream;
  const writeWhenReady = stream._write.bind(stream);

  function writeWhatFits(bytes: Buffer): number | Error {
    try {
      handle?.setBlocking(false);
      return writeSync(stream.fd, bytes);
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === 'EAGAIN' ? 0 : (error as Error);
    }
  }

  function write(bytes: Buffer, done: Done): void {
    const written = writeWhatFits(bytes);
    if (typeof written !== 'number') done(written);
    else if (written === bytes.length) done();
    // Node's own write waits for room. Then one byte fits, whatever the mode has become meanwhile.
    else
      writeWhenReady(bytes.subarray(written, written + 1), 'buffer' as BufferEncoding, (error) =>
        error ? done(error) : process.nextTick(write, bytes.subarray(written + 1), done),
      );
  }

  stream._writev = undefined;
  stream._write = (chunk: string | Buffer, encoding, done) =>
    write(typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk, done);
  return stream;
}

/** After a plain stat of a pipe, Node's next require does not follow links, and so misses packages. */
function fileOf(fd: number): string {
  const { dev, ino } = fstatSync(fd, { bigint: true });
  return `${dev} ${ino}`;
}

export const stdout: Stream = withoutBlocking(process.stdout);

/** Where both lead to one reader, they are one queue, so that a note cannot overtake the output before it. */
export const stderr: Stream =
  (stdout._handle?.fd ?? -1) >= 0 && fileOf(1) === fileOf(2) ? stdout : withoutBlocking(process.stderr);
