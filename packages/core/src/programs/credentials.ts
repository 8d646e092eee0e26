/** Where programs keep what opens other doors. The sandbox hides these. */
export const CREDENTIALS: readonly string[] = (
  '.ssh .gnupg .aws .azure .kube .docker .oci .netrc .git-credentials .npmrc .yarnrc.yml .pypirc .pgpass .pg_service.conf ' +
  '.my.cnf .mylogin.cnf .vault-token .password-store .terraform.d .terraformrc .cargo/credentials .cargo/credentials.toml ' +
  '.gem/credentials .m2/settings.xml .gradle/gradle.properties .railway .config/gcloud .config/gh .config/git/credentials ' +
  '.config/rclone .config/op .config/google-chrome .config/chromium .mozilla .local/share/keyrings ' +
  '.claude .claude.json .codex .gemini .cursor .copilot .continue .codeium .qwen .config/Claude .config/Cursor ' +
  '.config/github-copilot .config/opencode .local/share/opencode ' +
  '.bash_history .zsh_history .psql_history .mysql_history'
)
  .split(' ')
  .map((path) => `~/${path}`);

/** Only root can read these in any case. */
export const SYSTEM_CREDENTIALS: readonly string[] = [
  ...['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-', '/etc/ssl/private'],
  ...['rsa', 'ecdsa', 'ed25519'].map((kind) => `/etc/ssh/ssh_host_${kind}_key`),
];
