import { isRecord } from '@cadre/protocol';
import type * as z from 'zod';
import type { Sources } from '../files/sources.ts';
import type { Path } from '../files/validate.ts';
import { parseYaml, readYaml } from '../files/yaml.ts';
import { warnOfRetiredKeys } from './retired-keys.ts';

export interface Layer<Content> {
  file: string;
  /** Empty when the file is missing or has mistakes. */
  content: Partial<Content>;
  /** `file:line` of a setting. */
  placeOf(path: Path): string;
}

export function readLayer<Content>(file: string, schema: () => z.ZodType<Content>, sources: Sources): Layer<Content> {
  const text = sources.text(file, 'mistake');
  if (text === undefined) return { file, content: {}, placeOf: () => file };
  const yaml = parseYaml(text);
  const content = readYaml(file, yaml, schema(), sources.findings) ?? {};
  warnOfRetiredKeys(file, yaml, sources.findings);
  return { file, content, placeOf: (path) => `${file}:${yaml.lineOf(path)}` };
}

/** Maps merge key by key; a list or any other value replaces the one below it. */
export function overlay<Value>(base: Value, over: unknown): Value {
  if (over === undefined) return base;
  if (!isRecord(base) || !isRecord(over)) return over as Value;
  const keys = Object.keys({ ...base, ...over });
  return Object.fromEntries(keys.map((key) => [key, overlay(base[key], over[key])])) as Value;
}
