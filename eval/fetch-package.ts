import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Folder } from './folder.ts';

export interface Package {
  client: 'npm' | 'pip' | 'go';
  name: string;
  version: string;
}

const UNPACK = 'mkdir source && tar -xzf *gz -C source --strip-components=1';

/** Each leaves the package in `source`. The client is the user's, and so is its choice of registry. */
const DOWNLOADS: Record<Package['client'], (name: string, version: string) => string> = {
  npm: (name, version) => `npm pack --silent ${name}@${version} && ${UNPACK}`,
  pip: (name, version) =>
    `python3 -m pip download --quiet --no-deps --no-binary ${name} ${name}==${version} && ${UNPACK}`,
  go: (name, version) =>
    `GOMODCACHE="$PWD/cache" GOFLAGS=-modcacherw go mod download ${name}@${version} && \
cp -R cache/${name}@${version} source && chmod -R u+w source`,
};

export async function fetchPackage({ client, name, version }: Package, into: Folder): Promise<void> {
  const download = new Folder(mkdtempSync(join(tmpdir(), 'cadre-download-')), into.env);
  try {
    await download.run(DOWNLOADS[client](name, version));
    cpSync(join(download.path, 'source'), into.path, { recursive: true });
  } finally {
    rmSync(download.path, { recursive: true, force: true });
  }
}
