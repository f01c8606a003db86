import { readFileSync } from 'node:fs';
import { CadreError } from '@cadre/protocol';
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Node,
  type ToStringOptions,
  type YAMLMap,
} from 'yaml';
import type * as z from 'zod';
import { Findings } from '../files/findings.ts';
import { MAX_FILE_BYTES, Sources } from '../files/sources.ts';
import { parseYaml, readYaml } from '../files/yaml.ts';
import { writeAtomically } from './write-file.ts';
import { inheritComments, removeEntry } from './yaml-comments.ts';

type Path = readonly (string | number)[];

/** A YAML file being edited in memory, with its comments, quoting and line ends. */
export class YamlDraft {
  readonly file: string;
  readonly #document: Document;
  readonly #lineEnd: string;
  readonly #style: ToStringOptions;

  /** Starts from the file at `from`, or from nothing if there is none. */
  constructor(file: string, from: string = file) {
    const sources = new Sources();
    const text = sources.text(from, 'mistake');
    const { document, problems } = parseYaml(text ?? '');
    for (const { line, message } of problems) sources.findings.mistake(`${from}:${line}`, message);
    sources.findings.throwMistakes('invalid-config');
    this.file = file;
    this.#document = document;
    this.#lineEnd = text && readFileSync(from).includes('\r\n') ? '\r\n' : '\n';
    this.#style = styleOf(text ?? '');
  }

  /** The value as it is written, with every scalar as text. */
  get(path: Path): unknown {
    const node = this.#document.getIn(path, true);
    return isNode(node) ? node.toJS(this.#document) : node;
  }

  /** Sets the keys of a map: null removes one, and one that is left out stays as it is. */
  patch(path: Path, fields: Record<string, unknown>): void {
    for (const [key, value] of Object.entries(fields)) {
      if (value === null) this.remove([...path, key]);
      else if (value !== undefined) this.set([...path, key], value);
    }
  }

  remove(path: Path): void {
    const parent = this.#document.getIn(path.slice(0, -1), true);
    if (!isMap(parent) && !isSeq(parent)) return;
    const last = path.at(-1);
    const index = parent.items.findIndex((item, at) =>
      isPair(item) ? (isScalar(item.key) ? item.key.value : item.key) === last : at === last,
    );
    if (index >= 0) removeEntry(parent, index);
  }

  set(path: Path, value: unknown): void {
    const key = path.at(-1);
    const parent = this.#collectionAt(path.slice(0, -1));
    const old = parent.get(key, true);
    if (isScalar(old) && typeof value === 'string' && !value.includes('\n')) old.value = value;
    else parent.set(key, this.#replacing(old, value));
  }

  /** Sets a list. An entry that `isSame` finds in the old list stays as it is written, with its comments. */
  setList<Item>(path: Path, items: Item[], isSame: (old: unknown, item: Item) => boolean): void {
    const old = this.#document.getIn(path, true);
    if (!isSeq<Node>(old)) {
      this.set(path, items);
      return;
    }
    if (old.items.length === 0) old.flow = false;
    const written = old.items.map((node) => ({ node, value: node.toJS(this.#document) as unknown }));
    const nodes = items.map(
      (item) => written.find(({ value }) => isSame(value, item))?.node ?? this.#replacing(null, item),
    );
    for (const { node } of written) if (!nodes.includes(node)) removeEntry(old, old.items.indexOf(node));
    old.items = nodes;
  }

  text(): string {
    if (this.#document.contents === null) this.#collectionAt([]);
    return this.#document.toString(this.#style);
  }

  /** Throws unless the file as it would be written is valid. */
  check(schema: z.ZodType): void {
    const text = this.text();
    if (Buffer.byteLength(this.#withLineEnds(text)) > MAX_FILE_BYTES) {
      throw new CadreError('invalid-input', `${this.file} would be over the limit of ${MAX_FILE_BYTES / 1024} KB.`);
    }
    const findings = new Findings();
    readYaml(this.file, parseYaml(text), schema, findings);
    findings.throwMistakes('invalid-input');
  }

  save(schema: z.ZodType, mode?: number): void {
    this.check(schema);
    writeAtomically(this.file, this.#withLineEnds(this.text()), mode);
  }

  #withLineEnds(text: string): string {
    return text.replaceAll('\n', this.#lineEnd);
  }

  /** Makes the maps on the way where they are missing or empty. */
  #collectionAt(path: Path): YAMLMap {
    const document = this.#document;
    const old: unknown =
      path.length === 0 ? document.contents : this.#collectionAt(path.slice(0, -1)).get(path.at(-1), true);
    if (isCollection(old) && old.items.length === 0) old.flow = false;
    if (isCollection(old)) return old as YAMLMap;
    const map = this.#replacing(old, isAlias(old) ? old.toJS(document) : {}) as YAMLMap;
    if (path.length === 0) document.contents = map;
    else document.setIn(path, map);
    return map;
  }

  #replacing(old: unknown, value: unknown): Node {
    const node = this.#document.createNode(value, asWritten, { aliasDuplicateObjects: false });
    if (isNode(old)) inheritComments(node, old);
    return node;
  }
}

/** Files are parsed with every scalar as text, so that is what they are written from. */
function asWritten(_key: unknown, value: unknown): unknown {
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
}

/** The layout that the file already has, as far as the writer can be told it. */
function styleOf(text: string): ToStringOptions {
  return {
    indent: /^[^\s#].*:\n( {2,8})\w/m.exec(text)?.[1]?.length ?? 2,
    flowCollectionPadding: /\{ \S/.test(text),
    lineWidth: text.split('\n').reduce((widest, line) => Math.max(widest, line.length + 10), 120),
  };
}
