/** The prompts of sqlite3 and mysql look the same inside a transaction, so only the statements show that one is open. */

interface Dialect {
  prompt: RegExp;
  /** A comment to the end of the line, the start of a quote or a comment, a word, or any other sign. */
  token: RegExp;
  backslashEscapes: boolean;
  /** A line of the client's own that ends its connection. */
  leaves: RegExp;
  /** What the client prints when it gives up the rest of a line, if it does. */
  failure?: RegExp;
}

const SQLITE: Dialect = {
  prompt: /^sqlite>$/,
  token: /--.*|\/\*|[\p{L}\p{N}_$]+|\S/gu,
  backslashEscapes: false,
  leaves: /^\.(?:q(?:uit?|u)?|ex(?:it?)?|op(?:en?)?)(?:\s|$)/,
  failure: /[\r\n](?:Parse error|Runtime error|Error)\b/,
};
const MYSQL: Dialect = {
  prompt: /^(?:mysql|MariaDB .*|MySQL .*)>$/,
  token: /(?:--\s|#).*|\/\*|\\[gG]|[\p{L}\p{N}_]+|\S/gu,
  backslashEscapes: true,
  leaves: /^\s*(?:exit|quit|\\q)\s*;?\s*$/i,
};

/** A map, since it is asked about every word, and an object would have an answer for "constructor". */
const CLOSERS = new Map(Object.entries({ "'": "'", '"': '"', '`': '`', '/*': '*/' }));
const KEPT_WORDS = 8;
const MAX_SAVEPOINTS = 1000;
const TRIGGER = /^(?:explain (?:query plan )?)?create (?:temp(?:orary)? )?trigger\b/;
const COMMITS_BY_ITSELF = /^(?:(?:create|drop) (?!temporary)|alter|truncate|rename|grant|revoke|lock)\b/;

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

  private constructor(readonly dialect: Dialect) {}

  static at(prompt: string): SqlSession | undefined {
    const dialect = [SQLITE, MYSQL].find((one) => one.prompt.test(prompt));
    return dialect && new SqlSession(dialect);
  }

  /** A line `continues` a statement if the client showed its continuation prompt. Says whether it ends a transaction. */
  add(line: string, continues: boolean): boolean {
    this.hasEnded = false;
    if (continues || !this.takeClientCommand(line)) this.split(line);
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
      this.closer = token === '[' && this.dialect === SQLITE ? ']' : CLOSERS.get(token);
      at = this.pastQuote(line, match.index + token.length);
      if (isEnd) this.endStatement();
      else if (!/^(?:--|#.|\/\*)/.test(token))
        this.take(line.slice(match.index, Math.min(at, match.index + 200)));
    }
  }

  private takeClientCommand(line: string): boolean {
    Object.assign(this, { closer: undefined, first: [], last: [] });
    if (this.dialect === SQLITE) return /^[.#]/.test(line);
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
    else this.followMysql(statement);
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

  private followMysql(statement: string): void {
    const [, autocommit] =
      /^set (?:session |@ @ (?:session \. )?)?autocommit (?:: )?= (\w+)/.exec(statement) ?? [];
    if (autocommit) this.autocommits = !['0', 'off', 'false'].includes(autocommit);
    const begins = /^(?:begin(?: work)?$|start transaction\b|(?:commit|rollback)(?: work)? and chain)/.test(
      statement,
    );
    const writes = !this.autocommits && /^(?:insert|update|delete|replace)\b/.test(statement);
    const ends = /^(?:commit|rollback(?!.* to ))\b/.test(statement) || COMMITS_BY_ITSELF.test(statement);
    if (begins || writes) this.isInTransaction = true;
    else if (ends || (autocommit && this.autocommits)) this.isInTransaction = false;
  }
}
