export function sum<Item>(items: readonly Item[], measure: (item: Item) => number): number {
  return items.reduce((total, item) => total + measure(item), 0);
}

export function splitList(text: string, separator: string): string[] {
  return text
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);
}

const LONGEST_STEM = 56;

/** An id made from the `words` of a name, which none of `taken` has. */
export function freeId(name: string, taken: readonly { id: string }[], words = /[a-z0-9]+/g): string {
  const plain = name
    .normalize('NFKD')
    .replace(/(?<=[a-z])\p{M}+/giu, '')
    .normalize()
    .toLowerCase();
  const stem = [...plain].slice(0, LONGEST_STEM).join('').match(words)?.join('-') ?? 'new';
  let id = stem;
  for (let suffix = 2; taken.some((other) => other.id.toLowerCase() === id); suffix += 1) id = `${stem}-${suffix}`;
  return id;
}
