import { Ajv2020, type ValidateFunction } from 'ajv/dist/2020.js';
import { invalidArguments, type FieldProblem, type JsonObject } from '../kernel/index.js';
import type { JsonSchema } from './json-schema.js';
import { MOST_PROBLEMS, Normaliser, type InputLimits } from './normaliser.js';
import { problemOfAjv } from './problems.js';

/** Ajv makes an object for each error, and a body of nothing but errors would fill the heap with them. */
const MOST_VALUES_FOR_ALL_ERRORS = 10_000;

const OPTIONS = {
  verbose: true,
  strict: false,
  ownProperties: true,
  validateFormats: false,
  validateSchema: false,
  addUsedSchema: false,
  meta: false,
};
const COMPILERS = { all: new Ajv2020({ ...OPTIONS, allErrors: true }), first: new Ajv2020(OPTIONS) };

/** A JSON Schema, ready to read input. Every argument, row, setting and conf entry passes through one. */
export class Shape<Value = JsonObject> {
  private readonly compiled: { all?: ValidateFunction; first?: ValidateFunction } = {};

  constructor(readonly schema: JsonSchema) {}

  /** Normalises the input and checks it against the schema. Field names in a refusal start with `root`. */
  read(sent: unknown, limits: InputLimits, root = ''): Value {
    const normaliser = new Normaliser(limits, root);
    const value = normaliser.normalise(sent, this.schema);
    const validate = this.validator(normaliser.values > MOST_VALUES_FOR_ALL_ERRORS ? 'first' : 'all');
    if (validate(value) && normaliser.problems.length === 0) return value as Value;

    const errors = (validate.errors ?? []).slice(0, MOST_PROBLEMS);
    // It would keep the input alive until its next use.
    validate.errors = null;
    return refuse([...normaliser.problems, ...errors.map((error) => problemOfAjv(error, root))]);
  }

  /** Compiles the schema, and throws if it is not sound. The first `read` does so otherwise. */
  validator(errors: keyof typeof COMPILERS = 'all'): ValidateFunction {
    if (!this.compiled[errors]) {
      this.compiled[errors] = COMPILERS[errors].compile(this.schema);
      COMPILERS[errors].removeSchema(this.schema);
    }
    return this.compiled[errors];
  }
}

/** Throws `invalid_arguments` with the first problem of each field. */
export function refuse(problems: FieldProblem[]): never {
  const first = problems.slice(0, MOST_PROBLEMS);
  throw invalidArguments(...first.filter((problem, i) => first.findIndex((p) => p.field === problem.field) === i));
}
