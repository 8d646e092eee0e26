/** Who may use a file on Windows, where that is an access list and not a mode. The lists are read and written as SDDL. */
import { lazyDll, loadKoffi, pointerIn } from './dll.js';

const kernel = lazyDll('kernel32.dll', {
  CreateDirectoryW: 'int (str16, void *)',
  CreateFileW: 'intptr_t (str16, uint32, uint32, void *, uint32, uint32, void *)',
  WriteFile: 'int (intptr_t, void *, uint32, void *, void *)',
  CloseHandle: 'int (intptr_t)',
  LocalFree: 'intptr_t (intptr_t)',
});

const advapi = lazyDll('advapi32.dll', {
  OpenProcessToken: 'int (intptr_t, uint32, void *)',
  GetTokenInformation: 'int (intptr_t, int, void *, uint32, void *)',
  ConvertSidToStringSidW: 'int (intptr_t, void *)',
  GetFileSecurityW: 'int (str16, uint32, void *, uint32, void *)',
  ConvertSecurityDescriptorToStringSecurityDescriptorW: 'int (void *, uint32, uint32, void *, void *)',
  ConvertStringSecurityDescriptorToSecurityDescriptorW: 'int (str16, uint32, void *, void *)',
});

const OWN_PROCESS = -1;
const TOKEN_QUERY = 8;
const TOKEN_USER = 1;
const OWNER_AND_LIST = 1 | 4;
const SDDL_REVISION = 1;
const GENERIC_WRITE = 0x4000_0000;
const SHARE_READ_AND_DELETE = 1 | 4;
const CREATE_ALWAYS = 2;

/** Administrators own what an elevated user makes, and could take any file anyway. */
const TRUSTED_OWNERS = ['BA', 'LA', 'SY'];
/** An entry that allows something to Everyone, Authenticated Users, Users, Interactive Users or Domain Users. */
const FOR_OTHERS = /\(A;[A-Z]*;(\w*);;;(?:WD|AU|BU|IU|DU)\)/g;
const ONLY_READS = /^(?:FR|FX|GR|GX|0x1200[8a]9)+$/;

/** `convert` leaves the address of a text that Windows has allocated. */
function textFrom(convert: (address: Buffer) => number): string {
  const address = Buffer.alloc(8);
  if (!convert(address)) return '';
  const text: string = loadKoffi().decode(address, 'str16');
  kernel().LocalFree(pointerIn(address));
  return text;
}

/** The SID of a process's user. Empty if this user may not look. */
export function userOf(processHandle: number = OWN_PROCESS): string {
  const [token, user] = [Buffer.alloc(8), Buffer.alloc(256)];
  if (!advapi().OpenProcessToken(processHandle, TOKEN_QUERY, token)) return '';
  const isRead = advapi().GetTokenInformation(
    pointerIn(token),
    TOKEN_USER,
    user,
    user.length,
    Buffer.alloc(4),
  );
  kernel().CloseHandle(pointerIn(token));
  return isRead ? textFrom((address) => advapi().ConvertSidToStringSidW(pointerIn(user), address)) : '';
}

/** All that is later made in it is private too. Says whether it was made. */
export function makePrivateFolder(path: string): boolean {
  const attributes = Buffer.alloc(24);
  attributes.writeUInt32LE(attributes.length);
  const list = `D:P(A;OICI;FA;;;${userOf()})(A;OICI;FA;;;SY)`;
  const descriptor = attributes.subarray(8);
  if (!advapi().ConvertStringSecurityDescriptorToSecurityDescriptorW(list, SDDL_REVISION, descriptor, null))
    throw new Error('No access list can be made for this user');
  const isMade = kernel().CreateDirectoryW(path, attributes);
  kernel().LocalFree(pointerIn(descriptor));
  return isMade !== 0;
}

export interface Access {
  isOwn: boolean;
  othersWrite: boolean;
  othersEnter: boolean;
}

/** A disk that keeps no lists, such as one with FAT, is open to all. */
export function accessIn(sddl: string, user: string): Access {
  const [, owner = ''] = /^O:(S-[\d-]+|\w\w)/.exec(sddl) ?? [];
  const rights = [...sddl.matchAll(FOR_OTHERS)].map(([, granted = '']) => granted);
  const hasList = /D:[A-Z]*\(/.test(sddl);
  return {
    isOwn: owner === user || TRUSTED_OWNERS.includes(owner),
    othersWrite: !hasList || rights.some((granted) => !ONLY_READS.test(granted)),
    othersEnter: !hasList || rights.length > 0,
  };
}

export function accessTo(path: string): Access {
  const descriptor = Buffer.alloc(64 * 1024);
  const { GetFileSecurityW, ConvertSecurityDescriptorToStringSecurityDescriptorW: convert } = advapi();
  const sddl = GetFileSecurityW(path, OWNER_AND_LIST, descriptor, descriptor.length, Buffer.alloc(4))
    ? textFrom((address) => convert(descriptor, SDDL_REVISION, OWNER_AND_LIST, address, null))
    : '';
  return accessIn(sddl, userOf());
}

/** Writes the file, and keeps every other writer out until this process ends. It can still be read and deleted. */
export function writeAndHold(path: string, text: string): boolean {
  const file = kernel().CreateFileW(path, GENERIC_WRITE, SHARE_READ_AND_DELETE, null, CREATE_ALWAYS, 0, null);
  if (file !== -1) kernel().WriteFile(file, Buffer.from(text), text.length, Buffer.alloc(4), null);
  return file !== -1;
}
