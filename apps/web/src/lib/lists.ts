export function sum<Item>(items: readonly Item[], measure: (item: Item) => number): number {
  return items.reduce((total, item) => total + measure(item), 0);
}

export function splitList(text: string, separator: string): string[] {
  return text
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);
}

/** An id made from a name, which none of `taken` has. */
export function freeId(name: string, taken: readonly { id: string }[]): string {
  const stem =
    name
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-') ?? 'new';
  let id = stem;
  for (let suffix = 2; taken.some((other) => other.id.toLowerCase() === id); suffix += 1) id = `${stem}-${suffix}`;
  return id;
}
