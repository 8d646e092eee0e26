import type { ViewerHost } from '@shuck/core/internal';
import type { Peer } from '@shuck/core/sharing';
import { LINK_KEY, type Listed, type SignIn, type ToPage, type Welcome } from './protocol.js';
import { isSameSecret } from './secrets.js';

/** Of those that have gone, the page lists so many from each host. */
const MOST_GONE = 50;

export interface Access {
  host: ViewerHost;
  /** It opens every terminal. Any other key can only be a link's, which opens one. */
  key?: string;
  /** That key is the server's token, which a person may be asked for. */
  asksForToken?: boolean;
  /** Whoever has that key is the owner, and may approve. */
  isOwners?: boolean;
  /** Unnamed terminals belong to their callers, until those ask for a person. */
  namedOnly?: boolean;
  recordDir?: string;
  signIns?: OwnersSignIns;
}

export interface OwnersSignIns {
  list(): Promise<SignIn[]>;
  end(id: string): Promise<void>;
}

/** A failure is no empty list, since that would say that the terminals are gone. */
async function listOrWhyNot(
  host: ViewerHost,
  query: Parameters<ViewerHost['list']>[0],
): Promise<{ terminals: Listed[]; missing?: string }> {
  let missing: string | undefined;
  const onMissing = (why: string): void => {
    missing = why;
  };
  const listed = await host.list({ ...query, onMissing }).catch((error) => onMissing(error.message) ?? []);
  return { terminals: listed.map(({ idleSecs, ...terminal }) => terminal), missing };
}

/** What a page's keys open. A tab that is signed in can follow a link too, and so has two. */
export async function signIn(
  { host, key: masterKey, asksForToken = false, isOwners = false, signIns }: Access,
  key: string,
  link: string,
  peer: () => Promise<Peer>,
): Promise<Welcome | (ToPage & { type: 'refused' | 'unchecked' })> {
  const opensAll = (given: string): boolean => Boolean(masterKey && isSameSecret(given, masterKey));
  const takesToken = asksForToken && Boolean(masterKey);
  const all = {
    type: 'welcome',
    scope: 'all',
    isOwner: isOwners,
    isServers: asksForToken,
    hasSignIns: isOwners && signIns !== undefined,
  } as const;
  if (opensAll(link)) return { ...all, linked: 'all' };
  const { terminals: [found] = [], missing } = LINK_KEY.test(link)
    ? await listOrWhyNot(host, { linkKey: link })
    : {};
  const linked = found && { id: found.sessionId, instance: found.instance };
  if (opensAll(key)) return { ...all, linked, unchecked: missing };
  // A client may be handed this link in a dialog, and MCP forbids one there that opens anything by itself.
  if (linked && !takesToken && (await peer()) !== 'own')
    return { type: 'refused', takesToken, hasNoToken: false, isOtherUser: true };
  if (linked) return { type: 'welcome', scope: 'one', isOwner: false, linked, takesToken };
  if (missing) return { type: 'unchecked', why: missing };
  return { type: 'refused', takesToken, hasNoToken: asksForToken && !masterKey };
}

/** The terminals that a page which was so welcomed may see. */
export function listFor(
  { host, namedOnly }: Access,
  { scope, linked }: Welcome,
): ReturnType<typeof listOrWhyNot> {
  if (scope === 'all') return listOrWhyNot(host, { namedOnly, orLinked: true, withGone: MOST_GONE });
  return listOrWhyNot(host, { instance: typeof linked === 'object' ? linked.instance : '', withGone: true });
}
