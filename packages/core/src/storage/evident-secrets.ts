/** What a command's own words show to be a secret, though shuck was never told of it. */

import { HIDDEN } from '../text.js';

const SECRET_WORD =
  /pass(?:word|wd|phrase)s?\b|(?<!by|com|ask)pass\b|\b(?:auth|cookie)\b|. (?:pw|sk|psk|pat)$|.\bpwd\b|secret\b|token\b|credentials?\b|authorization\b|(?:api|access|secret|private)key\b|.\bkeys?\b/;
/** The value then only says where the secret is, or what kind it is of. */
const OTHER_THING =
  /\b(?:file|path|dir|stdin|(?<!secret )id|url|uri|name|type|sock|length|ttl|env|mode|limit|count)$|^no\b|\b(?:primary|foreign|sort|cache|public|host) key\b/;

export function namesSecret(name: string): boolean {
  const words = name
    .replace(/(?<=[a-z])(?=[A-Z])|[\W\d_]+/g, ' ')
    .trim()
    .toLowerCase();
  return SECRET_WORD.test(words) && !OTHER_THING.test(words);
}

/** Within a launch's quoted argument, a quote is spelt `'\''`. A line that was cut may lack the last quote. */
const QUOTED = String.raw`'\\''.*?(?:'\\''|$)|\\".*?(?:\\"|$)|'[^']*'?|"(?:\\.|[^"\\])*"?`;
const VALUE = String.raw`(?<value>\$?(?:${QUOTED})|(?:\\.|"[^\s";&|]+"|[^\s'"\\;&|<>()])+)`;
const NAME = String.raw`(?<![\w.-])(?<name>[\w.-]{1,80})`;

/** Each has a `value` at its end. One that has a `name` counts only if that names a secret. */
const PLACES = [
  String.raw`://[^\s:/@]{0,256}:(?!\d+[/?])(?<value>[^\s/]{1,256}|[^\s@]{1,256})(?=@)`,
  // A header, or an option that is quoted as a whole, goes on to its closing quote.
  String.raw`(?<quote>['"])(?<name>[\w.-]{1,80}): *(?! )(?<value>(?:(?!\k<quote>).)+)`,
  String.raw`(?:(?: -[ed]| --[\w-]{1,20}|\bexport|\benv) (?=['"])|(?=['"]-))(?<quote>['"])(?<name>[\w.-]{1,80})=(?!['"\\])(?<value>(?:(?!\k<quote>).)+)`,
  String.raw` (?:-H|--header) ?(?<name>[\w-]{1,80}):${VALUE}`,
  String.raw`^\s*(?<name>[\w-]{1,80}): +(?<value>.+)`,
  String.raw`${NAME}(?:\\?['"]\]?)?(?: ?= ?(?!=)|=|: ?(?=\\?['"][^\s;)]))${VALUE}`,
  String.raw`(?<![\w-])(?<name>--?[a-z][\w-]{2,80}) +(?!-)${VALUE}`,
  String.raw`\b(?:set(?: +-\w+)*|setenv) +(?<name>[\w.-]{1,80}) +(?!=)${VALUE}`,
  String.raw`\b(?:password|identified(?: with \w+)? by) +(?<value>'\\''.*?'\\''|'[^']*'?)`,
  String.raw`\b(?:mysql\w*|mariadb[\w-]*)\b[^;&|]{0,300}? -p${VALUE}`,
  String.raw`\b(?<value>(?:gh[opsu]_|github_pat_|glpat-|[sr]k[-_](?:live|test|ant|proj)[-_]|xox[abp]-|npm_(?![a-z]+_)|AKIA)[\w-]{16,})`,
  String.raw` /(?<name>\w{1,80}):${VALUE}`,
  String.raw`\bConvertTo-SecureString(?: +-\w+)* +(?!-)${VALUE}`,
  String.raw`\bsshpass +-p *${VALUE}`,
  String.raw`\b(?:redis|valkey)-cli\b[^;&|]{0,300}? -a +${VALUE}`,
  String.raw`\blogin\b[^;&|]{0,300}? -p +${VALUE}`,
  String.raw`\bcurl\b[^;&|]{0,600}? (?:-u|--user)[ =]?['"]?[^\s:]{1,256}:(?<value>[^\s'"]+)`,
].map((source) => new RegExp(source, 'gim'));

/** A variable or a command that gives the secret is none itself, and tells the owner where it came from. Nor is a count. */
const ONLY_REFERS = /^(?:"?(?:\w+ )?\$(?:\w*|\{\w+\}|\(.*)"?|['"]*\[hidden\]['"]*|''|""|\d{1,3}|true|false)$/;

function hideAt(text: string, place: RegExp, found?: string[]): string {
  let [kept, done] = ['', 0];
  place.lastIndex = 0;
  for (let match = place.exec(text); match; match = place.exec(text)) {
    const { name, value = '' } = match.groups ?? {};
    const start = place.lastIndex - value.length;
    // Another name may stand within a value that is no secret.
    if ((name !== undefined && !namesSecret(name)) || ONLY_REFERS.test(value)) place.lastIndex = start;
    else {
      found?.push(value.replace(/^(['"])(.*)\1$/, '$2'));
      [kept, done] = [kept + text.slice(done, start) + HIDDEN, place.lastIndex];
    }
  }
  return kept + text.slice(done);
}

/** The hidden values are added to `found`. */
export const withoutEvidentSecrets = (text: string, found?: string[]): string =>
  PLACES.reduce((safe, place) => hideAt(safe, place, found), text);

/** The values of the variables that are named like secrets. */
export const secretsAmong = (env: NodeJS.ProcessEnv = {}): string[] =>
  Object.entries(env).flatMap(([name, value]) =>
    value && namesSecret(name) && !/^[~/]/.test(value) ? value : [],
  );

/** A long run of letters and digits that are mixed as in no word, name or version. */
export const looksLikeKey = (value: string): boolean =>
  !/^[~.]*\/|\s|:\/\//.test(value) &&
  (value.match(/[A-Za-z\d+/]{12,}/g) ?? []).some(
    (run) => (run.match(/[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z](?![a-z]{2})/g)?.length ?? 0) >= 3,
  );
