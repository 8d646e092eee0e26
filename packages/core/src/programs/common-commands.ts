/** A line that starts like this is a shell command. Many of the second kind are also words, or names. */
export const COMMON_COMMANDS: Record<'alone' | 'withArguments', ReadonlySet<string>> = {
  alone: new Set(
    'ls ll pwd cd whoami exit logout clear env printenv uname hostname uptime df du ps htop mkdir rmdir chmod chown sudo npm npx pnpm yarn kubectl systemctl'.split(
      ' ',
    ),
  ),
  withArguments: new Set(
    (
      'echo printf cat cp mv rm ln touch grep rg sed awk tar curl wget ssh scp rsync git export source unset kill ' +
      'sleep head tail wc apt apt-get pip pip3 python python3 node bash sh zsh docker cargo psql vim nano which'
    ).split(' '),
  ),
};
