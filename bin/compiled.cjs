const { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } = require('node:fs');
const { createRequire, wrap } = require('node:module');
const { basename, dirname, join } = require('node:path');
const { cachedDataVersionTag } = require('node:v8');
const { Script } = require('node:vm');

/** Loads the build's scripts with the code that an earlier start compiled. That lies beside them, and goes with them. */
function loadScripts(root) {
  const folder = join(root, 'dist/scripts');
  const requirePackage = createRequire(`${folder}/`);
  const modules = new Map();
  const uncached = [];

  function load(name) {
    if (!name.startsWith('./')) return requirePackage(name);
    if (modules.has(name)) return modules.get(name).exports;
    const filename = join(folder, name);
    // Asked for text, Node 20 reads 8 KB at a time.
    const source = readFileSync(filename).toString();
    // The tag changes with Node's version and V8's flags.
    const tag = cachedDataVersionTag();
    const cache = join(folder, '.compiled', `${basename(name)}-${statSync(filename).mtimeMs}-${tag}`);
    const script = new Script(wrap(source), {
      filename,
      cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
    });
    if (script.cachedDataRejected !== false) uncached.push({ script, tag, cache });
    const module = { exports: {} };
    modules.set(name, module);
    script.runInThisContext()(module.exports, load, module, filename, folder);
    return module.exports;
  }

  // By the end, V8 has also compiled the functions that were called.
  process.once('exit', () => {
    for (const { script, tag, cache } of uncached) if (tag === cachedDataVersionTag()) keep(cache, script);
  });
  return load('./main.cjs');
}

function keep(cache, script) {
  try {
    mkdirSync(dirname(cache), { recursive: true });
    writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
    renameSync(`${cache}.${process.pid}`, cache);
  } catch {
    // An installation that is read-only starts a little slower.
  }
}

module.exports = { loadScripts };
