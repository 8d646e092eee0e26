import { createRequire } from 'node:module';

/** Each result is a number. A handle is declared as `intptr_t`, so that it is one too. */
type Calls<Name extends string> = Record<
  Name,
  ((...args: unknown[]) => number) & { async(...args: unknown[]): void }
>;

export const loadKoffi = (): typeof import('koffi') => createRequire(import.meta.url)('koffi');

/** Functions of a Windows library, each declared as its result and its parameters. It is loaded on first use. */
export function lazyDll<Name extends string>(file: string, calls: Record<Name, string>): () => Calls<Name> {
  let loaded: Calls<Name> | undefined;
  function load(): Calls<Name> {
    const library = loadKoffi().load(file);
    const entries = Object.entries<string>(calls);
    return Object.fromEntries(
      entries.map(([name, types]) => [name, library.func(types.replace('(', ` ${name}(`))]),
    ) as unknown as Calls<Name>;
  }
  return () => {
    loaded ??= load();
    return loaded;
  };
}

/** For a result that is a handle or an address. */
export const pointerIn = (buffer: Buffer, at = 0): bigint => buffer.readBigInt64LE(at);
