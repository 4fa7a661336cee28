import { Injectable } from '@nestjs/common';
import { Action, CallContext } from '../actions/index.js';
import { FileChangeService } from './file-change.service.js';
import {
  ConvertFileInput,
  DescribeFileInput,
  LinkInput,
  ListFilesInput,
  PathInput,
  ReadFileInput,
  RefInput,
  WriteFileInput,
} from './files.dto.js';
import { FilesService } from './files.service.js';
import { TableFilesService } from './table-files.service.js';

const tool = 'files';
const reading = { scope: 'tools:read', effect: 'read' } as const;
/** These actions manage their own transaction, because they store the bytes before it starts. */
const storing = { scope: 'files:write', effect: 'overwrite', transaction: 'own' } as const;

@Injectable()
export class FilesActions {
  constructor(
    private readonly files: FilesService,
    private readonly changes: FileChangeService,
    private readonly tables: TableFilesService,
  ) {}

  @Action({ ...reading, tool, name: 'list', summary: 'Paths and sizes.', route: 'GET /files' })
  list(call: CallContext, input: ListFilesInput) {
    return this.files.list(call, input);
  }

  @Action({ ...reading, tool, name: 'read', summary: 'A page of lines.', route: 'GET /file-text/*path' })
  read(call: CallContext, input: ReadFileInput) {
    return this.files.read(call, input);
  }

  @Action({ ...storing, tool, name: 'write', summary: 'Create or replace with text.', route: 'PUT /file-text/*path' })
  write(call: CallContext, { path, content }: WriteFileInput) {
    return this.changes.write(call, path, [content]);
  }

  @Action({
    tool,
    name: 'delete',
    summary: 'Delete a file.',
    scope: 'files:write',
    effect: 'destructive',
    route: 'DELETE /files/*path',
  })
  delete(call: CallContext, { path }: PathInput) {
    return this.changes.delete(call, path);
  }

  @Action({
    ...reading,
    tool,
    name: 'link',
    summary: 'A short-lived URL that needs no key.',
    route: 'POST /file-links',
  })
  link(call: CallContext, input: LinkInput) {
    return this.files.link(call, input);
  }

  @Action({
    ...reading,
    tool,
    name: 'describe',
    summary: 'Sheets, columns and first rows of a CSV, xlsx or JSONL file.',
    route: 'GET /file-tables/*path',
  })
  describe(call: CallContext, input: DescribeFileInput) {
    return this.tables.describe(call, input);
  }

  @Action({
    ...storing,
    tool,
    name: 'convert',
    summary: 'Copy rows to a .csv, .xlsx or .jsonl file.',
    route: 'POST /file-conversions',
  })
  convert(call: CallContext, input: ConvertFileInput) {
    return this.tables.convert(call, input);
  }

  @Action({
    ...storing,
    name: 'files.upload',
    summary: 'Create or replace a file with the request body.',
    route: 'PUT /files/*path',
    upload: true,
  })
  upload(call: CallContext, { path }: PathInput) {
    return this.changes.upload(call, path);
  }

  @Action({
    ...reading,
    name: 'files.download',
    summary: "Stream a file's bytes.",
    route: 'GET /files/*path',
    download: 'application/octet-stream',
  })
  download(call: CallContext, { path }: PathInput) {
    return this.files.download(call, path);
  }

  @Action({
    ...reading,
    name: 'refs.download',
    summary: "Stream one call's table, whatever has replaced its file.",
    route: 'GET /refs/:ref',
    download: 'application/x-ndjson',
  })
  downloadRef(call: CallContext, { ref }: RefInput) {
    return this.files.downloadRef(call, ref);
  }
}
