import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { resolve as resolveImport } from 'import-meta-resolve';
import type { Settings } from '../config/index.js';
import { isJsonObject, messageOf, SetupError } from '../kernel/index.js';
import type { Plugin } from '../purser.module.js';

/** Imports the files and packages that `plugins` names, as a module in the conf folder would. */
export async function loadPlugins({ plugins, conf_dir = '.' }: Settings): Promise<Plugin[]> {
  const loaded: Plugin[] = [];
  for (const name of plugins) {
    let exported: unknown;
    try {
      exported = ((await import(locate(name, conf_dir))) as { default?: unknown }).default;
    } catch (error) {
      throw new SetupError(`The plugin ${name} cannot be loaded from ${conf_dir}: ${messageOf(error)}`, {
        cause: error,
      });
    }
    // A module that was compiled to CommonJS has its default export one level down.
    const plugin = isJsonObject(exported) && 'default' in exported ? exported.default : exported;
    if (typeof plugin !== 'function' && !(isJsonObject(plugin) && 'module' in plugin)) {
      throw new SetupError(`The plugin ${name} must default-export a Nest module.`);
    }
    loaded.push(plugin as Plugin);
  }
  return loaded;
}

function locate(name: string, confDir: string): string {
  const file = resolve(confDir, name);
  if (/\.[cm]?js$/.test(name) && existsSync(file)) return pathToFileURL(file).href;
  return resolveImport(name, pathToFileURL(resolve(confDir, 'settings.yaml')).href);
}
