/** What a sandbox has to know of the programs inside and outside it. */

/** In a repository's folder: git runs what these name, on the owner's next command. */
export const GIT_SETTINGS: readonly string[] = ['hooks', 'config', 'commondir'];

/** At the top of a project: agents and editors start the servers, hooks and tasks that these name. */
export const PROJECT_SETTINGS: readonly string[] = [
  '.mcp.json',
  '.vscode',
  '.claude',
  '.codex',
  '.cursor',
  '.gemini',
];

/** The variable that moves each cache, and where it is in HOME without that. These programs fail if they cannot write it. */
export const CACHES: Readonly<Record<string, string>> = {
  npm_config_cache: '.npm',
  YARN_CACHE_FOLDER: '.cache/yarn',
  BUN_INSTALL_CACHE_DIR: '.bun/install/cache',
  PIP_CACHE_DIR: '.cache/pip',
  UV_CACHE_DIR: '.cache/uv',
  GOCACHE: '.cache/go-build',
  CCACHE_DIR: '.cache/ccache',
  COMPOSER_CACHE_DIR: '.cache/composer',
};

/** ssh refuses a file here unless root or its own user owns it. */
export const SSH_SETTINGS = '/etc/ssh/ssh_config.d';
