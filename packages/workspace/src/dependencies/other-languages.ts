import { posix } from 'node:path';
import { folderOf, isSideFolder, upFrom, workspaceOf } from './folders.ts';
import {
  type Ecosystem,
  has,
  type Install,
  jsonFields,
  type Project,
  strings,
  tomlField,
  tomlFields,
  wholeText,
  withoutComments,
} from './manifests.ts';

interface Tool {
  files: Ecosystem['files'];
  /** One of these is in any folder that the tool can run in. */
  manifests: string[];
  /** These show that a folder is a project of its own, wherever it lies. */
  marks: string[];
  /** Globs of the folders that are installed from `root`. */
  members?(root: string, project: Project): string[];
  install(folder: string, project: Project): Omit<Install, 'folder'>;
}

const GRADLE_SETTINGS = ['settings.gradle', 'settings.gradle.kts'];
const COMPOSER = 'composer install -n || composer update -n --minimal-changes';

const TOOLS: Tool[] = [
  {
    files: [
      [
        /\/Cargo\.toml$/,
        tomlFields(
          ...['dependencies', 'dev-dependencies', 'build-dependencies', 'target', 'features', 'patch', 'replace'],
          ...['workspace.dependencies', 'workspace.members'],
        ),
      ],
      [/\/Cargo\.lock$/, wholeText],
    ],
    manifests: ['Cargo.toml'],
    marks: ['Cargo.lock'],
    members: (root, project) =>
      strings(tomlField(project.after(posix.join(root, 'Cargo.toml')), 'workspace.members', project)),
    install: () => ({ command: 'cargo fetch' }),
  },
  {
    files: [[/\/go\.(mod|sum|work|work\.sum)$/, withoutComments(/\/\/.*/g)]],
    manifests: ['go.mod', 'go.work'],
    marks: ['go.sum'],
    install: (folder, project) => ({
      // Outside a workspace, a download leaves out of go.sum the sums that a build asks for.
      command: upFrom(folder).some((at) => has(project, at, 'go.work'))
        ? 'go mod download'
        : 'go mod download && go list -mod=mod -e -deps -test ./... >/dev/null',
    }),
  },
  {
    files: [[/\/pom\.xml$/, withoutComments(/<!--.*?-->|<(description|name|developers|licenses|scm)>.*?<\/\1>/gs)]],
    manifests: ['pom.xml'],
    marks: ['mvnw'],
    members: (root, project) => project.after(posix.join(root, 'pom.xml'))?.match(/(?<=<module>)[^<]+/g) ?? [],
    install: (folder, project) => ({
      // Unlike `dependency:resolve`, this needs no further plugin, and finds sibling modules that were never installed.
      command: `${has(project, folder, 'mvnw') ? './mvnw' : 'mvn'} -B -q test-compile -Dmaven.main.skip -Dmaven.test.skip`,
      fetchesLate: true,
    }),
  },
  {
    files: [[/\/((build|settings)\.gradle(\.kts)?|gradle\.lockfile|[^/]+\.versions\.toml)$/, wholeText]],
    manifests: ['build.gradle', 'build.gradle.kts', ...GRADLE_SETTINGS],
    marks: GRADLE_SETTINGS,
    members: (root, project) =>
      [...GRADLE_SETTINGS, 'gradlew'].some((name) => has(project, root, name)) ? ['**'] : ['gradle'],
    install: (folder, project) => ({
      command: `${has(project, folder, 'gradlew') ? './gradlew' : 'gradle'} --no-daemon -q dependencies`,
      fetchesLate: true,
    }),
  },
  {
    files: [[/\/(Gemfile(\.lock)?|[^/]+\.gemspec)$/, withoutComments(/(^|\s)#.*/g)]],
    manifests: ['Gemfile'],
    marks: ['Gemfile.lock'],
    install: () => ({ command: 'bundle install', inCheckout: 'bundle install' }),
  },
  {
    files: [
      [/\/composer\.json$/, jsonFields('require', 'require-dev', 'repositories', 'autoload', 'autoload-dev')],
      [/\/composer\.lock$/, wholeText],
    ],
    manifests: ['composer.json'],
    marks: ['composer.lock'],
    install: () => ({ command: COMPOSER, inCheckout: COMPOSER }),
  },
];

function rootOf(folder: string, tool: Tool, project: Project): string {
  if (tool.marks.some((name) => has(project, folder, name))) return folder;
  const workspace = workspaceOf(folder, (root) => tool.members?.(root, project) ?? []);
  return workspace === undefined ? folder : rootOf(workspace, tool, project);
}

export const OTHER_LANGUAGES: Ecosystem[] = TOOLS.map((tool) => ({
  files: tool.files,
  installFor(path: string, project: Project): Install | undefined {
    const folder = rootOf(folderOf(path), tool, project);
    const hasAny = (names: string[]): boolean => names.some((name) => has(project, folder, name));
    if (!hasAny(tool.manifests) || (isSideFolder(folder) && !hasAny(tool.marks))) return undefined;
    return { folder, ...tool.install(folder, project) };
  },
}));
