// Reads what each action returns from the compiler, so that OpenAPI describes replies with no second declaration.
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

const { TypeFlags, SymbolFlags } = ts;

/** The JSON Schema of each action's reply, by the action's id. */
export function replySchemas(actions) {
  const config = ts.getParsedCommandLineOfConfigFile(
    fileURLToPath(new URL('../tsconfig.build.json', import.meta.url)),
    {},
    ts.sys,
  );
  const program = ts.createProgram(config.fileNames, config.options);
  const checker = program.getTypeChecker();
  const classes = program
    .getRootFileNames()
    .flatMap((name) => program.getSourceFile(name).statements.filter(ts.isClassDeclaration));
  const methods = new Map(
    classes.flatMap((owner) =>
      owner.members.filter(ts.isMethodDeclaration).map((it) => [`${owner.name.text}.${it.name.getText()}`, it]),
    ),
  );

  const derived = actions.filter(({ reply, download }) => !reply && !download).sort((a, b) => (a.id < b.id ? -1 : 1));
  const schemaOfAction = ({ handler }) => {
    const returned = checker.getSignatureFromDeclaration(methods.get(handler)).getReturnType();
    return flattened(schemaOf(checker, checker.getAwaitedType(returned), []));
  };
  return Object.fromEntries(derived.map((action) => [action.id, schemaOfAction(action)]));
}

function schemaOf(checker, type, ancestors) {
  const inner = (part) => schemaOf(checker, part, [...ancestors, type]);
  if (type.flags & (TypeFlags.Any | TypeFlags.Unknown | TypeFlags.Never) || ancestors.includes(type)) return {};
  if (type.isUnion()) return union(type.types.filter((part) => !isAbsent(part)).map(inner));
  if (type.isStringLiteral()) return { type: 'string', enum: [type.value] };
  if (type.flags & TypeFlags.StringLike) return { type: 'string' };
  if (type.flags & TypeFlags.NumberLike) return { type: 'number' };
  if (type.flags & TypeFlags.BooleanLike) return { type: 'boolean' };
  if (type.flags & TypeFlags.Null) return { type: 'null' };
  if (type.symbol?.name === 'Date') return { type: 'string', format: 'date-time' };
  if (checker.isArrayLikeType(type)) return { type: 'array', items: inner(type.getNumberIndexType()) };

  const fields = type.getProperties().map((symbol) => ({ symbol, type: checker.getTypeOfSymbol(symbol) }));
  const sent = fields.filter((field) => !isAbsent(field.type) && field.type.getCallSignatures().length === 0);
  const mayBeAbsent = (field) => field.symbol.flags & SymbolFlags.Optional || (field.type.types ?? []).some(isAbsent);
  const values = type.getStringIndexType();
  return {
    type: 'object',
    properties: Object.fromEntries(sent.map((field) => [field.symbol.name, inner(field.type)])),
    required: sent.filter((field) => !mayBeAbsent(field)).map(({ symbol }) => symbol.name),
    ...(values && { additionalProperties: inner(values) }),
  };
}

function isAbsent({ flags }) {
  return flags & (TypeFlags.Undefined | TypeFlags.Void | TypeFlags.Never);
}

function union(all) {
  const parts = all.flatMap((part) => part.anyOf ?? [part]);
  const words = [...new Set(parts.flatMap((part) => part.enum ?? []))].sort();
  const others = new Map(parts.filter((part) => !part.enum).map((part) => [JSON.stringify(part), part]));
  const anyOf = [...(words.length > 0 ? [{ type: 'string', enum: words }] : []), ...others.values()];
  return anyOf.length === 1 ? anyOf[0] : { anyOf };
}

/** A reply that has several forms is published as one object, whose fields are optional where the forms differ. */
function flattened(schema) {
  const forms = schema.anyOf ?? [schema];
  const names = [...new Set(forms.flatMap((form) => Object.keys(form.properties ?? {})))];
  return {
    type: 'object',
    properties: Object.fromEntries(
      names.map((name) => [name, union(forms.flatMap((form) => form.properties?.[name] ?? []))]),
    ),
    required: names.filter((name) => forms.every((form) => form.required?.includes(name))),
  };
}
