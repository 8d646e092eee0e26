#!/usr/bin/env node
import { loadChunk } from './bytecode.js';

const { main } = loadChunk('./main.js') as typeof import('./main.js');
void main(process.argv.slice(2));
