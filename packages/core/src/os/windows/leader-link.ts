/** Starts the leader in a pseudo console, and is the way to it. */
import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { type Ended, LEADER_ROLE, type Leader, linesFrom, send } from './protocol.js';
import type { PseudoConsole } from './pseudo-console.js';

const living = new Set<LeaderLink>();

/** This comes before the consoles close, which a question would take for its end-of-file. */
process.on('exit', () => {
  for (const link of living) link.kill();
});

export class LeaderLink {
  private readonly token = crypto.randomUUID();
  private readonly pipe = String.raw`\\.\pipe\shuck-${crypto.randomUUID()}`;
  private readonly server: Server;
  private readonly answers: ((answer: unknown) => void)[] = [];
  private readonly unsent: unknown[] = [];
  private socket: Socket | undefined;
  private pid: number | undefined;
  private isGone = false;
  private onStarted: (hasConnected: boolean) => void = () => {};

  /** `onEnded` gets nothing if the leader has gone before its program's end. */
  constructor(private readonly onEnded: (ended?: Ended) => void) {
    this.server = createServer((socket) => this.accept(socket));
  }

  /** Says whether it has connected. If not, it has been sent nothing, and can be started in another console. */
  async startIn(console: PseudoConsole): Promise<boolean> {
    const [{ LEADER_FILE }] = await Promise.all([
      import('./leader.js'),
      this.server.listening || once(this.server.listen(this.pipe), 'listening'),
    ]);
    const env = {
      SHUCK_PIPE: this.pipe,
      SHUCK_PIPE_TOKEN: this.token,
      SystemRoot: process.env.SystemRoot ?? '',
    };
    const hasConnected = new Promise<boolean>((resolve) => {
      this.onStarted = resolve;
    });
    living.add(this);
    this.pid = await console.run(`"${process.execPath}" "${LEADER_FILE}" ${LEADER_ROLE}`, env, () => {
      living.delete(this);
      this.pid = undefined;
      this.onStarted(false);
    });
    return hasConnected;
  }

  /** Nothing once the leader has gone. */
  ask<Name extends keyof Leader>(
    ...request: [Name, ...Parameters<Leader[Name]>]
  ): Promise<Awaited<ReturnType<Leader[Name]>> | undefined> {
    if (this.isGone) return Promise.resolve(undefined);
    if (this.socket) send(this.socket, request);
    else this.unsent.push(request);
    return new Promise((resolve) => this.answers.push(resolve as never));
  }

  /** Its job ends with it, unless the program has ended by itself. */
  kill(): void {
    try {
      if (this.pid) process.kill(this.pid);
    } catch {
      // It has just left.
    }
  }

  unref(): void {
    this.socket?.unref();
  }

  close(): void {
    if (this.isGone) return;
    this.isGone = true;
    // It leaves by itself now, and its id may pass to another process before that is heard of.
    if (this.socket) this.pid = undefined;
    this.server.close();
    this.socket?.destroy();
    for (const answer of this.answers.splice(0)) answer(undefined);
    this.onEnded();
  }

  /** Any user can open a pipe to read it, and the launch may hold secrets. So nothing is sent before the token has come. */
  private accept(socket: Socket): void {
    const lines = linesFrom(socket.unref());
    lines.once('line', (first: string) => {
      if (first !== JSON.stringify({ token: this.token })) return void socket.destroy();
      this.socket = socket.ref().on('close', () => this.close());
      this.server.close();
      this.onStarted(true);
      for (const request of this.unsent.splice(0)) send(socket, request);
      lines.on('line', (line: string) => {
        const { ended, answer } = JSON.parse(line);
        if (ended) this.onEnded(ended);
        else this.answers.shift()?.(answer);
      });
    });
  }
}
