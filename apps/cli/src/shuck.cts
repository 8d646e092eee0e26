#!/usr/bin/env node
/**
 * Most runs of the command are shorter than loading its modules would be. They take a build that is one script,
 * compiled beforehand. A Node of another version passes over the bytecode, and compiles the script itself.
 */
const { readFileSync }: typeof import('node:fs') = require('node:fs');
const { Script }: typeof import('node:vm') = require('node:vm');

/** The flags that may start a server, a page or the host, which that build lacks. */
const NEEDS_WHOLE = /^--(?:mcp-|web|ask-user|name)/i;

if (process.argv.some((argument) => NEEDS_WHOLE.test(argument))) {
  const whole = './whole/main.mjs';
  void import(whole);
} else {
  const filename = `${__dirname}/quick.js`;
  const cachedData = readFileSync(`${__dirname}/quick.bytecode`);
  new Script(readFileSync(filename, 'utf8'), { filename, cachedData }).runInThisContext()(require, filename);
}
