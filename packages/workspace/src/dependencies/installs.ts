import { JAVASCRIPT } from './javascript.ts';
import { differs, type Install, type Manifests, type Project } from './manifests.ts';
import { OTHER_LANGUAGES } from './other-languages.ts';
import { PYTHON } from './python.ts';

export type { Install, Manifests };

const KINDS = [JAVASCRIPT, PYTHON, ...OTHER_LANGUAGES].flatMap(({ files, installFor }) =>
  files.map(([pattern, essence]) => ({ pattern, essence, installFor })),
);

/** Is found in the path of a manifest or a lockfile, with a slash before it. */
export const MANIFEST = new RegExp(KINDS.map(({ pattern }) => pattern.source).join('|'));

function kindOf(path: string): (typeof KINDS)[number] | undefined {
  return KINDS.find(({ pattern }) => pattern.test(`/${path}`));
}

function plain(text: string | undefined): string | undefined {
  return text?.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

/** Whether it is a manifest or a lockfile, by its name alone. */
export function isManifest(path: string): boolean {
  return MANIFEST.test(`/${path}`);
}

/** The installs that the changed manifests call for, each once. */
export async function installsFor(manifests: Manifests): Promise<Install[]> {
  if (manifests.changed.length === 0) return [];
  const project: Project = {
    changed: manifests.changed,
    before: (path) => plain(manifests.before(path)),
    after: (path) => plain(manifests.after(path)),
    isInCheckout: (path) => manifests.isInCheckout(path),
    packages: manifests.packages,
    parseToml: (await import('smol-toml')).parse,
  };
  const installs = project.changed.flatMap((path) => {
    const kind = kindOf(path);
    return (kind && differs(path, kind.essence, project) && kind.installFor(path, project)) || [];
  });
  return [...new Map(installs.map((install) => [`${install.folder}\0${install.command}`, install])).values()];
}
