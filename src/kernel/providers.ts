import { Injectable, type Abstract } from '@nestjs/common';
import { DiscoveryService, MetadataScanner } from '@nestjs/core';

export interface DecoratedMethod<Metadata> {
  readonly instance: object;
  readonly methodName: string;
  readonly method: (...args: unknown[]) => unknown;
  readonly metadata: Metadata;
}

/** Finds what modules contribute, without importing them. Ask from `onModuleInit` on, when all are built. */
@Injectable()
export class Providers {
  constructor(
    private readonly discovery: DiscoveryService,
    private readonly scanner: MetadataScanner,
  ) {}

  /** Every provider that extends the abstract class. */
  extending<T>(port: Abstract<T>): T[] {
    return this.instances().filter((instance) => instance instanceof port) as T[];
  }

  /** Every method of a provider that carries the metadata. */
  methodsWith<Metadata>(key: symbol): DecoratedMethod<Metadata>[] {
    return this.instances().flatMap((instance) => {
      const prototype = Object.getPrototypeOf(instance) as Record<string, DecoratedMethod<Metadata>['method']> | null;
      return this.scanner.getAllMethodNames(prototype).flatMap((methodName) => {
        const method = prototype?.[methodName];
        const metadata = method && (Reflect.getMetadata(key, method) as Metadata | undefined);
        return method && metadata !== undefined ? [{ instance, methodName, method, metadata }] : [];
      });
    });
  }

  private instances(): object[] {
    const wrappers = [...this.discovery.getProviders(), ...this.discovery.getControllers()];
    const instances = wrappers.map((wrapper) => wrapper.instance as unknown);
    return [...new Set(instances)].filter((instance) => typeof instance === 'object' && instance !== null);
  }
}
