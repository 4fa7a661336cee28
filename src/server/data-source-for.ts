import type { Type } from '@nestjs/common';
import { Log, type Settings } from '../config/index.js';
import { PurserDataSource } from '../database/index.js';
import { Catalog } from '../kernel/index.js';
import { BUILT_IN_MODULES } from '../modules.js';
import type { Plugin } from '../purser.module.js';
import { loadPlugins } from './load-plugins.js';

/** The DataSource that a server with these settings would open, plugins and all, with no application around it. */
export async function dataSourceFor(settings: Settings): Promise<PurserDataSource> {
  const modules = new Set<Plugin>([...BUILT_IN_MODULES, ...(await loadPlugins(settings))]);
  for (const module of modules) {
    const declared = (Reflect.getMetadata('imports', classOf(module)) ?? []) as Plugin[];
    const dynamic = ('module' in module ? (module.imports ?? []) : []) as Plugin[];
    for (const imported of [...declared, ...dynamic]) modules.add(imported);
  }
  return new PurserDataSource(settings, new Catalog([...modules].map(classOf)), new Log(settings));
}

function classOf(plugin: Plugin): Type {
  return 'module' in plugin ? plugin.module : plugin;
}
