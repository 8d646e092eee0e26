#!/usr/bin/env node
import { main } from '@shuck/cli';

// A deployed server is reached from other machines, which also makes SHUCK_TOKEN a must.
process.env.SHUCK_HOST ||= '0.0.0.0';

await main(['--mcp-http']);
