/** With one of these options, watch ends once its command's output changes or stays the same, or the command fails. */
export const endsByItself = (args: readonly string[]): boolean =>
  args.some((arg) => /^-[a-z]*[egq]|^--(?:ch|eq|er)/i.test(arg));
