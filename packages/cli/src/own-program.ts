import { join } from 'node:path';

/** The file that Node runs to start this command. Every chunk of the build lies beside it. */
export const OWN_SCRIPT: string = join(import.meta.dirname, 'shuck.js');
