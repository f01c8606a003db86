import { createRequire } from 'node:module';
import { CadreError } from '@cadre/protocol';
import type Sqlite from 'better-sqlite3';

/** Version 13 crashes without Node-API 10, and version 12 aborts on Node 24.19 and later (nodejs/node#65446). */
const PACKAGE = Number(process.versions.napi) >= 10 ? 'better-sqlite3-13' : 'better-sqlite3';

export function connect(file: string, options?: Sqlite.Options): Sqlite.Database {
  try {
    const Driver: typeof Sqlite = createRequire(import.meta.url)(PACKAGE);
    return new Driver(file, options);
  } catch (cause) {
    if (!isUnloadable(cause)) throw cause;
    const cure = 'Install Cadre again with this Node. Before 22.14 that may need Python, make and a C++ compiler.';
    throw new CadreError('internal', `No SQLite driver is installed for Node ${process.version}. ${cure}`, { cause });
  }
}

const codeOf = (error: unknown): string => String((error as { code?: string } | undefined)?.code);

const isUnloadable = (error: unknown): boolean =>
  ['MODULE_NOT_FOUND', 'ERR_DLOPEN_FAILED'].includes(codeOf(error)) || /bindings file/.test(String(error));

export const isBusy = (error: unknown): boolean => codeOf(error).startsWith('SQLITE_BUSY');
