// An agent's tool loop on @shuck/core. `decide` stands where a model would: it reads a result and picks the next call.
import { type RunOptions, type RunResult, run } from '@shuck/core';

const PROGRAM = `
name = input("Table name: ")
if input(f"Drop {name}? [Y/n] ") == "n":
    print("kept", name)
`;

function decide({ waiting }: RunResult): RunOptions {
  if (waiting?.prompt.startsWith('Table name')) return { input: 'users' };
  if (waiting?.prompt.startsWith('Drop')) return { input: 'n' };
  return { keepOpen: false };
}

let result = await run('python3', ['-c', PROGRAM], { keepOpen: true });
process.stdout.write(result.stdout);
while (result.sessionId) {
  result = await run('python3', [], { ...decide(result), sessionId: result.sessionId });
  process.stdout.write(result.stdout);
}
console.log(`exit code ${result.exitCode}`);
