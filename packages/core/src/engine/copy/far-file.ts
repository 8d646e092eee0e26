/** A file at the terminal's shell. The helper holds its path in `p`, and that of the unchecked copy in `t`. */
import { Broken, type Channel, MAX_LINE, READS, type Reply } from './channel.js';

export interface Status {
  mode: number;
  size: number;
}

/** A small file is read at once, since those under /proc and /sys do not know their size. */
export const BLOCK_UNIT = 4096;
const MOST_OF_SMALL = 1024 * 1024;
/** An escape is four characters for a byte. */
const NAME_PIECE = 150;

const SET_UP = [
  `export LC_ALL=C;unset BLOCK_SIZE LS_BLOCK_SIZE;set -f;umask 77;t=`,
  // A second hang-up, or a Ctrl+C that is meant for the shell, must not stop the removal.
  `q(){ trap '' 1 2 3 15;rm -f "$t";};trap q 0;trap 'q;exit' 1 15;trap '' XFSZ`,
  'f(){ R=$1;false;}',
  'h(){ sha256sum||shasum -a 256||sha256;}',
  's(){ set -- $(ls -lndL "$1");R="$1 $2 $3 $4 $5";}',
  'echo|base64|base64 -d>/dev/null&&:|h>/dev/null||f "the shell has no base64, or no sha256sum"',
].join(';');

/** It reads to the end after a failure too, so that no data is left for the next reader. Only cat names a failed write's cause. */
const APPEND = `w(){ $1;m "0;${READS}";R=$(tr -d '#)'|{ base64 -d||cat>/dev/null;}|{ cat>>"$t"||{ cat>/dev/null;false;};} 2>&1);e=$?;stty echo;[ $e = 0 ]&&s "$t";}`;

/** Only GNU's cp can do this, and others refuse the option. */
const KEEP_ATTRIBUTES = 'cp --attributes-only --preserve=xattr "$p" "$t" 2>/dev/null';

const FOLLOW_LINKS = `i=0;while [ -h "$p" ]&&[ $((i+=1)) -lt 41 ];do l=$(readlink "$p";echo x);l=\${l%??};case $l in /*)p=$l;;*)p=\${p%/*}/$l;;esac;done`;

/** Only a folder that cannot be written sends the copy elsewhere. A full one would fail again as the target is written. */
const placeCopy = (name: string): string =>
  `k=\${p%/*}/${name};[ -w "\${p%/*}/" ]||[ ! -e "$p" ]||k=/tmp/${name};t=$k;R=$({ set -C;true>"$k";} 2>&1)`;

const BITS = ['r', 'w', 'xs', 'r', 'w', 'xs', 'r', 'w', 'xt'];

/** From the letters of `ls -l`. */
function modeOf(letters: string): number {
  const bits = (set: boolean[]): number => set.reduce((sum, bit) => sum * 2 + Number(bit), 0);
  const special = [3, 6, 9].map((at) => /[st]/i.test(letters.charAt(at)));
  return bits([...special, ...BITS.map((set, at) => set.includes(letters[at + 1] ?? '-'))]);
}

const sizeIn = ({ text }: Reply): number => Number(text.split(' ')[4]);

export class FarFile {
  /** As the caller would name it. */
  path = '';
  /** The owner and the mode that a rename has to keep. Absent for a new file. */
  private replaced: { owner: string; mode: number; mayRename: boolean } | undefined;
  private copyPlace = '';
  /** Its content is in a variable. */
  private isHeld = false;

  private constructor(private readonly channel: Channel) {}

  /** Nothing but a leading `~/` has a meaning in `path`. */
  static async at(channel: Channel, path: string): Promise<FarFile> {
    const file = new FarFile(channel);
    const isInHome = path.startsWith('~/');
    await file.run(SET_UP);
    await file.run(isInHome ? 'p=$HOME' : 'p=');
    await file.addToPath(isInHome ? path.slice(1) : path.replace(/^(?!\/)/, './'));
    file.path = path;
    return file;
  }

  async openToRead(): Promise<Status> {
    const reply = await this.run(
      'if [ ! -e "$p" ];then f "no such file";elif [ ! -f "$p" ];then f "it is no regular file";elif [ ! -r "$p" ];then f "permission denied";else s "$p";fi',
    );
    const mode = modeOf(reply.text);
    if (sizeIn(reply) > BLOCK_UNIT) return { mode, size: sizeIn(reply) };
    const { text } = await this.run(
      `V=$({ { head -c ${MOST_OF_SMALL + 1} <"$p"||echo - >&3;}|base64;} 3>&1);case $V in *-*)f "it could not be read";;*)R=$(echo "$V"|base64 -d|wc -c);;esac`,
    );
    if (Number(text) > MOST_OF_SMALL)
      throw new Broken('it is longer than its size says. Copy it there first');
    await this.run('r(){ echo "$V"|base64 -d;}');
    this.isHeld = true;
    return { mode, size: Number(text) };
  }

  /** `from` and `length` are multiples of the unit. Nothing if the block has not arrived whole. */
  async read(from: number, length: number, size: number): Promise<Buffer | undefined> {
    const [skip, count] = [from / BLOCK_UNIT, length / BLOCK_UNIT];
    const command = this.isHeld
      ? `r|tail -c +${from + 1}|head -c ${length}`
      : `dd bs=${BLOCK_UNIT} skip=${skip} count=${count} <"$p"`;
    // A terminal passes text with no line ends several times as fast.
    const { output } = await this.channel.ask(`${command}|base64|tr -d '\\n'`, true);
    const bytes = Buffer.from(output, 'base64');
    const wanted = Math.min(length, size - from);
    // A log may have grown since.
    const hasLength = bytes.length === wanted || (wanted < length && bytes.length > wanted);
    // Another job's line has a line end, which the decoder passes over.
    if (hasLength && output.length === Math.ceil(bytes.length / 3) * 4) return bytes.subarray(0, wanted);
    this.channel.keepStrays(output);
    this.channel.hasDroppedOutput ||= bytes.length > wanted;
    return undefined;
  }

  async hashOfFirst(size: number): Promise<string> {
    const whole = `l=$(h<"$p");s "$p";if [ "\${R##* }" = ${size} ];then echo "$l";else head -c ${size} <"$p"|h;fi`;
    return (await this.run(`R=$(${this.isHeld ? 'r|h' : whole})`)).text.slice(0, 64);
  }

  /** A folder takes the file under `name`. */
  async openToWrite(name: string, mayBeFolder: boolean): Promise<void> {
    if ((await this.channel.ask('[ -d "$p" ]')).isOk) {
      if (!mayBeFolder)
        throw new Broken('its target is a folder. End that with a slash, so that the policy sees the file');
      await this.addToPath(`/${name}`);
      this.path = `${this.path.replace(/\/$/, '')}/${name}`;
    }
    await this.run(`${FOLLOW_LINKS};${APPEND}`);
    const { text } = await this.run(
      'if [ -h "$p" ];then f "too many links";elif [ ! -e "$p" ];then :;elif [ ! -f "$p" ];then f "it is no regular file";elif [ ! -w "$p" ];then f "permission denied";else s "$p";fi',
    );
    const copyName = `.shuck-${this.channel.tag}`;
    await this.run(placeCopy(copyName));
    const isBeside = (await this.channel.ask(`[ "\${t%/*}" = "\${p%/*}" ]`)).isOk;
    this.copyPlace = isBeside ? `${copyName} in the same folder` : `/tmp/${copyName}`;
    const [letters = '', links, user, group] = text.split(' ');
    // These signs stand for an access list and for macOS's extended attributes, which a rename would lose.
    const mayRename = isBeside && links === '1' && !/[+@]$/.test(letters);
    this.replaced = text ? { owner: `${user}:${group}`, mode: modeOf(letters), mayRename } : undefined;
  }

  /** Says whether the copy then has `size` bytes. Otherwise some were lost on the way. */
  async append(bytes: Buffer, size: number, patienceMs: number): Promise<boolean> {
    const { channel } = this;
    const text = bytes.toString('base64');
    const isBurst = channel.takesBursts;
    const width = MAX_LINE - 4;
    const lines = Array.from({ length: Math.ceil(text.length / width) }, (_, at) =>
      text.slice(at * width, (at + 1) * width),
    );
    await this.run(isBurst ? 'w "stty -echo"' : 'w :');
    const reply = await channel.send(lines, patienceMs, isBurst);
    if (reply && !reply.isOk) throw new Broken(reply.text.toLowerCase() || 'it could not be written');
    return reply !== undefined && sizeIn(reply) === size;
  }

  async startAgain(): Promise<void> {
    await this.channel.reset();
    await this.run('R=$({ true>"$t";} 2>&1)');
  }

  async hashOfCopy(): Promise<string> {
    return (await this.run('R=$(h<"$t")')).text.slice(0, 64);
  }

  /** `mode` is for a new file. Gives what went wrong after the target was touched. */
  async commit(mode: number): Promise<string | undefined> {
    const { replaced, channel } = this;
    const owning = replaced ? `${KEEP_ATTRIBUTES};chown ${replaced.owner} "$t"&&` : '';
    const rename = `R=$({ ${owning}chmod ${(replaced?.mode ?? mode).toString(8)} "$t"&&mv -f "$t" "$p";} 2>&1)`;
    if (!replaced) return void (await this.run(rename));
    if (replaced.mayRename && (await channel.ask(rename)).isOk) return undefined;
    const { isOk, text } = await channel.ask(
      `trap '' 1 2 3 15;t=;R=$(cat "$k" 2>&1 >"$p")&&rm -f "$k";e=$?;trap 'q;exit' 1 15;[ $e = 0 ]`,
    );
    return isOk ? undefined : `${text.toLowerCase()}. The whole, checked copy is ${this.copyPlace}`;
  }

  private async addToPath(text: string): Promise<void> {
    const bytes = Buffer.from(text);
    const spelt = (byte: number): string =>
      /[\w./]/.test(String.fromCharCode(byte))
        ? String.fromCharCode(byte)
        : `\\${byte.toString(8).padStart(3, '0')}`;
    for (let at = 0; at < bytes.length; at += NAME_PIECE) {
      const piece = Array.from(bytes.subarray(at, at + NAME_PIECE), spelt).join('');
      await this.run(`l=$(printf '${piece}x');p=$p\${l%x}`);
    }
  }

  private async run(command: string): Promise<Reply> {
    const reply = await this.channel.ask(command);
    if (!reply.isOk) throw new Broken(reply.text.toLowerCase() || 'a command over there has failed');
    return reply;
  }
}
