import { ConfigurableModuleBuilder, Module, type DynamicModule, type Type } from '@nestjs/common';
import { PLUGIN_MODULES } from './actions/index.js';
import { Keyring, Log, resolveSettings, Settings, type SettingsInput } from './config/index.js';
import { BUILT_IN_MODULES } from './modules.js';

/** The settings. Plugins are given as modules here, not by file name. */
export type PurserOptions = Omit<SettingsInput, 'plugins'>;

export type Plugin = Type | DynamicModule;

const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } = new ConfigurableModuleBuilder<PurserOptions>()
  .setClassMethodName('forRoot')
  .setExtras<{ plugins: Plugin[] }>({ plugins: [] }, (definition, { plugins }) => ({
    ...definition,
    global: true,
    imports: [...(definition.imports ?? []), ...BUILT_IN_MODULES, ...plugins],
    providers: [
      ...(definition.providers ?? []),
      { provide: PLUGIN_MODULES, useValue: plugins.map((plugin) => ('module' in plugin ? plugin.module : plugin)) },
    ],
    exports: [PLUGIN_MODULES],
  }))
  .build();

/** All of Purser, for a Nest application to import with `forRoot` or `forRootAsync`. */
@Module({
  providers: [
    { provide: Settings, inject: [MODULE_OPTIONS_TOKEN], useFactory: (options: unknown) => resolveSettings(options) },
    Log,
    Keyring,
  ],
  exports: [Settings, Log, Keyring],
})
export class PurserModule extends ConfigurableModuleClass {}
