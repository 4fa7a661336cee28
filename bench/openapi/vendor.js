// A mock of a vendor's API. `express-openapi-validator` holds each request to the vendor's own document.
import { once } from 'node:events';
import converter from 'swagger2openapi';
import { fromPeers } from './peers.js';

const FORMATS = { 'unix-time': true, decimal: true, 'repo.nwo': true };

/** It answers 200 to a valid request, and 400 with the faults to any other. */
export async function startVendor(published) {
  const [express, { middleware }] = [fromPeers('express'), fromPeers('express-openapi-validator')];
  // The validator reads only OpenAPI 3.
  const document = readable(
    published.swagger ? (await converter.convertObj(published, { patch: true })).openapi : published,
  );
  for (const operation of Object.values(document.paths).flatMap(Object.values)) {
    // Responses are not validated, and their schemas would take minutes to walk.
    if (operation.responses) operation.responses = { 200: { description: '' } };
  }
  const app = express().set('query parser', 'extended');
  app.use(express.json({ strict: false }), express.urlencoded({ extended: true }), express.text({ type: 'text/*' }));
  // In a form, every value is text.
  const rules = (coerceTypes) => ({
    apiSpec: { ...structuredClone(document), servers: [{ url: '/' }] },
    validateApiSpec: false,
    validateRequests: { coerceTypes, allErrors: true },
    formats: FORMATS,
  });
  const [forForms, forOthers] = [true, false].map((coerces) => express.Router().use(middleware(rules(coerces))));
  app.use((request, response, next) =>
    (request.is(['urlencoded', 'multipart']) ? forForms : forOthers)(request, response, next),
  );
  const vendor = { validRequests: 0 };
  const accept = (_, response) => {
    vendor.validRequests++;
    response.json({ ok: true });
  };
  app.use(accept);
  app.use((error, request, response, next) => {
    if (response.headersSent) return next(error);
    // The validator takes an absent `deepObject` for an empty one, and then misses its fields.
    const isAbsent = ({ path }) => /^\/query\/\w+\//.test(path) && !request.originalUrl.includes(path.split('/')[2]);
    return error.errors?.every(isAbsent) ? accept(request, response) : response.status(400).send(error.message);
  });
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  return Object.assign(vendor, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  });
}

/** Rewrites three things in GitHub's document for which the validator would refuse every request. */
function readable(document) {
  return JSON.parse(JSON.stringify(document), (_, node) => {
    if (node?.nullable === true && node.type === undefined)
      return {
        anyOf: [
          { ...node, nullable: undefined },
          { type: 'object', nullable: true, enum: [null] },
        ],
      };
    // In a path, 7 is both an integer and a string.
    if (node?.in === 'path' && node.schema?.oneOf) return { ...node, schema: { anyOf: node.schema.oneOf } };
    // An id in a path refers to the schema of a response's field.
    return node?.type === 'integer' && node.readOnly === true ? { ...node, readOnly: false } : node;
  });
}
