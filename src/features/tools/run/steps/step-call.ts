import { invalidArguments, isJsonObject, setOwn, type JsonObject } from '../../../../core/kernel/index.js';
import type { StepOfRun, StepResult } from '../../../../core/ports/index.js';
import type { InputLimits } from '../../../../core/schema/index.js';
import type { CommandDefinition } from '../../registry/unit-source.js';
import { asData, meetsPins } from '../../step-proofs/pins.js';
import { foldCase } from '../input/fixed-params.js';
import type { ValidParams } from '../input/parameter-validator.service.js';
import type { PolicyClaim } from '../policy-parts.js';
import type { TableViews } from '../tool-run.dto.js';
import { hashesOf } from '../tool-run.event.js';
import { asRunRequired, runRequired } from './run-required.js';

/** A `tool_run` as a step of a run. With `once`, the command is granted only in this way. */
export class StepCall {
  /** The pins that the server has filled in itself, and so need not compare. */
  private readonly filled = new Set<string>();

  constructor(
    private readonly step: StepOfRun,
    private readonly command: CommandDefinition,
    private readonly once: boolean,
    private readonly limits: InputLimits,
  ) {}

  get view() {
    return this.step.view;
  }

  /** Adds the pinned values that the caller has left out. The profile's fixed values are not replaced, but compared. */
  fill(sent: JsonObject = {}, fixed: JsonObject = {}): JsonObject {
    const { signature } = this.command;
    const params = { ...sent };
    for (const [name, pin] of Object.entries(this.step.pins)) {
      // Some upstreams ignore letter case.
      const isAlias = (key: string) => key !== name && foldCase(key) === foldCase(name);
      if (Object.keys(sent).some(isAlias)) throw this.otherValue(name);
      const schema = signature.field(name);
      const isSetByServer =
        Object.hasOwn(fixed, name) || signature.schema.properties?.[name]?.['x-caller'] !== undefined;
      if (pin === undefined || isSetByServer || (Object.hasOwn(sent, name) && sent[name] !== null)) continue;
      if (signature.rowReader(name) && isJsonObject(pin)) {
        const { rows: _count, ...reference } = pin;
        if ('file' in pin) setOwn(params, name, reference);
      } else {
        setOwn(params, name, { literal: signature.rowReader(name) ? pin : asData(pin, schema) });
        this.filled.add(name);
      }
    }
    return params;
  }

  assertPinned({ record, hashes }: ValidParams): void {
    const recorded = { revision: this.command.revision, params: record, param_hashes: hashes };
    for (const [name, pin] of Object.entries(this.step.pins)) {
      // Validation takes some values, such as an empty text, for absent ones. A pinned value must not vanish that way.
      if (this.filled.has(name) && (pin === null || Object.hasOwn(record, name))) continue;
      if (!meetsPins({ [name]: pin }, recorded, this.command, this.limits)) throw this.otherValue(name);
    }
  }

  /** The step comes before the policy, so that nobody is asked to approve a call that could not run. */
  before(policy: PolicyClaim | undefined): PolicyClaim {
    const { step, once } = this;
    const refuse = (error: unknown) => {
      throw once ? asRunRequired(error) : error;
    };
    return {
      description: 'is a step of a run',
      take: async () => {
        const call_id = await step.take(once).catch(refuse);
        if (call_id !== undefined) throw runRequired('step_used', { call_id });
        await policy?.take();
      },
      takeInGroup: async () => {
        if (once) return false;
        step.assertReady();
        return (await policy?.takeInGroup()) ?? true;
      },
      confirm: async () => policy?.confirm(),
      giveBack: async () => {
        if (once) await step.giveBack();
        await policy?.giveBack();
      },
      afterFailure: (error) => policy?.afterFailure(error) ?? Promise.resolve(error),
    };
  }

  lock(): void {
    this.step.lock();
  }

  tick(tables: TableViews): Promise<StepResult> {
    return this.step.tick({
      command: `${this.command.unit}.${this.command.name}`,
      outcome: 'ok',
      tables: hashesOf(tables),
    });
  }

  private otherValue(name: string) {
    const field = `params.${name}`;
    return this.once ? runRequired('other_params', { field }) : invalidArguments({ field, rule: 'pinned' });
  }
}
