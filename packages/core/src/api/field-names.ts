export const snakeCase = (name: string): string =>
  name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** A result under the names that the tool, and the command's JSON, give its fields. */
export function withToolNames(result: object): Record<string, unknown> {
  const renamed = (value: unknown): unknown =>
    Array.isArray(value)
      ? value.map((item) => (typeof item === 'object' ? withToolNames(item) : item))
      : value;
  return Object.fromEntries(Object.entries(result).map(([name, value]) => [snakeCase(name), renamed(value)]));
}
