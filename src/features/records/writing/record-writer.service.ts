import { Injectable } from '@nestjs/common';
import type { CallContext } from '../../../core/actions/index.js';
import { Settings } from '../../../core/config/index.js';
import { Errors, invalidArguments } from '../../../core/kernel/index.js';
import { LaneCache } from '../lanes/lane-cache.service.js';
import { distinct, replacingLabels, sameProperties, without } from '../properties.js';
import { revisionOf } from '../store/heads.js';
import type { NewRow, RecordRow } from '../store/record-row.js';
import { VersionWriter, type Written } from '../store/version-writer.service.js';
import { checkPropertyLimit, expiryOf, isUnchanged } from './drafts.js';
import { countsOf, IngestService } from './ingest.service.js';
import { RecordAccessService } from './record-access.service.js';
import type { AddPropertiesInput, IngestInput, RemovePropertiesInput, UpdateInput } from './write.dto.js';

/** Creates records, and changes their content and properties. */
@Injectable()
export class RecordWriter {
  constructor(
    private readonly lanes: LaneCache,
    private readonly access: RecordAccessService,
    private readonly versions: VersionWriter,
    private readonly ingests: IngestService,
    private readonly settings: Settings,
  ) {}

  async ingest(call: CallContext, input: IngestInput) {
    const [ingested] = await this.ingests.ingest(call, [input], () => '');
    if (!ingested) throw new Error('An ingest left no record.');
    const { record, outcome, event_id } = ingested;
    const keyed = { created: outcome === 'created', unchanged: outcome === 'unchanged' || undefined };
    // An unchanged record gets no event. The field is then empty and not absent, because programs rely on its type.
    return { ...stateOf(record), event_id: event_id ?? '', ...(input.key !== undefined && keyed) };
  }

  async ingestMany(call: CallContext, inputs: readonly IngestInput[]) {
    const results = await this.ingests.ingest(call, inputs, (index) => `records.${index}.`);
    return {
      sr_ids: results.map(({ record }) => record.id),
      ...(inputs.some(({ key }) => key !== undefined) && countsOf(results)),
    };
  }

  async update(call: CallContext, input: UpdateInput) {
    const expires_at = expiryOf(input.expires_at, 'expires_at', this.settings);
    if (input.content === undefined && input.properties === undefined && expires_at === undefined) {
      throw invalidArguments({ field: 'content', rule: 'required', allowed: ['content', 'properties', 'expires_at'] });
    }
    const record = await this.access.lockOne(call, input.sr_id);
    const { content = record.content, properties: named = [], expected_revision, note } = input;
    if (expected_revision !== undefined && expected_revision !== revisionOf(record.heads)) {
      throw Errors.revision_conflict();
    }
    (await this.lanes.of(call)).laneOf(record).checkLabels(record.source_type, named, 'properties');
    const change = {
      record,
      content,
      properties: checkPropertyLimit(replacingLabels(record.properties, named)),
      note,
      expires_at,
    };
    if (isUnchanged(change)) return { ...stateOf(record), unchanged: true };
    return receiptOf(await this.versions.add(call, 'update', [change]));
  }

  async addProperties(call: CallContext, { sr_ids, properties }: AddPropertiesInput) {
    const lanes = await this.lanes.of(call);
    return this.editProperties(call, sr_ids, (record) => {
      lanes.laneOf(record).checkLabels(record.source_type, properties, 'properties');
      return checkPropertyLimit(distinct([...record.properties, ...properties]));
    });
  }

  removeProperties(call: CallContext, { sr_ids, properties }: RemovePropertiesInput) {
    return this.editProperties(call, sr_ids, (record) => without(record.properties, properties));
  }

  private async editProperties(call: CallContext, ids: string[], edit: (record: RecordRow) => string[]) {
    const changes = (await this.access.lock(call, ids))
      .map((record) => ({ record, properties: edit(record) }))
      .filter(({ record, properties }) => !sameProperties(properties, record.properties));
    const changed = new Set((await this.versions.add(call, 'update', changes)).map(({ record }) => record.id));
    return { changed: [...changed], unchanged: distinct(ids).filter((id) => !changed.has(id)) };
  }
}

function stateOf({ id, version, heads }: NewRow) {
  return { sr_id: id, version, revision: revisionOf(heads) };
}

function receiptOf([written]: Written[]) {
  if (!written) throw new Error('A write left no version.');
  return { ...stateOf(written.record), event_id: written.event_id };
}
