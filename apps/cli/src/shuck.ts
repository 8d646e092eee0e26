#!/usr/bin/env node
import { main } from '@shuck/cli';

await main(process.argv.slice(2));
