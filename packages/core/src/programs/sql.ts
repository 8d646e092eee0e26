/** A prompt may look the same inside a transaction, so only the statements show that one is open. */
import { profileOf } from './profile.js';
import { KNOWN_PROMPTS, SQL_PROMPT } from './prompts.js';

interface Dialect {
  /** It matches a client's prompt, or its name. */
  client: RegExp;
  /** A comment to the end of the line, the start of a quote or a comment, a word, or any other sign. */
  token: RegExp;
  backslashEscapes: boolean;
  /** A line of the client's own that ends its connection. */
  leaves: RegExp;
  /** What the client prints when it gives up the rest of a line, if it does. */
  failure?: RegExp;
  /** A line of the client's own that runs a file, if it then names each statement that has run. */
  runsFile?: RegExp;
}

const SQLITE: Dialect = {
  client: /^sqlite(?:>|3?)$/,
  token: /--.*|\/\*|[\p{L}\p{N}_$]+|\S/gu,
  backslashEscapes: false,
  leaves: /^\.(?:q(?:uit?|u)?|ex(?:it?)?|op(?:en?)?)(?:\s|$)/,
  failure: /[\r\n](?:Parse error|Runtime error|Error)\b(?!.*no transaction is active).*[\r\n]/,
};
const MYSQL: Dialect = {
  client: /^(?:mysql|MariaDB .*|MySQL .*)>$|^(?:mysql|mariadb|mycli)$/,
  token: /(?:--\s|#).*|\/\*|\\[gG]|[\p{L}\p{N}_]+|\S/gu,
  backslashEscapes: true,
  leaves: /^\s*(?:exit|quit|\\q)\s*;?\s*$/i,
};

/** PostgreSQL's, which has to do for any client that is not known. */
const STANDARD: Dialect = {
  client: /^/,
  token: /--.*|\/\*|\$(?:\p{L}\w*)?\$|[\p{L}\p{N}_$]+|\S/gu,
  backslashEscapes: false,
  runsFile: /^\s*\\(?:ir?|include(?:_relative)?)\s/,
  leaves: /^\s*(?:(?:exit|quit)\s*;?\s*$|\\(?:q|quit|c|connect)(?:\s|$)|\.(?:exit|quit))/i,
};

/** PostgreSQL's word for a statement that has begun or ended a transaction, on a line of its own. */
export const TRANSACTION_TAG: RegExp = /(?<=[\r\n])(?:BEGIN|START TRANSACTION|COMMIT|ROLLBACK)(?=[\r\n])/g;

/** They run a line with no semicolon at its end. */
const RUNS_EACH_LINE = /^(?:pg|my|lite)cli$/;

/** A map, since it is asked about every word, and an object would have an answer for "constructor". */
const CLOSERS = new Map(Object.entries({ "'": "'", '"': '"', '`': '`', '/*': '*/' }));
const KEPT_WORDS = 8;
const MAX_SAVEPOINTS = 1000;
const TRIGGER = /^(?:explain (?:query plan )?)?create (?:temp(?:orary)? )?trigger\b/;
const COMMITS_BY_ITSELF = /^(?:(?:create|drop) (?!temporary)|alter|truncate|rename|grant|revoke|lock)\b/;

const isOff = (value: string): boolean => /^(?:0|off|false|no)$/i.test(value);

/** Follows the lines that one client is given. */
export class SqlSession {
  isInTransaction = false;
  /** What ends the quote or the comment that the last line left open. */
  private closer: string | undefined;
  /** The statement's first tokens and its last two, in lower case. */
  private first: string[] = [];
  private last: string[] = [];
  private hasEnded = false;
  private delimiter = ';';
  private autocommits = true;
  /** In SQLite a savepoint can begin a transaction. These are that one, and those inside it. */
  private savepoints: string[] = [];

  private constructor(
    readonly dialect: Dialect,
    private readonly runsEachLine: boolean,
  ) {}

  /** Nothing for a reader that is known to take another language. */
  static at(prompt: string, readerName: string): SqlSession | undefined {
    const { takesSql, isRemoteRelay, isLocalRelay, isMultiplexer, isRepl, runsOtherPrograms } =
      profileOf(readerName);
    const isOtherProgram = !(isRemoteRelay || isLocalRelay || isMultiplexer) && (isRepl || runsOtherPrograms);
    const isOtherPrompt = (): boolean => KNOWN_PROMPTS.some((form) => form.test(prompt));
    if (!takesSql && (isOtherProgram || isOtherPrompt()) && !SQL_PROMPT.test(prompt)) return undefined;
    const dialect = [SQLITE, MYSQL].find(({ client }) => client.test(prompt) || client.test(readerName));
    return new SqlSession(dialect ?? STANDARD, RUNS_EACH_LINE.test(readerName));
  }

  /** A line `continues` a statement if the client showed its continuation prompt. Says whether it ends a transaction. */
  add(line: string, continues: boolean): boolean {
    this.hasEnded = false;
    if (continues || !this.takeClientCommand(line)) this.split(line);
    if (this.runsEachLine && !this.closer) this.endStatement();
    return this.hasEnded;
  }

  private split(line: string): void {
    const tokens = new RegExp(this.dialect.token);
    for (let at = this.pastQuote(line, 0); at < line.length; ) {
      tokens.lastIndex = at;
      const match = tokens.exec(line);
      if (!match) break;
      const isEnd = line.startsWith(this.delimiter, match.index) || /^\\g$/i.test(match[0]);
      const token = isEnd && !match[0].startsWith('\\') ? this.delimiter : match[0];
      this.closer = this.closerOf(token);
      at = this.pastQuote(line, match.index + token.length);
      if (isEnd) this.endStatement();
      else if (!/^(?:--|#.|\/\*)/.test(token))
        this.take(line.slice(match.index, Math.min(at, match.index + 200)));
    }
  }

  private closerOf(token: string): string | undefined {
    if (this.dialect === STANDARD && /^\$.*\$$/.test(token)) return token;
    return token === '[' && this.dialect === SQLITE ? ']' : CLOSERS.get(token);
  }

  private takeClientCommand(line: string): boolean {
    Object.assign(this, { closer: undefined, first: [], last: [] });
    if (this.dialect === SQLITE) return /^[.#]/.test(line);
    const [, autocommit] = /^\s*\\set\s+AUTOCOMMIT\s+'?(\w+)/.exec(line) ?? [];
    if (autocommit) this.autocommits = !isOff(autocommit);
    if (this.dialect === STANDARD) return /^\s*\\/.test(line);
    const [, delimiter] = /^\s*(?:delimiter|\\d)\s+(\S+)/i.exec(line) ?? [];
    this.delimiter = delimiter ?? this.delimiter;
    return delimiter !== undefined;
  }

  /** Where the open quote ends, or the line if the quote goes on. A doubled quote ends one and starts the next. */
  private pastQuote(line: string, from: number): number {
    const { closer } = this;
    const escapes = this.dialect.backslashEscapes && (closer === "'" || closer === '"');
    for (let at = from; closer && at < line.length; at += escapes && line[at] === '\\' ? 2 : 1) {
      if (!line.startsWith(closer, at)) continue;
      this.closer = undefined;
      return at + closer.length;
    }
    return closer ? line.length : from;
  }

  private take(text: string): void {
    const token = text.toLowerCase();
    if (this.first.length < KEPT_WORDS) this.first.push(token);
    this.last = [this.last.at(-1) ?? '', token];
  }

  private endStatement(): void {
    const statement = this.first.join(' ');
    // A trigger holds statements of its own, and ends only with "; end;".
    if (this.dialect === SQLITE && TRIGGER.test(statement) && this.last.join(' ') !== '; end') {
      this.take(';');
      return;
    }
    const wasOpen = this.isInTransaction;
    if (this.dialect === SQLITE)
      this.followSqlite(statement, (this.first.at(-1) ?? '').replace(/^['"`[]|['"`\]]$/g, ''));
    else if (this.dialect === MYSQL) this.followMysql(statement);
    else this.followStandard(statement);
    this.hasEnded ||= wasOpen && !this.isInTransaction;
    this.first = [];
  }

  private followSqlite(statement: string, name: string): void {
    const { savepoints } = this;
    const named = savepoints.lastIndexOf(name);
    if (/^savepoint\b/.test(statement)) {
      if ((!this.isInTransaction || savepoints.length > 0) && savepoints.length < MAX_SAVEPOINTS)
        savepoints.push(name);
      this.isInTransaction = true;
    } else if (/^release\b/.test(statement) && named >= 0) {
      savepoints.length = named;
      this.isInTransaction = named > 0;
    } else if (/^(?:commit|end|rollback(?!.* to ))\b/.test(statement)) {
      savepoints.length = 0;
      this.isInTransaction = false;
    } else this.isInTransaction ||= /^begin\b/.test(statement);
  }

  private followStandard(statement: string): void {
    const begins =
      /^(?:begin(?: (?:work|transaction|tran|isolation|read|deferrable)\b.*)?$|start transaction\b|(?:commit|rollback)\b.* and chain)/;
    const ends = /^(?:commit|end|abort|rollback(?!.* to )|prepare transaction)\b/;
    const writes =
      !this.autocommits && statement !== '' && !/^(?:select|show|table|explain)\b/.test(statement);
    if (begins.test(statement)) this.isInTransaction = true;
    else if (ends.test(statement)) this.isInTransaction = false;
    else this.isInTransaction ||= writes;
  }

  private followMysql(statement: string): void {
    const [, autocommit] =
      /^set (?:session |@ @ (?:session \. )?)?autocommit (?:: )?= (\w+)/.exec(statement) ?? [];
    if (autocommit) this.autocommits = !isOff(autocommit);
    const begins = /^(?:begin(?: work)?$|start transaction\b|(?:commit|rollback)(?: work)? and chain)/.test(
      statement,
    );
    const writes = !this.autocommits && /^(?:insert|update|delete|replace)\b/.test(statement);
    const ends = /^(?:commit|rollback(?!.* to ))\b/.test(statement) || COMMITS_BY_ITSELF.test(statement);
    if (begins || writes) this.isInTransaction = true;
    else if (ends || (autocommit && this.autocommits)) this.isInTransaction = false;
  }
}
