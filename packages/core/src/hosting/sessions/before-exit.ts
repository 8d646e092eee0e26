import type { Terminal } from '../../engine/terminal/terminal.js';

const terminals = new Set<Terminal>();

function closeAll(): void {
  for (const terminal of terminals) terminal.close().catch(() => {});
}

/** A terminal that nobody has asked to keep does not keep this process alive. It still gets its Ctrl+C before that ends. */
export function closeBeforeExit(terminal: Terminal): void {
  terminal.unref();
  if (terminals.size === 0) process.on('beforeExit', closeAll);
  terminals.add(terminal);
  terminal.listen(({ type }) => {
    if (type === 'closed' && terminals.delete(terminal) && terminals.size === 0)
      process.off('beforeExit', closeAll);
  });
}
