/** At most `limit` characters: the start and the end, with a line that says what was left out between them. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const notice = `\n[… cut to fit: the whole is ${text.length} characters …]\n`;
  const half = Math.max(0, Math.floor((limit - notice.length) / 2));
  return (text.slice(0, half) + notice + text.slice(text.length - half)).toWellFormed();
}

/** A text's first line, short enough for a title. */
export function headline(text: string): string {
  const [line = ''] = text.trim().split('\n', 1);
  return line.length > 80 ? `${line.slice(0, 79).toWellFormed()}…` : line;
}

/** The first few names of a list, and how many more there are. */
export function listed(names: string[], most = 30): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

const LIST_BUDGET = 4000;

/** The first of these items, for as long as their lines fit what a prompt spends on one list. */
export function withinBudget<Item>(items: Item[], lineOf: (item: Item) => string): Item[] {
  let size = 0;
  return items.filter((item) => {
    size += lineOf(item).length;
    return size <= LIST_BUDGET;
  });
}
