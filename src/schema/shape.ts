import { Ajv2020, type ValidateFunction } from 'ajv/dist/2020.js';
import { invalidArguments, type FieldProblem, type JsonObject } from '../kernel/index.js';
import type { JsonSchema } from './json-schema.js';
import { Normaliser, type InputLimits } from './normaliser.js';
import { problemOfAjv } from './problems.js';

const MOST_PROBLEMS = 20;

const ajv = new Ajv2020({
  allErrors: true,
  verbose: true,
  strict: false,
  ownProperties: true,
  validateFormats: false,
  validateSchema: false,
  addUsedSchema: false,
  meta: false,
});

/** A JSON Schema, ready to read input. Every argument, row, setting and conf entry passes through one. */
export class Shape<Value = JsonObject> {
  private compiled?: ValidateFunction;

  constructor(readonly schema: JsonSchema) {}

  /** Normalises the input and checks it against the schema. Field names in a refusal start with `root`. */
  read(sent: unknown, limits: InputLimits, root = ''): Value {
    const normaliser = new Normaliser(limits, root);
    const value = normaliser.normalise(sent, this.schema);
    const validate = this.validator();
    if (validate(value) && normaliser.problems.length === 0) return value as Value;

    const errors = (validate.errors ?? []).slice(0, MOST_PROBLEMS);
    return refuse([...normaliser.problems, ...errors.map((error) => problemOfAjv(error, root))]);
  }

  /** Compiles the schema, and throws if it is not sound. The first `read` does so otherwise. */
  validator(): ValidateFunction {
    if (!this.compiled) {
      this.compiled = ajv.compile(this.schema);
      ajv.removeSchema(this.schema);
    }
    return this.compiled;
  }
}

/** Throws `invalid_arguments` with the first problem of each field. */
export function refuse(problems: FieldProblem[]): never {
  const first = problems.slice(0, MOST_PROBLEMS);
  throw invalidArguments(...first.filter((problem, i) => first.findIndex((p) => p.field === problem.field) === i));
}
