import manifest from '../package.json' with { type: 'json' };
import skill from '../SKILL.md';

export const TEXTS = { version: `${manifest.version}\n`, skill };
