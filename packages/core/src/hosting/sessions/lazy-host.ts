import { lazy } from '../../lazy.js';
import type { LazyHost } from '../host/host.js';
import type { LocalHost } from './local-host.js';

/** The engine is loaded only once a program is to run in this process. */
export function lazyHost(
  options: () => ConstructorParameters<typeof LocalHost>[0],
): LazyHost & { loaded: LocalHost | undefined } {
  const host = {
    loaded: undefined as LocalHost | undefined,
    get: lazy(async (): Promise<LocalHost> => {
      host.loaded = new (await import('./local-host.js')).LocalHost(options());
      return host.loaded;
    }),
  };
  return host;
}
