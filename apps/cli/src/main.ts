import { main } from '@shuck/cli';

void main(process.argv.slice(2));
