import { exec } from 'node:child_process';
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { World } from '../support/world.ts';
import type { Row } from './row.ts';

/** What the toolchains need in order to run, and to trust the registries. */
const PASSED_ON = [
  ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS', 'PIP_CERT', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'],
  ...['CARGO_HTTP_CAINFO', 'RUSTUP_TOOLCHAIN', 'JAVA_HOME', 'GOROOT'],
];

/** Runs a line as the user would, in the checkout, and throws its output if it fails. */
export function runAsUser(world: World, line: string): Promise<void> {
  return new Promise((done, fail) => {
    exec(line, { cwd: world.project, env: world.env }, (error, stdout) =>
      error ? fail(new Error(`${error.message}\n${stdout}`)) : done(),
    );
  });
}

/** Leaves the project installed, built, green and committed. */
export async function setUpCheckout(world: World, row: Row): Promise<void> {
  Object.assign(world.env, Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]])), {
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    // Java takes no notice of HOME.
    MAVEN_OPTS: `-Duser.home=${world.env.HOME}`,
    // Go's read-only module cache could not be removed with the scratch home.
    GOFLAGS: '-modcacherw',
  });
  for (const [name, value] of Object.entries(row.env ?? {})) world.env[name] = value.replace('$ROOT', world.root);
  await runAsUser(world, row.setUp);
  if (row.activated) {
    world.env.VIRTUAL_ENV = resolve(world.project, row.activated);
    world.env.PATH = `${world.env.VIRTUAL_ENV}/bin:${world.env.PATH}`;
  }
  await runAsUser(world, row.gate);
  world.git('add', '--all');
  world.git('commit', '--allow-empty', '--message=Install');
}

/** By path, the mode and content of each ignored file, and of each file that is kept for the project outside it. */
export function environmentOf(world: World, row: Row): Map<string, string> {
  const entriesAt = (path: string): [string, string][] => {
    const absolute = resolve(world.project, path);
    const stats = lstatSync(absolute);
    if (stats.isDirectory()) return readdirSync(absolute).flatMap((name) => entriesAt(join(path, name)));
    const content = stats.isSymbolicLink() ? readlinkSync(absolute) : readFileSync(absolute);
    return [[path, `${stats.mode} ${createHash('sha1').update(content).digest('hex')}`]];
  };
  const ignored = world.git('ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory').split('\0');
  return new Map([...ignored, row.activated, row.outside].flatMap((path) => (path ? entriesAt(path) : [])));
}

export function differingPaths(before: Map<string, string>, after: Map<string, string>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}
