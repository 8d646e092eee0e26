/** A prompt may look the same inside a transaction, so only the statements show that one is open. */
import { profileOf } from './profile.js';
import { KNOWN_PROMPTS, MYSQL_SIGN, SQL_PROMPT, SQLITE_SIGN } from './prompts.js';
import { type SqlDialect, SqlSplitter, type Statement } from './sql-splitter.js';

interface Client {
  dialect: SqlDialect;
  /** It matches the client's prompt, or its name. */
  sign: RegExp;
  /** A line of the client's own that ends its connection. */
  leaves: RegExp;
  /** What the client prints when it gives up the rest of a line, if it does. */
  failure?: RegExp;
  /** A line of the client's own that runs a file, if it then names each statement that has run. */
  runsFile?: RegExp;
}

const SQLITE: Client = {
  dialect: 'sqlite',
  sign: SQLITE_SIGN,
  leaves: /^\.(?:q(?:uit?|u)?|ex(?:it?)?|op(?:en?)?)(?:\s|$)/,
  failure: /[\r\n](?:Parse error|Runtime error|Error)\b(?!.*no transaction is active).*[\r\n]/,
};
const MYSQL: Client = {
  dialect: 'mysql',
  sign: new RegExp(`${MYSQL_SIGN.source}|^mycli$`),
  leaves: /^\s*(?:exit|quit|\\q)\s*;?\s*$/i,
};

/** It has to do for any client that is not known. */
const POSTGRES: Client = {
  dialect: 'postgres',
  sign: /^/,
  runsFile: /^\s*\\(?:ir?|include(?:_relative)?)\s/,
  leaves: /^\s*(?:(?:exit|quit)\s*;?\s*$|\\(?:q|quit|c|connect)(?:\s|$)|\.(?:exit|quit))/i,
};

const clientAt = (prompt: string, name: string): Client =>
  [SQLITE, MYSQL].find(({ sign }) => sign.test(prompt) || sign.test(name)) ?? POSTGRES;

/** Nothing unless the prompt or the program's name shows a database's client. */
export const dialectAt = (prompt: string, name = ''): SqlDialect | undefined =>
  SQL_PROMPT.test(prompt) || profileOf(name).takesSql ? clientAt(prompt, name).dialect : undefined;

/** PostgreSQL's word for a statement that has begun or ended a transaction, on a line of its own. */
export const TRANSACTION_TAG: RegExp = /(?<=[\r\n])(?:BEGIN|START TRANSACTION|COMMIT|ROLLBACK)(?=[\r\n])/g;

/** They run a line with no semicolon at its end. */
const RUNS_EACH_LINE = /^(?:pg|my|lite)cli$/;

const MAX_SAVEPOINTS = 1000;
const COMMITS_BY_ITSELF = /^(?:(?:create|drop) (?!temporary)|alter|truncate|rename|grant|revoke|lock)\b/;

const isOff = (value: string): boolean => /^(?:0|off|false|no)$/i.test(value);

/** Follows the lines that one client is given. */
export class SqlSession {
  isInTransaction = false;
  private readonly splitter: SqlSplitter;
  private autocommits = true;
  /** In SQLite a savepoint can begin a transaction. These are that one, and those inside it. */
  private savepoints: string[] = [];

  private constructor(
    readonly client: Client,
    private readonly runsEachLine: boolean,
  ) {
    this.splitter = new SqlSplitter(client.dialect);
  }

  /** Nothing for a reader that is known to take another language. */
  static at(prompt: string, readerName: string): SqlSession | undefined {
    const { takesSql, isRemoteRelay, isLocalRelay, isMultiplexer, isRepl, runsOtherPrograms } =
      profileOf(readerName);
    const isOtherProgram = !(isRemoteRelay || isLocalRelay || isMultiplexer) && (isRepl || runsOtherPrograms);
    const isOtherPrompt = (): boolean => KNOWN_PROMPTS.some((form) => form.test(prompt));
    if (!takesSql && (isOtherProgram || isOtherPrompt()) && !SQL_PROMPT.test(prompt)) return undefined;
    return new SqlSession(clientAt(prompt, readerName), RUNS_EACH_LINE.test(readerName));
  }

  /** A line `continues` a statement if the client showed its continuation prompt. Says whether it ends a transaction. */
  add(text: string, continues: boolean): boolean {
    const { splitter } = this;
    if (!continues) splitter.end();
    const statements = text.split('\n').flatMap((line) => splitter.add(line));
    if (this.runsEachLine) statements.push(...splitter.end());
    return statements.map((statement) => this.follow(statement)).includes(true);
  }

  private follow({ text, words }: Statement): boolean {
    const [wasOpen, statement] = [this.isInTransaction, words.join(' ')];
    const [, autocommit] = /^\\set\s+AUTOCOMMIT\s+'?(\w+)/.exec(text) ?? [];
    if (autocommit) this.autocommits = !isOff(autocommit);
    else if (this.client === SQLITE)
      this.followSqlite(statement, (words.at(-1) ?? '').replace(/^['"`[]|['"`\]]$/g, ''));
    else if (this.client === MYSQL) this.followMysql(statement);
    else this.followStandard(statement);
    return wasOpen && !this.isInTransaction;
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
