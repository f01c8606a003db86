import { isCollection, isNode, isPair, type Node, type YAMLMap, type YAMLSeq } from 'yaml';

type Comment = string | null | undefined;

const joined = (...comments: Comment[]): string | undefined => comments.filter(Boolean).join('\n') || undefined;

/** The comments on and in a node or a pair, from top to bottom. */
function commentsOf(item: unknown): Comment[] {
  if (isPair(item)) return [item.key, item.value].flatMap(commentsOf);
  return isNode(item) ? [item.commentBefore, ...commentsInside(item), item.comment] : [];
}

function commentsInside(node: Node): Comment[] {
  return isCollection(node) ? node.items.flatMap(commentsOf) : [];
}

/** Gives a node the comments of the one whose place it takes. */
export function inheritComments(heir: Node, old: Node): void {
  heir.commentBefore = joined(old.commentBefore, ...commentsInside(old));
  heir.comment = old.comment;
}

/** Takes an entry out. Its comments go above the next entry, or to the end if there is none. */
export function removeEntry(collection: YAMLMap | YAMLSeq, index: number): void {
  const comments = collection.items.splice(index, 1).flatMap(commentsOf);
  const next = collection.items[index];
  const heir = isPair(next) ? next.key : next;
  if (isNode(heir)) heir.commentBefore = joined(...comments, heir.commentBefore);
  else collection.comment = joined(...comments, collection.comment);
}
