import {
  Inject,
  Injectable,
  type CanActivate,
  type NestInterceptor,
  type PipeTransform,
  type Type,
} from '@nestjs/common';
import { ApplicationConfig, ExternalContextCreator, ModulesContainer, type NestContainer } from '@nestjs/core';
import type { DecoratedMethod } from '../kernel/index.js';
import type { DtoShape } from '../schema/index.js';
import type { ActionDefinition } from './action-definition.js';
import { ACTION_PARAMETERS, CALL_PARAMETER } from './action.decorator.js';
import type { CallContext } from './call-context.js';
import { ErrorInterceptor } from './error.interceptor.js';
import { InputPipe } from './input.pipe.js';
import { SchemaGuard } from './schema.guard.js';
import { ScopeGuard } from './scope.guard.js';
import { TransactionInterceptor } from './transaction.interceptor.js';

/** The module classes of the loaded plugins. */
export const PLUGIN_MODULES = Symbol('purser:plugin-modules');

const parameters = {
  exchangeKeyForValue: (type: number, _data: unknown, [call]: [CallContext]) =>
    type === CALL_PARAMETER ? call : call.arguments,
};

/**
 * Wraps an action's method in real Nest guards, interceptors and pipes. Actions have a set of "global" ones apart
 * from the application's: ours, then those that plugins provide as `APP_GUARD` and the like. So ours never reach a
 * host's routes, and a host's never reach an action.
 */
@Injectable()
export class Pipeline {
  constructor(
    private readonly hostCreator: ExternalContextCreator,
    private readonly modules: ModulesContainer,
    @Inject(PLUGIN_MODULES) private readonly plugins: Type[],
    private readonly scopeGuard: ScopeGuard,
    private readonly schemaGuard: SchemaGuard,
    private readonly errorInterceptor: ErrorInterceptor,
    private readonly transactionInterceptor: TransactionInterceptor,
  ) {}

  wrap(target: DecoratedMethod<unknown>, shape: DtoShape<object>): ActionDefinition['invoke'] {
    const config = new ApplicationConfig();
    config.useGlobalGuards(this.scopeGuard, this.schemaGuard, ...this.ofPlugins<CanActivate>('guard'));
    config.useGlobalInterceptors(
      this.errorInterceptor,
      this.transactionInterceptor,
      ...this.ofPlugins<NestInterceptor>('interceptor'),
    );
    config.useGlobalPipes(new InputPipe(shape), ...this.ofPlugins<PipeTransform>('pipe'));

    const { container } = this.hostCreator as unknown as { container: NestContainer };
    const withOwnConfig = Object.create(container, { applicationConfig: { value: config } }) as NestContainer;
    return ExternalContextCreator.fromContainer(withOwnConfig).create(
      target.instance,
      target.method,
      target.methodName,
      ACTION_PARAMETERS,
      parameters,
      undefined,
      undefined,
      { guards: true, interceptors: true, filters: false },
      'purser',
    );
  }

  private ofPlugins<Enhancer>(subtype: 'guard' | 'interceptor' | 'pipe'): Enhancer[] {
    const modules = new Set([...this.modules.values()].filter((module) => this.plugins.includes(module.metatype)));
    for (const module of modules) {
      // Nest lists global modules among every module's imports, and a host's are no part of a plugin.
      for (const imported of module.imports) if (!imported.isGlobal) modules.add(imported);
    }
    const providers = [...modules].flatMap((module) => [...module.providers.values()]);
    return providers.filter((provider) => provider.subtype === subtype).map(({ instance }) => instance as Enhancer);
  }
}
