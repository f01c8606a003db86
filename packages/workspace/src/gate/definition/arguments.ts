export interface Arguments {
  operands: string[];
  /** Everything from the first operand on. */
  rest: string[];
  /** The values of the options with these names, which are separated by `|`. A flag's value is empty. */
  values(names: string): string[];
}

/** `valued` names the options that take the next word. */
export function readArguments(args: string[], valued: string): Arguments {
  const options: [name: string, value: string][] = [];
  const positions: number[] = [];
  for (let at = 0; at < args.length; at++) {
    const [name = '', ...value] = (args[at] ?? '').split('=');
    if (name === '--' && positions.length > 0) break;
    if (!name.startsWith('-')) positions.push(at);
    else if (value.length === 0 && valued.split('|').includes(name)) options.push([name, args[++at] ?? '']);
    else options.push([name, value.join('=')]);
  }
  return {
    operands: positions.flatMap((at) => args[at] ?? []),
    rest: args.slice(positions[0] ?? args.length),
    values: (names) => options.flatMap(([name, value]) => (names.split('|').includes(name) ? value : [])),
  };
}

export function optionsBefore(args: string[], valued: string): Arguments {
  const { rest } = readArguments(args, valued);
  return { ...readArguments(args.slice(0, args.length - rest.length), valued), rest };
}
