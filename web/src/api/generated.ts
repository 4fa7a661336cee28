// Generated from the OpenAPI document by `npm run generate`.
export type ErrorCode = "already_approved" | "approval_closed" | "approval_denied" | "approval_required" | "approval_used" | "budget_exceeded" | "cancelled" | "chain_broken" | "command_failed" | "command_not_found" | "command_not_granted" | "command_refused" | "command_timeout" | "confirmation_required" | "connection_failed" | "connection_required" | "deletions_disabled" | "file_changed" | "file_not_found" | "files_not_accepted" | "forbidden" | "idempotency_conflict" | "in_use" | "internal" | "invalid_action" | "invalid_arguments" | "invalid_path" | "item_not_found" | "item_not_in_snapshot" | "lane_not_found" | "no_write_lane" | "not_found" | "outcome_unknown" | "peer_invalid_reply" | "peer_key_unreadable" | "peer_refused" | "peer_timeout" | "peer_unreachable" | "proof_required" | "rate_limited" | "read_only_lane" | "read_only_target" | "reassign_not_allowed" | "record_deleted" | "required_steps_open" | "revision_conflict" | "rule_denied" | "run_closed" | "run_open" | "run_required" | "script_failed" | "script_limit" | "step_locked" | "step_out_of_order" | "target_not_found" | "too_large" | "too_many_files" | "unauthenticated" | "unavailable" | "unit_not_found" | "workspace_full";
export const ROUTES = {
  accounts_begin: 'POST /api/v1/accounts/{connection}/begin',
  accounts_disconnect: 'DELETE /api/v1/accounts/{connection}',
  accounts_finish: 'POST /api/v1/accounts/{connection}/finish',
  accounts_list: 'GET /api/v1/accounts',
  approvals_approve: 'POST /api/v1/approvals/{id}/approve',
  approvals_deny: 'POST /api/v1/approvals/{id}/deny',
  approvals_download: 'GET /api/v1/approvals/{id}/inputs/{index}',
  approvals_get: 'GET /api/v1/approvals/{id}',
  approvals_list: 'GET /api/v1/approvals',
  audit_activity: 'GET /api/v1/audit/activity',
  audit_archive: 'POST /api/v1/audit/archive',
  audit_archives: 'GET /api/v1/audit/archive',
  audit_checkpoint: 'GET /api/v1/audit/checkpoint',
  audit_choices: 'GET /api/v1/audit/choices',
  audit_delete_archives: 'POST /api/v1/audit/archive/delete',
  audit_erase: 'POST /api/v1/audit/events/{event_id}/erase',
  audit_export: 'GET /api/v1/audit/export',
  audit_last_verification: 'GET /api/v1/audit/verify/last',
  audit_verify: 'GET /api/v1/audit/verify',
  backup: 'GET /api/v1/backup',
  budgets_list: 'GET /api/v1/budgets',
  conf_apply: 'POST /api/v1/conf/apply',
  conf_diff: 'POST /api/v1/conf/diff',
  conf_kinds: 'GET /api/v1/conf/kinds',
  e_audit_history: 'GET /api/v1/records/{sr_id}/history',
  e_audit_inspect: 'GET /api/v1/audit/events/{event_id}',
  e_audit_list: 'GET /api/v1/audit/events',
  e_audit_trace: 'GET /api/v1/audit/trace',
  e_property_add: 'POST /api/v1/properties/add',
  e_property_link: 'POST /api/v1/links',
  e_property_list: 'GET /api/v1/properties',
  e_property_remove: 'POST /api/v1/properties/remove',
  e_property_unlink: 'DELETE /api/v1/links',
  e_read_count: 'GET /api/v1/records/count',
  e_read_find: 'GET /api/v1/records/find',
  e_read_get: 'GET /api/v1/records',
  e_read_match: 'GET /api/v1/records/match',
  e_read_related: 'GET /api/v1/records/{sr_id}/related',
  e_system_delete: 'POST /api/v1/records/delete',
  e_system_get_profile: 'GET /api/v1/records/profile',
  e_system_inspect: 'GET /api/v1/records/lanes',
  e_system_undelete: 'POST /api/v1/records/undelete',
  e_write_correct: 'POST /api/v1/records/{sr_id}/corrections',
  e_write_import: 'POST /api/v1/records/import',
  e_write_ingest: 'POST /api/v1/records',
  e_write_ingest_many: 'POST /api/v1/records/batch',
  e_write_retract: 'DELETE /api/v1/corrections/{correction_id}',
  e_write_update: 'PATCH /api/v1/records/{sr_id}',
  embeddings_status: 'GET /api/v1/embeddings',
  feed_read: 'GET /api/v1/feed',
  files_convert: 'POST /api/v1/file-conversions',
  files_delete: 'DELETE /api/v1/files/{path}',
  files_describe: 'GET /api/v1/file-tables/{path}',
  files_download: 'GET /api/v1/files/{path}',
  files_link: 'POST /api/v1/file-links',
  files_list: 'GET /api/v1/files',
  files_read: 'GET /api/v1/file-text/{path}',
  files_upload: 'PUT /api/v1/files/{path}',
  files_write: 'PUT /api/v1/file-text/{path}',
  grants_list: 'GET /api/v1/grants',
  grants_revoke: 'DELETE /api/v1/grants/{id}',
  health_get: 'GET /api/v1/health',
  keys_create: 'POST /api/v1/keys',
  keys_list: 'GET /api/v1/keys',
  keys_revoke: 'DELETE /api/v1/keys/{id}',
  lanes_delete: 'DELETE /api/v1/lanes/{name}',
  lanes_get: 'GET /api/v1/lanes/{name}',
  lanes_list: 'GET /api/v1/lanes',
  lanes_put: 'PUT /api/v1/lanes/{name}',
  peers_delete: 'DELETE /api/v1/peers/{name}',
  peers_get: 'GET /api/v1/peers/{name}',
  peers_list: 'GET /api/v1/peers',
  peers_put: 'PUT /api/v1/peers/{name}',
  peers_sync: 'POST /api/v1/peers/{name}/sync',
  principals_names: 'POST /api/v1/principals/names',
  profiles_delete: 'DELETE /api/v1/profiles/{name}',
  profiles_explain: 'POST /api/v1/profiles/{name}/explain',
  profiles_get: 'GET /api/v1/profiles/{name}',
  profiles_list: 'GET /api/v1/profiles',
  profiles_put: 'PUT /api/v1/profiles/{name}',
  profiles_reach: 'GET /api/v1/profiles/{name}/reach',
  recipes_delete: 'DELETE /api/v1/recipes/{name}',
  recipes_get: 'GET /api/v1/recipes/{name}',
  recipes_list: 'GET /api/v1/recipes',
  recipes_put: 'PUT /api/v1/recipes/{name}',
  recipes_version: 'GET /api/v1/recipes/{name}/versions/{version}',
  recipes_versions: 'GET /api/v1/recipes/{name}/versions',
  records_corrections: 'GET /api/v1/records/{sr_id}/corrections',
  records_import_documents: 'POST /api/v1/records/documents',
  records_purge: 'POST /api/v1/records/{sr_id}/purge',
  records_revert: 'POST /api/v1/records/revert',
  records_search_history: 'POST /api/v1/records/search-history',
  refs_download: 'GET /api/v1/refs/{ref}',
  runbook_add_item: 'POST /api/v1/runbooks/{target}/items',
  runbook_check_item: 'PATCH /api/v1/runbooks/{target}/items/{item_id}',
  runbook_evidence: 'POST /api/v1/runbooks/{target}/runs/{run_id}/evidence',
  runbook_finish: 'POST /api/v1/runbooks/{target}/runs/{run_id}/finish',
  runbook_get: 'GET /api/v1/runbooks/{target}',
  runbook_last_run: 'GET /api/v1/runbooks/{target}/runs',
  runbook_remove_item: 'DELETE /api/v1/runbooks/{target}/items/{item_id}',
  runbook_reset: 'POST /api/v1/runbooks/{target}/reset',
  runbook_set: 'PUT /api/v1/runbooks/{target}',
  runbook_start: 'POST /api/v1/runbooks/{target}/runs',
  runbook_tick: 'POST /api/v1/runbooks/{target}/runs/{run_id}/ticks',
  runbooks_list: 'GET /api/v1/runbooks',
  runbooks_skill: 'GET /api/v1/runbooks/{target}/skill',
  runbooks_skills: 'GET /api/v1/runbook-skills',
  runs_days: 'GET /api/v1/runbooks/{target}/days',
  runs_get: 'GET /api/v1/runs/{run_id}',
  runs_list: 'GET /api/v1/runs',
  runs_receipt: 'GET /api/v1/runs/{run_id}/receipt',
  schedules_times: 'GET /api/v1/schedules/times',
  scopes_list: 'GET /api/v1/scopes',
  script_run: 'POST /api/v1/scripts',
  targets_delete: 'DELETE /api/v1/targets/{name}',
  targets_get: 'GET /api/v1/targets/{name}',
  targets_list: 'GET /api/v1/targets',
  targets_put: 'PUT /api/v1/targets/{name}',
  tool_list: 'GET /api/v1/tools',
  tool_run: 'POST /api/v1/tools/{unit}/{command}',
  units_accept: 'POST /api/v1/units/{name}/accept',
  units_changed: 'GET /api/v1/changed-units',
  units_delete: 'DELETE /api/v1/units/{name}',
  units_get: 'GET /api/v1/units/{name}',
  units_list: 'GET /api/v1/units',
  units_put: 'PUT /api/v1/units/{name}',
  webhooks_delete: 'DELETE /api/v1/webhooks/{name}',
  webhooks_get: 'GET /api/v1/webhooks/{name}',
  webhooks_list: 'GET /api/v1/webhooks',
  webhooks_put: 'PUT /api/v1/webhooks/{name}',
  webhooks_test: 'POST /api/v1/webhooks/{name}/test',
  workspaces_delete_file: 'DELETE /api/v1/workspaces/{id}/files/{path}',
  workspaces_download: 'GET /api/v1/workspaces/{id}/files/{path}',
  workspaces_files: 'GET /api/v1/workspaces/{id}/files',
  workspaces_list: 'GET /api/v1/workspaces',
} as const;
export interface Operations {
  accounts_begin: {
    input: { "connection": string };
    reply: { "ok": true; "url": string };
  };
  accounts_disconnect: {
    input: { "connection": string };
    reply: { "ok": true; "connection": string };
  };
  accounts_finish: {
    input: { "connection": string; "query": string };
    reply: { "ok": true; "connection": string };
  };
  accounts_list: {
    input: Record<string, never>;
    reply: { "ok": true; "accounts": ({ "connection": string; "scopes": (string)[]; "connected_at": null | string })[] };
  };
  approvals_approve: {
    input: { "id": string };
    reply: { "ok": true; "inputs": ({ "download"?: string; "field": string; "name": string; "rows"?: number; "size": number; "sha256": string; "masked"?: boolean })[]; "requested_at": string; "decided_by"?: string; "decided_at"?: string; "call_id"?: string; "params": Record<string, unknown>; "params_incomplete"?: boolean; "files"?: ({ "path": string; "element": string; "name": string })[]; "file_hashes"?: (string)[]; "into"?: string; "run"?: { "run_id": string; "item_id": string; "target": string; "topic": string; "text": string; "inputs"?: Record<string, unknown> }; "fixed"?: Record<string, unknown>; "line"?: number; "principal": string; "for"?: string; "independent"?: boolean; "profile": string; "revision": string; "rule": string; "approvers": number; "approved_by": (string)[]; "approval_id": string; "state": "approved" | "denied" | "expired" | "pending" | "used"; "unit": string; "command": string; "expires_at": string; "note"?: string };
  };
  approvals_deny: {
    input: { "id": string; "note"?: string };
    reply: { "ok": true; "inputs": ({ "download"?: string; "field": string; "name": string; "rows"?: number; "size": number; "sha256": string; "masked"?: boolean })[]; "requested_at": string; "decided_by"?: string; "decided_at"?: string; "call_id"?: string; "params": Record<string, unknown>; "params_incomplete"?: boolean; "files"?: ({ "path": string; "element": string; "name": string })[]; "file_hashes"?: (string)[]; "into"?: string; "run"?: { "run_id": string; "item_id": string; "target": string; "topic": string; "text": string; "inputs"?: Record<string, unknown> }; "fixed"?: Record<string, unknown>; "line"?: number; "principal": string; "for"?: string; "independent"?: boolean; "profile": string; "revision": string; "rule": string; "approvers": number; "approved_by": (string)[]; "approval_id": string; "state": "approved" | "denied" | "expired" | "pending" | "used"; "unit": string; "command": string; "expires_at": string; "note"?: string };
  };
  approvals_download: {
    input: { "id": string; "index": number };
    reply: unknown;
  };
  approvals_get: {
    input: { "id": string };
    reply: { "ok": true; "inputs": ({ "download"?: string; "field": string; "name": string; "rows"?: number; "size": number; "sha256": string; "masked"?: boolean })[]; "requested_at": string; "decided_by"?: string; "decided_at"?: string; "call_id"?: string; "params": Record<string, unknown>; "params_incomplete"?: boolean; "files"?: ({ "path": string; "element": string; "name": string })[]; "file_hashes"?: (string)[]; "into"?: string; "run"?: { "run_id": string; "item_id": string; "target": string; "topic": string; "text": string; "inputs"?: Record<string, unknown> }; "fixed"?: Record<string, unknown>; "line"?: number; "principal": string; "for"?: string; "independent"?: boolean; "profile": string; "revision": string; "rule": string; "approvers": number; "approved_by": (string)[]; "approval_id": string; "state": "approved" | "denied" | "expired" | "pending" | "used"; "unit": string; "command": string; "expires_at": string; "note"?: string };
  };
  approvals_list: {
    input: { "limit"?: number; "cursor"?: string; "state"?: "pending" | "approved" | "denied" | "used" | "expired" };
    reply: { "ok": true; "approvals": ({ "inputs": ({ "download"?: string; "field": string; "name": string; "rows"?: number; "size": number; "sha256": string; "masked"?: boolean })[]; "requested_at": string; "decided_by"?: string; "decided_at"?: string; "call_id"?: string; "params": Record<string, unknown>; "params_incomplete"?: boolean; "files"?: ({ "path": string; "element": string; "name": string })[]; "file_hashes"?: (string)[]; "into"?: string; "run"?: { "run_id": string; "item_id": string; "target": string; "topic": string; "text": string; "inputs"?: Record<string, unknown> }; "fixed"?: Record<string, unknown>; "line"?: number; "principal": string; "for"?: string; "independent"?: boolean; "profile": string; "revision": string; "rule": string; "approvers": number; "approved_by": (string)[]; "approval_id": string; "state": "approved" | "denied" | "expired" | "pending" | "used"; "unit": string; "command": string; "expires_at": string; "note"?: string })[]; "next_cursor"?: string };
  };
  audit_activity: {
    input: { "by"?: "hour" | "day" };
    reply: { "ok": true; "periods": ({ "start": string; "events": { "ok": number; "refused": number; "failed": number; "unknown": number } })[] };
  };
  audit_archive: {
    input: { "through_seq": number };
    reply: { "ok": true; "archived_through_seq": number; "held_by"?: string };
  };
  audit_archives: {
    input: { "limit"?: number; "cursor"?: string };
    reply: { "ok": true; "retention": { "table_days"?: number; "event_data_days"?: number; "event_days"?: number }; "segments": ({ "first_seq": number; "last_seq": number; "newest_at": string; "size": number; "events_with_data": number; "checkpoint": { "v": number; "chain_id": string; "at": string; "signature": string; "seq": number; "hash": string } })[]; "start"?: { "v": number; "chain_id": string; "at": string; "signature": string; "seq": number; "hash": string }; "next_cursor"?: string };
  };
  audit_checkpoint: {
    input: Record<string, never>;
    reply: { "ok": true; "checkpoint": { "v": number; "chain_id": string; "at": string; "signature": string; "seq": number; "hash": string }; "public_key": string };
  };
  audit_choices: {
    input: Record<string, never>;
    reply: { "ok": true; "types": (string)[]; "lanes": (string)[]; "principals": (string)[] };
  };
  audit_delete_archives: {
    input: { "through_seq": number; "confirm"?: boolean };
    reply: { "ok": true; "start": { "v": number; "chain_id": string; "at": string; "signature": string; "seq": number; "hash": string } };
  };
  audit_erase: {
    input: { "event_id": string; "confirm"?: boolean };
    reply: { "ok": true; "event_id": string; "seq": number; "erased": boolean };
  };
  audit_export: {
    input: { "since_seq"?: number };
    reply: unknown;
  };
  audit_last_verification: {
    input: Record<string, never>;
    reply: { "ok": true; "last": null | { "at": string; "valid": boolean; "first_bad_seq": null | number } };
  };
  audit_verify: {
    input: Record<string, never>;
    reply: { "ok": true; "valid": boolean; "events": number; "starts_at_seq"?: number; "first_bad_seq"?: number; "fault"?: "archive" | "blanked" | "chain" | "cut_off" | "data" | "envelope" | "late_start" | "link" | "rebuilt" | "sequence" | "version"; "erased"?: number };
  };
  backup: {
    input: { "allow_damaged_blobs"?: boolean };
    reply: unknown;
  };
  budgets_list: {
    input: Record<string, never>;
    reply: { "ok": true; "budgets": ({ "profile": string; "name": string; "principal"?: string; "spent": number; "limit": number; "resets_at": string })[] };
  };
  conf_apply: {
    input: { "entries": ({ "kind": string; "name": string; "spec": Record<string, unknown> })[]; "prune"?: boolean };
    reply: { "ok": true; "changes": ({ "kind": string; "name": string; "change": "create" | "delete" | "extra" | "update"; "before"?: Record<string, unknown>; "after"?: Record<string, unknown> })[]; "warnings": ({ "kind": string; "name": string; "field": string; "rule": "matches_nothing"; "value": string })[] };
  };
  conf_diff: {
    input: { "entries": ({ "kind": string; "name": string; "spec": Record<string, unknown> })[]; "prune"?: boolean };
    reply: { "ok": true; "changes": ({ "kind": string; "name": string; "change": "create" | "delete" | "extra" | "update"; "before"?: Record<string, unknown>; "after"?: Record<string, unknown> })[]; "warnings": ({ "kind": string; "name": string; "field": string; "rule": "matches_nothing"; "value": string })[] };
  };
  conf_kinds: {
    input: Record<string, never>;
    reply: { "ok": true; "kinds": ({ "plural": string; "schema": { "type"?: "array" | "boolean" | "integer" | "number" | "object" | "string"; "description"?: string; "default"?: unknown; "enum"?: (unknown)[]; "format"?: string; "pattern"?: string; "minLength"?: number; "maxLength"?: number; "minimum"?: number; "maximum"?: number; "exclusiveMinimum"?: number; "exclusiveMaximum"?: number; "items"?: unknown; "minItems"?: number; "maxItems"?: number; "uniqueItems"?: boolean; "properties"?: Record<string, unknown>; "required"?: (string)[]; "additionalProperties"?: boolean | unknown; "propertyNames"?: unknown; "maxProperties"?: number; "nullable"?: boolean; "x-nullable"?: boolean; "writeOnly"?: boolean; "x-batch"?: boolean; "x-strict-list"?: boolean; "x-numeral"?: boolean; "x-number"?: { "type": "integer" | "number"; "minimum"?: string | number; "maximum"?: string | number; "enum"?: (unknown)[]; "nullable"?: boolean }; "x-exact"?: boolean; "x-infinite"?: boolean; "x-fraction-digits"?: number; "x-as-written"?: boolean; "x-keeps-day"?: boolean; "x-not-blank"?: boolean; "x-blank-is-absent"?: boolean; "x-audit-whole"?: boolean; "x-scope"?: string; "x-publish"?: unknown }; "independent"?: boolean })[] };
  };
  e_audit_history: {
    input: { "limit"?: number; "cursor"?: string; "sr_id": string };
    reply: { "ok": true; "versions": ({ "author": { "principal": string; "profile": string }; "origin": string; "at": string; "version_id": string; "parents": (string)[]; "expires_at"?: string; "note"?: string; "version": number; "kind": "create" | "delete" | "undelete" | "update"; "content": string; "properties": (string)[] })[]; "next_cursor"?: string };
  };
  e_audit_inspect: {
    input: { "event_id": string };
    reply: { "ok": true; "event": { "hash": null | string; "data": null | Record<string, unknown>; "salt": null | string; "v": number; "chain_id": string; "seq": null | number; "event_id": string; "at": string; "type": string; "outcome": "failed" | "ok" | "refused" | "unknown"; "actor": { "principal": string; "profile": null | string; "key_id": null | string; "for"?: string; "assumed"?: boolean }; "subject": Record<string, string>; "data_hash": string; "prev_hash": null | string } };
  };
  e_audit_list: {
    input: { "limit"?: number; "cursor"?: string; "type"?: string; "outcome"?: "ok" | "refused" | "failed" | "unknown"; "principal"?: string; "lane"?: string; "target"?: string; "unit"?: string; "command"?: string; "approval_id"?: string; "sr_id"?: string; "since"?: string; "until"?: string; "since_seq"?: number };
    reply: { "ok": true; "events": ({ "hash": null | string; "data": null | Record<string, unknown>; "salt": null | string; "v": number; "chain_id": string; "seq": null | number; "event_id": string; "at": string; "type": string; "outcome": "failed" | "ok" | "refused" | "unknown"; "actor": { "principal": string; "profile": null | string; "key_id": null | string; "for"?: string; "assumed"?: boolean }; "subject": Record<string, string>; "data_hash": string; "prev_hash": null | string })[]; "next_cursor"?: string; "archived_through_seq"?: number };
  };
  e_audit_trace: {
    input: { "limit"?: number; "cursor"?: string; "sr_id"?: string; "run_id"?: string; "call_id"?: string };
    reply: { "ok": true; "events": ({ "hash": null | string; "data": null | Record<string, unknown>; "salt": null | string; "v": number; "chain_id": string; "seq": null | number; "event_id": string; "at": string; "type": string; "outcome": "failed" | "ok" | "refused" | "unknown"; "actor": { "principal": string; "profile": null | string; "key_id": null | string; "for"?: string; "assumed"?: boolean }; "subject": Record<string, string>; "data_hash": string; "prev_hash": null | string })[]; "next_cursor"?: string; "archived_through_seq"?: number };
  };
  e_property_add: {
    input: { "sr_ids": (string)[]; "properties": (string)[] };
    reply: { "ok": true; "changed": (string)[]; "unchanged": (string)[] };
  };
  e_property_link: {
    input: { "sr_ids": (string)[]; "relation": string };
    reply: { "ok": true; "unchanged"?: boolean };
  };
  e_property_list: {
    input: { "limit"?: number; "cursor"?: string; "label"?: string; "lanes"?: (string)[] };
    reply: { "ok": true; "label"?: string; "values"?: (Record<string, unknown>)[]; "next_cursor"?: string; "labels"?: (Record<string, unknown>)[] };
  };
  e_property_remove: {
    input: { "sr_ids": (string)[]; "properties": (string)[] };
    reply: { "ok": true; "changed": (string)[]; "unchanged": (string)[] };
  };
  e_property_unlink: {
    input: { "sr_ids": (string)[]; "relation": string };
    reply: { "ok": true; "unchanged"?: boolean };
  };
  e_read_count: {
    input: { "limit"?: number; "cursor"?: string; "match"?: (string)[]; "any"?: (string)[]; "lanes"?: (string)[]; "since"?: string; "until"?: string; "by"?: string };
    reply: { "ok": true; "total": number; "groups": (unknown)[] | (Record<string, unknown>)[]; "next_cursor"?: string };
  };
  e_read_find: {
    input: { "cursor"?: string; "query": string; "match"?: (string)[]; "lanes"?: (string)[]; "since"?: string; "until"?: string; "limit"?: number };
    reply: { "ok": true; "records": ({ "snippet": string; "score": number; "correction"?: { "correction_id": string; "content": string; "author": { "principal": string; "profile": string }; "created_at": string } | { "content": string; "truncated": boolean; "correction_id": string; "author": { "principal": string; "profile": string }; "created_at": string }; "conflict"?: boolean; "expires_at"?: string; "properties": (string)[]; "version": number; "revision": string; "created_at": string; "updated_at": string; "key"?: string; "thread"?: string; "source_type": string; "lane": string; "lane_uuid": string; "sr_id": string })[]; "mode": "hybrid" | "keyword"; "next_cursor"?: string };
  };
  e_read_get: {
    input: { "cursor"?: string; "sr_ids"?: (string)[]; "keys"?: (string)[]; "lanes"?: (string)[]; "as_of"?: string };
    reply: { "ok": true; "next_cursor"?: string; "corrections"?: ({ "correction_id": string; "content": string; "author": { "principal": string; "profile": string }; "created_at": string; "sr_id": string })[]; "records": ({ "more_links"?: boolean; "links": ({ "sr_id": string; "relation": string; "direction": "in" | "out" })[]; "more_corrections"?: boolean; "corrections": ({ "correction_id": string; "content": string; "author": { "principal": string; "profile": string }; "created_at": string })[]; "correction"?: { "correction_id": string; "content": string; "author": { "principal": string; "profile": string }; "created_at": string }; "conflict"?: boolean; "expires_at"?: string; "content": string; "properties": (string)[]; "version": number; "revision": string; "created_at": string; "updated_at": string; "key"?: string; "thread"?: string; "source_type": string; "lane": string; "lane_uuid": string; "sr_id": string })[]; "not_found": (string)[] };
  };
  e_read_match: {
    input: { "limit"?: number; "cursor"?: string; "match"?: (string)[]; "any"?: (string)[]; "lanes"?: (string)[]; "since"?: string; "until"?: string };
    reply: { "ok": true; "records": ({ "correction"?: { "correction_id": string; "content": string; "author": { "principal": string; "profile": string }; "created_at": string }; "conflict"?: boolean; "expires_at"?: string; "content": string; "properties": (string)[]; "version": number; "revision": string; "created_at": string; "updated_at": string; "key"?: string; "thread"?: string; "source_type": string; "lane": string; "lane_uuid": string; "sr_id": string })[]; "next_cursor"?: string };
  };
  e_read_related: {
    input: { "limit"?: number; "cursor"?: string; "sr_id": string };
    reply: { "ok": true; "records": ({ "relation": string; "direction": "after" | "before" | "in" | "out"; "correction"?: { "correction_id": string; "content": string; "author": { "principal": string; "profile": string }; "created_at": string }; "conflict"?: boolean; "expires_at"?: string; "content": string; "properties": (string)[]; "version": number; "revision": string; "created_at": string; "updated_at": string; "key"?: string; "thread"?: string; "source_type": string; "lane": string; "lane_uuid": string; "sr_id": string })[]; "next_cursor"?: string };
  };
  e_system_delete: {
    input: { "sr_ids": (string)[] };
    reply: { "ok": true; "event_ids": Record<string, string>; "unauthorized": (string)[]; "not_found": (string)[]; "deleted": (string)[]; "already_deleted": (string)[] };
  };
  e_system_get_profile: {
    input: { "cursor"?: string };
    reply: { "ok": true; "read_lanes": ({ "lane": string; "lane_uuid": string })[]; "write_lanes": ({ "source_types": ({ "name": string; "allowed_labels": null | (string)[] })[]; "lane": string; "lane_uuid": string })[]; "can_reassign": boolean; "next_cursor"?: string; "profile": string; "home_lane": null | string; "home_lane_uuid": null | string };
  };
  e_system_inspect: {
    input: { "cursor"?: string };
    reply: { "ok": true; "read_lanes": ({ "lane": string; "lane_uuid": string })[]; "write_lanes": ({ "lane": string; "lane_uuid": string })[]; "sr_counts": ({ "count": number; "lane": string; "lane_uuid": string })[]; "next_cursor"?: string; "profile": string; "home_lane": null | string; "home_lane_uuid": null | string };
  };
  e_system_undelete: {
    input: { "sr_ids": (string)[] };
    reply: { "ok": true; "event_ids": Record<string, string>; "unauthorized": (string)[]; "not_found": (string)[]; "undeleted": (string)[]; "not_deleted": (string)[] };
  };
  e_write_correct: {
    input: { "sr_id": string; "content": string };
    reply: { "ok": true; "event_id": string; "correction_id": string };
  };
  e_write_import: {
    input: { "properties"?: (string)[]; "source_type"?: string; "assign_lane"?: string; "file": string; "key"?: string };
    reply: { "ok": true; "created": number; "updated": number; "unchanged": number; "removed": number; "stale"?: number; "kept_deleted"?: number };
  };
  e_write_ingest: {
    input: { "content": string; "properties"?: (string)[]; "source_type"?: string; "assign_lane"?: string; "thread"?: string; "adjusts"?: (string)[]; "key"?: string; "expires_at"?: string };
    reply: { "ok": true; "created"?: boolean; "unchanged"?: boolean; "event_id": string; "sr_id": string; "version": number; "revision": string };
  };
  e_write_ingest_many: {
    input: { "records": ({ "content": string; "properties"?: (string)[]; "source_type"?: string; "assign_lane"?: string; "thread"?: string; "adjusts"?: (string)[]; "key"?: string; "expires_at"?: string })[] };
    reply: { "ok": true; "created"?: number; "updated"?: number; "unchanged"?: number; "sr_ids": (string)[] };
  };
  e_write_retract: {
    input: { "correction_id": string };
    reply: { "ok": true; "event_id"?: string; "correction_id": string; "unchanged"?: boolean };
  };
  e_write_update: {
    input: { "sr_id": string; "content"?: string; "properties"?: (string)[]; "expected_revision"?: string; "note"?: string; "expires_at"?: string };
    reply: { "ok": true; "event_id"?: string; "sr_id": string; "version": number; "revision": string; "unchanged"?: boolean };
  };
  embeddings_status: {
    input: Record<string, never>;
    reply: { "ok": true; "state": string; "error"?: string; "since"?: string; "retry_at"?: string; "model"?: string };
  };
  feed_read: {
    input: { "format"?: 1; "lanes"?: (string)[]; "cursor"?: string; "limit"?: number };
    reply: { "ok": true; "format": number; "lanes": (string)[]; "entries": (unknown)[]; "cursor": string; "more": boolean };
  };
  files_convert: {
    input: { "sheet"?: string; "header_line"?: number; "encoding"?: string; "path": string; "to": string };
    reply: { "ok": true; "format": string; "rows": number; "warning"?: string; "path": string; "size": number; "sha256": string; "ref"?: string };
  };
  files_delete: {
    input: { "path": string };
    reply: { "ok": true; "path": string };
  };
  files_describe: {
    input: { "sheet"?: string; "header_line"?: number; "encoding"?: string; "path": string };
    reply: { "ok": true; "columns": (string)[]; "column_count"?: number; "rows": number; "head": (unknown)[]; "encoding"?: string; "sheet"?: string; "sheets"?: (string)[]; "hidden_sheets"?: (string)[]; "header_line"?: number; "format": string; "path": string };
  };
  files_download: {
    input: { "path": string };
    reply: unknown;
  };
  files_link: {
    input: { "path": string; "upload"?: boolean };
    reply: { "ok": true; "path": string; "method": string; "url": string; "expires_at": string };
  };
  files_list: {
    input: { "limit"?: number; "cursor"?: string; "prefix"?: string };
    reply: { "ok": true; "files": ({ "sha256"?: string; "updated_at": string; "path": string; "size": number })[]; "next_cursor"?: string };
  };
  files_read: {
    input: { "limit"?: number; "cursor"?: string; "path": string; "from_line"?: number };
    reply: { "ok": true; "first_line": number; "lines": (string)[]; "partial"?: boolean; "next_cursor"?: string; "path": string; "size": number };
  };
  files_upload: {
    input: { "path": string };
    reply: { "ok": true; "path": string; "size": number; "sha256": string; "ref"?: string };
  };
  files_write: {
    input: { "path": string; "content": string };
    reply: { "ok": true; "path": string; "size": number; "sha256": string; "ref"?: string };
  };
  grants_list: {
    input: { "limit"?: number; "cursor"?: string; "own"?: boolean };
    reply: { "ok": true; "grants": ({ "profile": null | string; "active": boolean; "created_at": string; "expires_at": null | string; "id": string; "principal": string; "person": string; "client_id": string; "client_name": string; "redirect_host": string })[]; "next_cursor"?: string };
  };
  grants_revoke: {
    input: { "id": string };
    reply: { "ok": true; "id": string };
  };
  health_get: {
    input: Record<string, never>;
    reply: { "ok": true; "state": "error" | "ok" | "warning"; "checks": ({ "name": string; "state": "error" | "ok" | "skipped" | "warning"; "message": string })[] };
  };
  keys_create: {
    input: { "principal": string; "profiles": (string)[]; "attributes"?: Record<string, string>; "expires_at"?: string };
    reply: { "ok": true; "key": string; "id": string; "principal": string; "profiles": (string)[]; "attributes"?: Record<string, string>; "created_at": string; "expires_at": null | string; "revoked_at": null | string; "last_used_at": null | string };
  };
  keys_list: {
    input: { "limit"?: number; "cursor"?: string; "principal"?: string };
    reply: { "ok": true; "keys": ({ "id": string; "principal": string; "profiles": (string)[]; "attributes"?: Record<string, string>; "created_at": string; "expires_at": null | string; "revoked_at": null | string; "last_used_at": null | string })[]; "next_cursor"?: string };
  };
  keys_revoke: {
    input: { "id": string };
    reply: { "ok": true; "id": string; "revoked_at"?: string };
  };
  lanes_delete: {
    input: { "name": string; "expected_revision"?: string };
    reply: { "ok": true; "name": string };
  };
  lanes_get: {
    input: { "name": string };
    reply: { "ok": true; "name": string; "revision": string; "lane_uuid"?: string; "source_types"?: Record<string, (string)[]>; "language"?: "english" | "arabic" | "armenian" | "basque" | "catalan" | "czech" | "danish" | "dutch" | "finnish" | "french" | "german" | "hungarian" | "irish" | "italian" | "norwegian" | "portuguese" | "romanian" | "russian" | "slovene" | "spanish" | "swedish" | "tamil" | "turkish"; "audit_reads"?: boolean; "updated_at": string; "lane"?: string };
  };
  lanes_list: {
    input: { "limit"?: number; "cursor"?: string };
    reply: { "ok": true; "lanes": ({ "name": string; "revision": string; "lane_uuid"?: string; "source_types"?: Record<string, (string)[]>; "language"?: "english" | "arabic" | "armenian" | "basque" | "catalan" | "czech" | "danish" | "dutch" | "finnish" | "french" | "german" | "hungarian" | "irish" | "italian" | "norwegian" | "portuguese" | "romanian" | "russian" | "slovene" | "spanish" | "swedish" | "tamil" | "turkish"; "audit_reads"?: boolean; "updated_at": string; "lane"?: string })[]; "next_cursor"?: string };
  };
  lanes_put: {
    input: { "name": string; "lane_uuid"?: string; "source_types"?: Record<string, (string)[]>; "language"?: "english" | "arabic" | "armenian" | "basque" | "catalan" | "czech" | "danish" | "dutch" | "finnish" | "french" | "german" | "hungarian" | "irish" | "italian" | "norwegian" | "portuguese" | "romanian" | "russian" | "slovene" | "spanish" | "swedish" | "tamil" | "turkish"; "audit_reads"?: boolean; "expected_revision"?: string };
    reply: { "ok": true; "name": string; "revision": string; "lane_uuid"?: string; "source_types"?: Record<string, (string)[]>; "language"?: "english" | "arabic" | "armenian" | "basque" | "catalan" | "czech" | "danish" | "dutch" | "finnish" | "french" | "german" | "hungarian" | "irish" | "italian" | "norwegian" | "portuguese" | "romanian" | "russian" | "slovene" | "spanish" | "swedish" | "tamil" | "turkish"; "audit_reads"?: boolean; "updated_at": string; "lane"?: string; "created": boolean };
  };
  peers_delete: {
    input: { "name": string; "expected_revision"?: string };
    reply: { "ok": true; "name": string };
  };
  peers_get: {
    input: { "name": string };
    reply: { "ok": true; "name": string; "revision": string; "url": string; "lanes": (string)[]; "updated_at": string; "state"?: { "pulling": boolean; "last_pull_at": string | null; "caught_up_at": string | null; "lag_seconds": number | null; "last_error": string | null; "missing_lanes": (string)[]; "received": number; "refused": number } };
  };
  peers_list: {
    input: { "limit"?: number; "cursor"?: string };
    reply: { "ok": true; "peers": ({ "name": string; "revision": string; "url": string; "lanes": (string)[]; "updated_at": string; "state"?: { "pulling": boolean; "last_pull_at": string | null; "caught_up_at": string | null; "lag_seconds": number | null; "last_error": string | null; "missing_lanes": (string)[]; "received": number; "refused": number } })[]; "next_cursor"?: string };
  };
  peers_put: {
    input: { "name": string; "url": string; "key"?: string; "lanes": (string)[]; "expected_revision"?: string };
    reply: { "ok": true; "name": string; "revision": string; "url": string; "lanes": (string)[]; "updated_at": string; "state"?: { "pulling": boolean; "last_pull_at": string | null; "caught_up_at": string | null; "lag_seconds": number | null; "last_error": string | null; "missing_lanes": (string)[]; "received": number; "refused": number }; "created": boolean };
  };
  peers_sync: {
    input: { "name": string };
    reply: { "ok": true; "caught_up": boolean; "missing_lanes": (string)[]; "received": number; "refused": number; "name": string };
  };
  principals_names: {
    input: { "principals": (string)[] };
    reply: { "ok": true; "names": ({ "principal": string; "name": string })[] };
  };
  profiles_delete: {
    input: { "name": string; "expected_revision"?: string };
    reply: { "ok": true; "name": string };
  };
  profiles_explain: {
    input: { "name": string; "unit": string; "command": string; "params"?: Record<string, unknown>; "attributes"?: Record<string, string>; "principal"?: string; "in_run"?: boolean };
    reply: { "ok": true; "decision": "allow" | "ask" | "deny"; "rule"?: string; "approvers"?: number; "independent"?: boolean; "line"?: number; "error_code"?: string };
  };
  profiles_get: {
    input: { "name": string };
    reply: { "ok": true; "name": string; "revision": string; "scopes": (string)[]; "commands": (string)[]; "run_commands"?: (string)[]; "needs_approval": (string)[]; "approves": (string)[]; "rules"?: ({ "commands": (string)[]; "name": string; "when"?: string; "then": "deny" | "ask"; "approvers"?: number; "independent"?: boolean })[]; "fixed"?: ({ "commands": (string)[]; "name"?: string; "params": Record<string, unknown> })[]; "budgets"?: ({ "commands": (string)[]; "name": string; "per": "hour" | "day" | "month"; "calls"?: number; "sum"?: string; "max"?: number; "then"?: "deny" | "ask"; "approvers"?: number; "independent"?: boolean; "shared"?: boolean; "timezone"?: string })[]; "masks"?: ({ "commands": (string)[]; "name"?: string; "fields": (string)[]; "as"?: "mask" | "hash" })[]; "targets": (string)[]; "home_lane"?: string; "write_lanes": (string)[]; "read_lanes": (string)[]; "can_reassign": boolean; "updated_at": string; "warnings"?: ({ "field": string; "rule": "matches_nothing" })[] };
  };
  profiles_list: {
    input: { "limit"?: number; "cursor"?: string };
    reply: { "ok": true; "profiles": ({ "name": string; "revision": string; "scopes": (string)[]; "commands": (string)[]; "run_commands"?: (string)[]; "needs_approval": (string)[]; "approves": (string)[]; "rules"?: ({ "commands": (string)[]; "name": string; "when"?: string; "then": "deny" | "ask"; "approvers"?: number; "independent"?: boolean })[]; "fixed"?: ({ "commands": (string)[]; "name"?: string; "params": Record<string, unknown> })[]; "budgets"?: ({ "commands": (string)[]; "name": string; "per": "hour" | "day" | "month"; "calls"?: number; "sum"?: string; "max"?: number; "then"?: "deny" | "ask"; "approvers"?: number; "independent"?: boolean; "shared"?: boolean; "timezone"?: string })[]; "masks"?: ({ "commands": (string)[]; "name"?: string; "fields": (string)[]; "as"?: "mask" | "hash" })[]; "targets": (string)[]; "home_lane"?: string; "write_lanes": (string)[]; "read_lanes": (string)[]; "can_reassign": boolean; "updated_at": string; "warnings"?: ({ "field": string; "rule": "matches_nothing" })[] })[]; "next_cursor"?: string };
  };
  profiles_put: {
    input: { "name": string; "scopes"?: (string)[]; "commands"?: (string)[]; "run_commands"?: (string)[]; "needs_approval"?: (string)[]; "approves"?: (string)[]; "rules"?: ({ "commands": (string)[]; "name": string; "when"?: string; "then": "deny" | "ask"; "approvers"?: number; "independent"?: boolean })[]; "fixed"?: ({ "commands": (string)[]; "name"?: string; "params": Record<string, unknown> })[]; "budgets"?: ({ "commands": (string)[]; "name": string; "per": "hour" | "day" | "month"; "calls"?: number; "sum"?: string; "max"?: number; "then"?: "deny" | "ask"; "approvers"?: number; "independent"?: boolean; "shared"?: boolean; "timezone"?: string })[]; "masks"?: ({ "commands": (string)[]; "name"?: string; "fields": (string)[]; "as"?: "mask" | "hash" })[]; "targets"?: (string)[]; "home_lane"?: string; "write_lanes"?: (string)[]; "read_lanes"?: (string)[]; "can_reassign"?: boolean; "expected_revision"?: string };
    reply: { "ok": true; "name": string; "revision": string; "scopes": (string)[]; "commands": (string)[]; "run_commands"?: (string)[]; "needs_approval": (string)[]; "approves": (string)[]; "rules"?: ({ "commands": (string)[]; "name": string; "when"?: string; "then": "deny" | "ask"; "approvers"?: number; "independent"?: boolean })[]; "fixed"?: ({ "commands": (string)[]; "name"?: string; "params": Record<string, unknown> })[]; "budgets"?: ({ "commands": (string)[]; "name": string; "per": "hour" | "day" | "month"; "calls"?: number; "sum"?: string; "max"?: number; "then"?: "deny" | "ask"; "approvers"?: number; "independent"?: boolean; "shared"?: boolean; "timezone"?: string })[]; "masks"?: ({ "commands": (string)[]; "name"?: string; "fields": (string)[]; "as"?: "mask" | "hash" })[]; "targets": (string)[]; "home_lane"?: string; "write_lanes": (string)[]; "read_lanes": (string)[]; "can_reassign": boolean; "updated_at": string; "warnings"?: ({ "field": string; "rule": "matches_nothing" })[]; "created": boolean };
  };
  profiles_reach: {
    input: { "name": string };
    reply: { "ok": true; "scopes": (string)[]; "reached": ({ "kind": "events" | "lane" | "target"; "name": string; "may": (string)[] })[]; "truncated": boolean };
  };
  recipes_delete: {
    input: { "name": string; "expected_revision"?: string };
    reply: { "ok": true; "name": string };
  };
  recipes_get: {
    input: { "name": string };
    reply: { "ok": true; "name": string; "revision": string; "topic": string; "description": string; "run_policy": "unrestricted" | "once_per_calendar_day"; "timezone"?: string; "schedule"?: { "cron": string; "grace_seconds"?: number }; "max_seconds"?: number; "inputs"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "rows" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object"; "fields"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" }>; "schema"?: Record<string, unknown>; "from_caller"?: string }>; "checklist"?: ({ "id"?: string; "text": string; "required"?: boolean; "command"?: string; "params"?: Record<string, unknown>; "after"?: (string)[] })[]; "updated_at": string; "version"?: number; "warnings"?: ({ "field": string; "rule": "matches_nothing" })[] };
  };
  recipes_list: {
    input: { "limit"?: number; "cursor"?: string };
    reply: { "ok": true; "recipes": ({ "name": string; "revision": string; "topic": string; "description": string; "run_policy": "unrestricted" | "once_per_calendar_day"; "timezone"?: string; "schedule"?: { "cron": string; "grace_seconds"?: number }; "max_seconds"?: number; "inputs"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "rows" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object"; "fields"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" }>; "schema"?: Record<string, unknown>; "from_caller"?: string }>; "checklist"?: ({ "id"?: string; "text": string; "required"?: boolean; "command"?: string; "params"?: Record<string, unknown>; "after"?: (string)[] })[]; "updated_at": string; "version"?: number; "warnings"?: ({ "field": string; "rule": "matches_nothing" })[] })[]; "next_cursor"?: string };
  };
  recipes_put: {
    input: { "name": string; "topic": string; "description"?: string; "run_policy"?: "unrestricted" | "once_per_calendar_day"; "timezone"?: string; "schedule"?: { "cron": string; "grace_seconds"?: number }; "max_seconds"?: number; "inputs"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "rows" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object"; "fields"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" }>; "schema"?: Record<string, unknown>; "from_caller"?: string }>; "checklist"?: ({ "id"?: string; "text": string; "required"?: boolean; "command"?: string; "params"?: Record<string, unknown>; "after"?: (string)[] })[]; "expected_revision"?: string };
    reply: { "ok": true; "name": string; "revision": string; "topic": string; "description": string; "run_policy": "unrestricted" | "once_per_calendar_day"; "timezone"?: string; "schedule"?: { "cron": string; "grace_seconds"?: number }; "max_seconds"?: number; "inputs"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "rows" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object"; "fields"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" }>; "schema"?: Record<string, unknown>; "from_caller"?: string }>; "checklist"?: ({ "id"?: string; "text": string; "required"?: boolean; "command"?: string; "params"?: Record<string, unknown>; "after"?: (string)[] })[]; "updated_at": string; "version"?: number; "warnings"?: ({ "field": string; "rule": "matches_nothing" })[]; "created": boolean };
  };
  recipes_version: {
    input: { "name": string; "version": number };
    reply: { "ok": true; "inputs"?: Record<string, { "type": "boolean" | "date" | "datetime" | "enum" | "integer" | "json" | "list" | "number" | "object" | "rows" | "string"; "items"?: "boolean" | "date" | "datetime" | "enum" | "integer" | "number" | "object" | "string"; "fields"?: Record<string, { "type": "boolean" | "date" | "datetime" | "enum" | "integer" | "json" | "list" | "number" | "object" | "string"; "items"?: "boolean" | "date" | "datetime" | "enum" | "integer" | "number" | "object" | "string"; "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: string | number; "max"?: string | number; "pattern"?: string; "values"?: (string | number | boolean)[]; "nullable"?: boolean; "secret"?: boolean }>; "schema"?: Record<string, unknown>; "from_caller"?: "person" | "principal" | "profile" | string; "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: string | number; "max"?: string | number; "pattern"?: string; "values"?: (string | number | boolean)[]; "nullable"?: boolean; "secret"?: boolean }>; "topic": string; "description": string; "run_policy": "once_per_calendar_day" | "unrestricted"; "timezone"?: string; "schedule"?: { "cron": string; "grace_seconds": number }; "max_seconds"?: number; "checklist": ({ "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "name": string; "version": number; "digest": string; "created_at": string };
  };
  recipes_versions: {
    input: { "limit"?: number; "cursor"?: string; "name": string };
    reply: { "ok": true; "versions": ({ "name": string; "version": number; "digest": string; "created_at": string })[]; "next_cursor"?: string };
  };
  records_corrections: {
    input: { "limit"?: number; "cursor"?: string; "sr_id": string };
    reply: { "ok": true; "entries": ({ "correction_id": string; "retracts": boolean; "content": string; "author": { "principal": string; "profile": string }; "at": string })[]; "next_cursor"?: string };
  };
  records_import_documents: {
    input: { "properties"?: (string)[]; "source_type"?: string; "assign_lane"?: string; "documents": ({ "key": string; "format"?: "markdown" | "text"; "text": string })[] };
    reply: { "ok": true; "created": number; "updated": number; "unchanged": number; "removed": number; "stale"?: number; "kept_deleted"?: number };
  };
  records_purge: {
    input: { "sr_id": string; "confirm"?: boolean };
    reply: { "ok": true; "sr_id": string; "erased": { "versions": number; "corrections": number; "links": number }; "event_id": string };
  };
  records_revert: {
    input: { "principal": string; "since": string; "lanes"?: (string)[]; "confirm"?: boolean };
    reply: { "ok": true; "confirmed": boolean; "deleted": (string)[]; "restored": (string)[]; "conflicts": (string)[]; "readers": (string)[]; "reads": Record<string, (string)[]> };
  };
  records_search_history: {
    input: { "limit"?: number; "cursor"?: string; "text": string };
    reply: { "ok": true; "records": ({ "sr_id": string; "lane": string; "lane_uuid": string; "deleted": boolean; "found_in": (string)[]; "versions": (number)[]; "snippet": string })[]; "next_cursor"?: string };
  };
  refs_download: {
    input: { "ref": string };
    reply: unknown;
  };
  runbook_add_item: {
    input: { "target": string; "expected_revision": string; "text": string; "required"?: boolean };
    reply: { "ok": true; "last_run": null | { "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string }; "due"?: { "state": "due" | "overdue" | "running" | "waiting"; "at": null | string }; "max_seconds"?: number; "schedule"?: { "cron": string; "grace_seconds": number }; "inputs"?: Record<string, Record<string, unknown>>; "target": string; "state": string; "revision": string; "topic": string; "description": string; "checklist": ({ "done": boolean; "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "progress": { "done": number; "total": number; "percent": number }; "recipe": { "id": string; "digest": string; "version": number } };
  };
  runbook_check_item: {
    input: { "target": string; "item_id": string; "expected_revision": string; "done"?: boolean };
    reply: { "ok": true; "last_run": null | { "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string }; "due"?: { "state": "due" | "overdue" | "running" | "waiting"; "at": null | string }; "max_seconds"?: number; "schedule"?: { "cron": string; "grace_seconds": number }; "inputs"?: Record<string, Record<string, unknown>>; "target": string; "state": string; "revision": string; "topic": string; "description": string; "checklist": ({ "done": boolean; "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "progress": { "done": number; "total": number; "percent": number }; "recipe": { "id": string; "digest": string; "version": number } };
  };
  runbook_evidence: {
    input: { "target": string; "run_id": string; "expected_revision": string; "item_id"?: string; "kind": "output" | "url" | "sha" | "count" | "note" | "call"; "value": string };
    reply: { "ok": true; "next_cursor"?: string; "evidence": ({ "actor": { "principal": string; "profile": null | string }; "at": string; "command"?: null | string; "outcome"?: string; "tables"?: Record<string, { "rows": number; "sha256": string }>; "item_id": null | string; "kind": "call" | "count" | "note" | "output" | "sha" | "url"; "value": string })[]; "earlier_ticks"?: ({ "post_snapshot"?: boolean; "item_id": string; "done": boolean; "note": null | string; "actor": { "principal": string; "profile": null | string }; "at": string })[]; "ticks": ({ "post_snapshot"?: boolean; "item_id": string; "done": boolean; "note": null | string; "actor": { "principal": string; "profile": null | string }; "at": string })[]; "retried_by"?: string; "checklist": ({ "done": boolean; "post_snapshot"?: boolean; "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "progress": { "done": number; "total": number; "percent": number }; "stuck"?: boolean; "inputs"?: Record<string, unknown>; "revision": string; "recipe": { "id": string; "digest": string; "version"?: number }; "custom": boolean; "day": string; "retry_of": null | string; "actor": { "principal": string; "profile": null | string }; "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string };
  };
  runbook_finish: {
    input: { "target": string; "run_id": string; "expected_revision": string; "outcome": "completed" | "failed" | "abandoned" };
    reply: { "ok": true; "next_cursor"?: string; "evidence": ({ "actor": { "principal": string; "profile": null | string }; "at": string; "command"?: null | string; "outcome"?: string; "tables"?: Record<string, { "rows": number; "sha256": string }>; "item_id": null | string; "kind": "call" | "count" | "note" | "output" | "sha" | "url"; "value": string })[]; "earlier_ticks"?: ({ "post_snapshot"?: boolean; "item_id": string; "done": boolean; "note": null | string; "actor": { "principal": string; "profile": null | string }; "at": string })[]; "ticks": ({ "post_snapshot"?: boolean; "item_id": string; "done": boolean; "note": null | string; "actor": { "principal": string; "profile": null | string }; "at": string })[]; "retried_by"?: string; "checklist": ({ "done": boolean; "post_snapshot"?: boolean; "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "progress": { "done": number; "total": number; "percent": number }; "stuck"?: boolean; "inputs"?: Record<string, unknown>; "revision": string; "recipe": { "id": string; "digest": string; "version"?: number }; "custom": boolean; "day": string; "retry_of": null | string; "actor": { "principal": string; "profile": null | string }; "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string };
  };
  runbook_get: {
    input: { "limit"?: number; "cursor"?: string; "due"?: boolean; "query"?: string; "target": string };
    reply: { "ok": true; "last_run"?: null | { "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string }; "due"?: { "state": "due" | "overdue" | "running" | "waiting"; "at": null | string }; "max_seconds"?: number; "schedule"?: { "cron": string; "grace_seconds": number }; "inputs"?: Record<string, Record<string, unknown>>; "target"?: string; "state"?: string; "revision"?: string; "topic"?: string; "description"?: string; "checklist"?: ({ "done": boolean; "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "progress"?: { "done": number; "total": number; "percent": number }; "recipe"?: { "id": string; "digest": string; "version": number }; "targets"?: ({ "target": string; "topic": string; "last_run": null | { "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string }; "due"?: { "state": "due" | "overdue" | "running" | "waiting"; "at": null | string } })[]; "next_cursor"?: string };
  };
  runbook_last_run: {
    input: { "limit"?: number; "cursor"?: string; "target": string; "run_id"?: string; "since"?: string; "until"?: string };
    reply: { "ok": true; "last_run": null | { "next_cursor"?: string; "evidence": ({ "actor": { "principal": string; "profile": null | string }; "at": string; "command"?: null | string; "outcome"?: string; "tables"?: Record<string, { "rows": number; "sha256": string }>; "item_id": null | string; "kind": "call" | "count" | "note" | "output" | "sha" | "url"; "value": string })[]; "earlier_ticks"?: ({ "post_snapshot"?: boolean; "item_id": string; "done": boolean; "note": null | string; "actor": { "principal": string; "profile": null | string }; "at": string })[]; "ticks": ({ "post_snapshot"?: boolean; "item_id": string; "done": boolean; "note": null | string; "actor": { "principal": string; "profile": null | string }; "at": string })[]; "retried_by"?: string; "checklist": ({ "done": boolean; "post_snapshot"?: boolean; "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "progress": { "done": number; "total": number; "percent": number }; "stuck"?: boolean; "inputs"?: Record<string, unknown>; "revision": string; "recipe": { "id": string; "digest": string; "version"?: number }; "custom": boolean; "day": string; "retry_of": null | string; "actor": { "principal": string; "profile": null | string }; "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string }; "next_cursor"?: string; "runs"?: ({ "day": string; "retry_of": null | string; "actor": { "principal": string; "profile": null | string }; "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string })[]; "missed_days"?: (string)[] };
  };
  runbook_remove_item: {
    input: { "target": string; "expected_revision": string; "item_id": string };
    reply: { "ok": true; "last_run": null | { "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string }; "due"?: { "state": "due" | "overdue" | "running" | "waiting"; "at": null | string }; "max_seconds"?: number; "schedule"?: { "cron": string; "grace_seconds": number }; "inputs"?: Record<string, Record<string, unknown>>; "target": string; "state": string; "revision": string; "topic": string; "description": string; "checklist": ({ "done": boolean; "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "progress": { "done": number; "total": number; "percent": number }; "recipe": { "id": string; "digest": string; "version": number } };
  };
  runbook_reset: {
    input: { "target": string; "expected_revision": string; "confirm"?: boolean };
    reply: { "ok": true; "last_run": null | { "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string }; "due"?: { "state": "due" | "overdue" | "running" | "waiting"; "at": null | string }; "max_seconds"?: number; "schedule"?: { "cron": string; "grace_seconds": number }; "inputs"?: Record<string, Record<string, unknown>>; "target": string; "state": string; "revision": string; "topic": string; "description": string; "checklist": ({ "done": boolean; "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "progress": { "done": number; "total": number; "percent": number }; "recipe": { "id": string; "digest": string; "version": number } };
  };
  runbook_set: {
    input: { "target": string; "expected_revision": string; "topic"?: string; "description"?: string; "checklist"?: ({ "id"?: string; "text": string; "required"?: boolean; "command"?: string; "params"?: Record<string, unknown>; "after"?: (string)[]; "done"?: boolean })[] };
    reply: { "ok": true; "last_run": null | { "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string }; "due"?: { "state": "due" | "overdue" | "running" | "waiting"; "at": null | string }; "max_seconds"?: number; "schedule"?: { "cron": string; "grace_seconds": number }; "inputs"?: Record<string, Record<string, unknown>>; "target": string; "state": string; "revision": string; "topic": string; "description": string; "checklist": ({ "done": boolean; "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "progress": { "done": number; "total": number; "percent": number }; "recipe": { "id": string; "digest": string; "version": number } };
  };
  runbook_start: {
    input: { "target": string; "retry_of"?: string; "inputs"?: Record<string, unknown> };
    reply: { "ok": true; "created": boolean; "next_cursor"?: string; "evidence": ({ "actor": { "principal": string; "profile": null | string }; "at": string; "command"?: null | string; "outcome"?: string; "tables"?: Record<string, { "rows": number; "sha256": string }>; "item_id": null | string; "kind": "call" | "count" | "note" | "output" | "sha" | "url"; "value": string })[]; "earlier_ticks"?: ({ "post_snapshot"?: boolean; "item_id": string; "done": boolean; "note": null | string; "actor": { "principal": string; "profile": null | string }; "at": string })[]; "ticks": ({ "post_snapshot"?: boolean; "item_id": string; "done": boolean; "note": null | string; "actor": { "principal": string; "profile": null | string }; "at": string })[]; "retried_by"?: string; "checklist": ({ "done": boolean; "post_snapshot"?: boolean; "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "progress": { "done": number; "total": number; "percent": number }; "stuck"?: boolean; "inputs"?: Record<string, unknown>; "revision": string; "recipe": { "id": string; "digest": string; "version"?: number }; "custom": boolean; "day": string; "retry_of": null | string; "actor": { "principal": string; "profile": null | string }; "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string };
  };
  runbook_tick: {
    input: { "target": string; "run_id": string; "expected_revision": string; "item_id": string; "done"?: boolean; "note"?: string; "call_id"?: string };
    reply: { "ok": true; "next_cursor"?: string; "evidence": ({ "actor": { "principal": string; "profile": null | string }; "at": string; "command"?: null | string; "outcome"?: string; "tables"?: Record<string, { "rows": number; "sha256": string }>; "item_id": null | string; "kind": "call" | "count" | "note" | "output" | "sha" | "url"; "value": string })[]; "earlier_ticks"?: ({ "post_snapshot"?: boolean; "item_id": string; "done": boolean; "note": null | string; "actor": { "principal": string; "profile": null | string }; "at": string })[]; "ticks": ({ "post_snapshot"?: boolean; "item_id": string; "done": boolean; "note": null | string; "actor": { "principal": string; "profile": null | string }; "at": string })[]; "retried_by"?: string; "checklist": ({ "done": boolean; "post_snapshot"?: boolean; "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "progress": { "done": number; "total": number; "percent": number }; "stuck"?: boolean; "inputs"?: Record<string, unknown>; "revision": string; "recipe": { "id": string; "digest": string; "version"?: number }; "custom": boolean; "day": string; "retry_of": null | string; "actor": { "principal": string; "profile": null | string }; "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string };
  };
  runbooks_list: {
    input: { "limit"?: number; "cursor"?: string; "due"?: boolean; "query"?: string };
    reply: { "ok": true; "targets": ({ "target": string; "topic": string; "last_run": null | { "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string }; "due"?: { "state": "due" | "overdue" | "running" | "waiting"; "at": null | string } })[]; "next_cursor"?: string };
  };
  runbooks_skill: {
    input: { "target": string };
    reply: { "ok": true; "target": string; "name": string; "description": string; "text": string };
  };
  runbooks_skills: {
    input: { "limit"?: number; "cursor"?: string };
    reply: { "ok": true; "skills": ({ "target": string; "name": string; "description": string; "text": string })[]; "next_cursor"?: string };
  };
  runs_days: {
    input: { "target": string; "month"?: string };
    reply: { "ok": true; "run_policy": "once_per_calendar_day" | "unrestricted"; "timezone": string; "today": string; "days": ({ "day": string; "state": "abandoned" | "completed" | "due" | "failed" | "missed" | "none" | "open"; "run_id": null | string; "runs": number })[] };
  };
  runs_get: {
    input: { "run_id": string; "cursor"?: string };
    reply: { "ok": true; "next_cursor"?: string; "evidence": ({ "actor": { "principal": string; "profile": null | string }; "at": string; "command"?: null | string; "outcome"?: string; "tables"?: Record<string, { "rows": number; "sha256": string }>; "item_id": null | string; "kind": "call" | "count" | "note" | "output" | "sha" | "url"; "value": string })[]; "earlier_ticks"?: ({ "post_snapshot"?: boolean; "item_id": string; "done": boolean; "note": null | string; "actor": { "principal": string; "profile": null | string }; "at": string })[]; "ticks": ({ "post_snapshot"?: boolean; "item_id": string; "done": boolean; "note": null | string; "actor": { "principal": string; "profile": null | string }; "at": string })[]; "retried_by"?: string; "checklist": ({ "done": boolean; "post_snapshot"?: boolean; "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "progress": { "done": number; "total": number; "percent": number }; "stuck"?: boolean; "inputs"?: Record<string, unknown>; "revision": string; "recipe": { "id": string; "digest": string; "version"?: number }; "custom": boolean; "day": string; "retry_of": null | string; "actor": { "principal": string; "profile": null | string }; "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string; "target": null | string; "topic": null | string };
  };
  runs_list: {
    input: { "limit"?: number; "cursor"?: string; "state"?: "open" | "failed" | "stuck" };
    reply: { "ok": true; "runs": ({ "actor": { "principal": string; "profile": null | string }; "retried_by"?: string; "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string; "target": string })[]; "next_cursor"?: string };
  };
  runs_receipt: {
    input: { "run_id": string };
    reply: { "ok": true; "events_missing"?: boolean; "run": { "checklist": ({ "done": boolean; "post_snapshot"?: boolean; "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[]; "progress": { "done": number; "total": number; "percent": number }; "stuck"?: boolean; "inputs"?: Record<string, unknown>; "revision": string; "custom": boolean; "day": string; "retry_of": null | string; "actor": { "principal": string; "profile": null | string }; "run_id": string; "open": boolean; "outcome": "abandoned" | "completed" | "failed" | null; "started_at": string; "finished_at": null | string; "target": null | string; "topic": null | string }; "recipe": { "version": null | number; "spec": null | { "inputs"?: Record<string, { "type": "boolean" | "date" | "datetime" | "enum" | "integer" | "json" | "list" | "number" | "object" | "rows" | "string"; "items"?: "boolean" | "date" | "datetime" | "enum" | "integer" | "number" | "object" | "string"; "fields"?: Record<string, { "type": "boolean" | "date" | "datetime" | "enum" | "integer" | "json" | "list" | "number" | "object" | "string"; "items"?: "boolean" | "date" | "datetime" | "enum" | "integer" | "number" | "object" | "string"; "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: string | number; "max"?: string | number; "pattern"?: string; "values"?: (string | number | boolean)[]; "nullable"?: boolean; "secret"?: boolean }>; "schema"?: Record<string, unknown>; "from_caller"?: "person" | "principal" | "profile" | string; "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: string | number; "max"?: string | number; "pattern"?: string; "values"?: (string | number | boolean)[]; "nullable"?: boolean; "secret"?: boolean }>; "topic": string; "description": string; "run_policy": "once_per_calendar_day" | "unrestricted"; "timezone"?: string; "schedule"?: { "cron": string; "grace_seconds": number }; "max_seconds"?: number; "checklist": ({ "id": string; "text": string; "required": boolean; "command"?: string; "params"?: Record<string, unknown>; "omitted"?: (string)[]; "after"?: (string)[] })[] }; "id": string; "digest": string }; "ticks": ({ "post_snapshot"?: boolean; "item_id": string; "done": boolean; "note": null | string; "actor": { "principal": string; "profile": null | string }; "at": string })[]; "evidence": ({ "actor": { "principal": string; "profile": null | string }; "at": string; "command"?: null | string; "outcome"?: string; "tables"?: Record<string, { "rows": number; "sha256": string }>; "item_id": null | string; "kind": "call" | "count" | "note" | "output" | "sha" | "url"; "value": string })[]; "calls": ({ "approvers": (string)[]; "call_id": string; "command": null | string; "outcome": string; "tables": Record<string, { "rows": number; "sha256": string }>; "item_id": null | string })[]; "events": ({ "seq": null | number; "hash": null | string; "type": string; "event_id": string; "at": string })[]; "kind": string; "v": number; "chain_id": string; "issued_at": string; "signature": string };
  };
  schedules_times: {
    input: { "cron": string; "timezone"?: string };
    reply: { "ok": true; "times": (string)[] };
  };
  scopes_list: {
    input: Record<string, never>;
    reply: { "ok": true; "scopes": ({ "scope": string; "summary": string; "includes": (string)[] })[] };
  };
  script_run: {
    input: { "code": string; "args"?: Record<string, unknown>; "inputs"?: (string)[] };
    reply: { "ok": true; "call_id": string; "tables": Record<string, { "rows": number; "file": string; "sha256": string; "ref": string; "head": (unknown)[]; "complete": boolean }>; "output": string; "output_file"?: { "file": string; "ref": string; "sha256": string }; "output_lost"?: string };
  };
  targets_delete: {
    input: { "name": string; "expected_revision"?: string };
    reply: { "ok": true; "name": string };
  };
  targets_get: {
    input: { "name": string };
    reply: { "ok": true; "name": string; "revision": string; "recipe_id": string; "updated_at": string };
  };
  targets_list: {
    input: { "limit"?: number; "cursor"?: string };
    reply: { "ok": true; "targets": ({ "name": string; "revision": string; "recipe_id": string; "updated_at": string })[]; "next_cursor"?: string };
  };
  targets_put: {
    input: { "name": string; "recipe_id": string; "expected_revision"?: string };
    reply: { "ok": true; "name": string; "revision": string; "recipe_id": string; "updated_at": string; "created": boolean };
  };
  tool_list: {
    input: { "limit"?: number; "cursor"?: string; "unit"?: string; "command"?: string; "query"?: string };
    reply: { "ok": true; "matches"?: ({ "unit": string; "command": string; "summary": string })[]; "units"?: ({ "unit": string; "summary": string; "granted": (string)[]; "not_granted": (string)[] } | { "unit": string; "summary": string; "granted_count": number; "not_granted_count": number })[]; "unconnected"?: ({ "unit": string; "error": string; "url": string })[]; "approvals"?: (Record<string, unknown>)[]; "budgets"?: ({ "name": string; "commands": (string)[]; "sum"?: string; "left": number; "resets_at": string })[]; "next_cursor"?: string; "unit"?: string; "summary"?: string; "commands"?: ({ "params": { "type"?: "array" | "boolean" | "integer" | "number" | "object" | "string"; "description"?: string; "default"?: unknown; "enum"?: (unknown)[]; "format"?: string; "pattern"?: string; "minLength"?: number; "maxLength"?: number; "minimum"?: number; "maximum"?: number; "exclusiveMinimum"?: number; "exclusiveMaximum"?: number; "items"?: unknown; "minItems"?: number; "maxItems"?: number; "uniqueItems"?: boolean; "properties"?: Record<string, unknown>; "required"?: (string)[]; "additionalProperties"?: boolean | unknown; "propertyNames"?: unknown; "maxProperties"?: number; "nullable"?: boolean; "x-nullable"?: boolean; "writeOnly"?: boolean; "x-batch"?: boolean; "x-strict-list"?: boolean; "x-numeral"?: boolean; "x-number"?: { "type": "integer" | "number"; "minimum"?: string | number; "maximum"?: string | number; "enum"?: (unknown)[]; "nullable"?: boolean }; "x-exact"?: boolean; "x-infinite"?: boolean; "x-fraction-digits"?: number; "x-as-written"?: boolean; "x-keeps-day"?: boolean; "x-not-blank"?: boolean; "x-blank-is-absent"?: boolean; "x-audit-whole"?: boolean; "x-scope"?: string; "x-publish"?: unknown }; "command": string; "granted": boolean; "summary": string; "description"?: string; "effect": "additive" | "destructive" | "overwrite" | "read"; "external": boolean; "takes_files": boolean; "file_elements"?: (string)[]; "needs_approval": boolean; "run_only"?: boolean } | { "command": string; "granted": boolean })[] };
  };
  tool_run: {
    input: { "unit": string; "command": string; "params"?: Record<string, unknown>; "files"?: ({ "path"?: string; "element"?: string; "name"?: string; "file"?: string })[]; "into"?: string; "max_rows"?: number; "select"?: (string)[]; "approval_id"?: string; "run_id"?: string; "item_id"?: string; "debug"?: boolean };
    reply: { "ok": true; "call_id": string; "detail": unknown; "tables": Record<string, { "rows": number; "file": string; "sha256": string; "ref": string; "head": (unknown)[]; "complete": boolean; "truncated"?: boolean; "fields"?: (string)[]; "unmatched"?: (string)[]; "bytes"?: number; "job_file"?: string; "job_rows"?: number }>; "withheld"?: (string)[]; "run"?: { "run_id": string; "revision": string; "ticked"?: boolean }; "time": { "server_ms": number; "command_ms": number; "queries"?: number; "query_ms"?: number } };
  };
  units_accept: {
    input: { "name": string; "expected_digest"?: string };
    reply: { "ok": true; "name": string; "digest": string };
  };
  units_changed: {
    input: Record<string, never>;
    reply: { "ok": true; "units": ({ "name": string; "digest": string; "added": ({ "name": string; "description": string; "inputSchema"?: unknown })[]; "changed": ({ "name": string; "before": { "name": string; "description": string; "inputSchema"?: unknown }; "after": { "name": string; "description": string; "inputSchema"?: unknown } })[]; "removed": (string)[] })[] };
  };
  units_delete: {
    input: { "name": string; "expected_revision"?: string };
    reply: { "ok": true; "name": string };
  };
  units_get: {
    input: { "name": string };
    reply: { "ok": true; "name": string; "revision": string; "summary"?: string; "connection": string; "explore"?: boolean; "pin"?: boolean; "listing"?: "names" | "counts"; "commands"?: Record<string, { "summary"?: string; "description"?: string; "effect"?: "read" | "write" | "additive" | "overwrite" | "destructive"; "params"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "rows" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object"; "fields"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" }>; "schema"?: Record<string, unknown>; "from_caller"?: string }>; "sql"?: string; "require_rows"?: string; "table"?: string; "http"?: { "method"?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE" | "OPTIONS" | "QUERY"; "path": string; "query"?: Record<string, string>; "headers"?: Record<string, string>; "json"?: unknown; "form"?: Record<string, string>; "multipart"?: Record<string, string>; "files"?: Record<string, { "required"?: boolean; "many"?: boolean; "type"?: string }>; "text"?: string; "upload"?: boolean; "secret_fields"?: Record<string, "query" | "header" | "body">; "ok_if"?: Record<string, unknown>; "download"?: boolean; "tables"?: Record<string, string>; "paging"?: { "by": "cursor" | "link" | "page" | "offset"; "param"?: string; "in"?: "query" | "body"; "next"?: string; "more"?: string; "pages"?: string; "table"?: string; "start"?: number; "max_pages"?: number } } }>; "updated_at": string; "state"?: { "status": "unseen" | "pinned" | "changed"; "digest"?: string; "added"?: (Record<string, unknown>)[]; "changed"?: (Record<string, unknown>)[]; "removed"?: (string)[] } };
  };
  units_list: {
    input: { "limit"?: number; "cursor"?: string };
    reply: { "ok": true; "units": ({ "name": string; "revision": string; "summary"?: string; "connection": string; "explore"?: boolean; "pin"?: boolean; "listing"?: "names" | "counts"; "commands"?: Record<string, { "summary"?: string; "description"?: string; "effect"?: "read" | "write" | "additive" | "overwrite" | "destructive"; "params"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "rows" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object"; "fields"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" }>; "schema"?: Record<string, unknown>; "from_caller"?: string }>; "sql"?: string; "require_rows"?: string; "table"?: string; "http"?: { "method"?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE" | "OPTIONS" | "QUERY"; "path": string; "query"?: Record<string, string>; "headers"?: Record<string, string>; "json"?: unknown; "form"?: Record<string, string>; "multipart"?: Record<string, string>; "files"?: Record<string, { "required"?: boolean; "many"?: boolean; "type"?: string }>; "text"?: string; "upload"?: boolean; "secret_fields"?: Record<string, "query" | "header" | "body">; "ok_if"?: Record<string, unknown>; "download"?: boolean; "tables"?: Record<string, string>; "paging"?: { "by": "cursor" | "link" | "page" | "offset"; "param"?: string; "in"?: "query" | "body"; "next"?: string; "more"?: string; "pages"?: string; "table"?: string; "start"?: number; "max_pages"?: number } } }>; "updated_at": string; "state"?: { "status": "unseen" | "pinned" | "changed"; "digest"?: string; "added"?: (Record<string, unknown>)[]; "changed"?: (Record<string, unknown>)[]; "removed"?: (string)[] } })[]; "next_cursor"?: string };
  };
  units_put: {
    input: { "name": string; "summary"?: string; "connection": string; "explore"?: boolean; "pin"?: boolean; "listing"?: "names" | "counts"; "commands"?: Record<string, { "summary"?: string; "description"?: string; "effect"?: "read" | "write" | "additive" | "overwrite" | "destructive"; "params"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "rows" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object"; "fields"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" }>; "schema"?: Record<string, unknown>; "from_caller"?: string }>; "sql"?: string; "require_rows"?: string; "table"?: string; "http"?: { "method"?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE" | "OPTIONS" | "QUERY"; "path": string; "query"?: Record<string, string>; "headers"?: Record<string, string>; "json"?: unknown; "form"?: Record<string, string>; "multipart"?: Record<string, string>; "files"?: Record<string, { "required"?: boolean; "many"?: boolean; "type"?: string }>; "text"?: string; "upload"?: boolean; "secret_fields"?: Record<string, "query" | "header" | "body">; "ok_if"?: Record<string, unknown>; "download"?: boolean; "tables"?: Record<string, string>; "paging"?: { "by": "cursor" | "link" | "page" | "offset"; "param"?: string; "in"?: "query" | "body"; "next"?: string; "more"?: string; "pages"?: string; "table"?: string; "start"?: number; "max_pages"?: number } } }>; "expected_revision"?: string };
    reply: { "ok": true; "name": string; "revision": string; "summary"?: string; "connection": string; "explore"?: boolean; "pin"?: boolean; "listing"?: "names" | "counts"; "commands"?: Record<string, { "summary"?: string; "description"?: string; "effect"?: "read" | "write" | "additive" | "overwrite" | "destructive"; "params"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "rows" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object"; "fields"?: Record<string, { "description"?: string; "required"?: boolean; "default"?: unknown; "min"?: number; "max"?: number; "pattern"?: string; "values"?: (unknown)[]; "nullable"?: boolean; "secret"?: boolean; "type": "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" | "list" | "json"; "items"?: "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "enum" | "object" }>; "schema"?: Record<string, unknown>; "from_caller"?: string }>; "sql"?: string; "require_rows"?: string; "table"?: string; "http"?: { "method"?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE" | "OPTIONS" | "QUERY"; "path": string; "query"?: Record<string, string>; "headers"?: Record<string, string>; "json"?: unknown; "form"?: Record<string, string>; "multipart"?: Record<string, string>; "files"?: Record<string, { "required"?: boolean; "many"?: boolean; "type"?: string }>; "text"?: string; "upload"?: boolean; "secret_fields"?: Record<string, "query" | "header" | "body">; "ok_if"?: Record<string, unknown>; "download"?: boolean; "tables"?: Record<string, string>; "paging"?: { "by": "cursor" | "link" | "page" | "offset"; "param"?: string; "in"?: "query" | "body"; "next"?: string; "more"?: string; "pages"?: string; "table"?: string; "start"?: number; "max_pages"?: number } } }>; "updated_at": string; "state"?: { "status": "unseen" | "pinned" | "changed"; "digest"?: string; "added"?: (Record<string, unknown>)[]; "changed"?: (Record<string, unknown>)[]; "removed"?: (string)[] }; "created": boolean };
  };
  webhooks_delete: {
    input: { "name": string; "expected_revision"?: string };
    reply: { "ok": true; "name": string };
  };
  webhooks_get: {
    input: { "name": string };
    reply: { "ok": true; "name": string; "revision": string; "url": string; "format"?: "standard" | "slack" | "teams"; "types": (string)[]; "commands"?: (string)[]; "targets"?: (string)[]; "since_seq"?: number; "updated_at": string; "state"?: { "delivered_seq": number; "backlog": number; "last_delivered_at": string | null; "failures": number; "last_error": string | null; "next_attempt_at": string | null }; "warnings"?: ({ "field": string; "rule": "matches_nothing" })[] };
  };
  webhooks_list: {
    input: { "limit"?: number; "cursor"?: string };
    reply: { "ok": true; "webhooks": ({ "name": string; "revision": string; "url": string; "format"?: "standard" | "slack" | "teams"; "types": (string)[]; "commands"?: (string)[]; "targets"?: (string)[]; "since_seq"?: number; "updated_at": string; "state"?: { "delivered_seq": number; "backlog": number; "last_delivered_at": string | null; "failures": number; "last_error": string | null; "next_attempt_at": string | null }; "warnings"?: ({ "field": string; "rule": "matches_nothing" })[] })[]; "next_cursor"?: string };
  };
  webhooks_put: {
    input: { "name": string; "url": string; "format"?: "standard" | "slack" | "teams"; "secret"?: string; "types"?: (string)[]; "commands"?: (string)[]; "targets"?: (string)[]; "since_seq"?: number; "expected_revision"?: string };
    reply: { "ok": true; "name": string; "revision": string; "url": string; "format"?: "standard" | "slack" | "teams"; "types": (string)[]; "commands"?: (string)[]; "targets"?: (string)[]; "since_seq"?: number; "updated_at": string; "state"?: { "delivered_seq": number; "backlog": number; "last_delivered_at": string | null; "failures": number; "last_error": string | null; "next_attempt_at": string | null }; "warnings"?: ({ "field": string; "rule": "matches_nothing" })[]; "created": boolean };
  };
  webhooks_test: {
    input: { "name": string };
    reply: { "ok": true; "delivered": boolean; "reason"?: string };
  };
  workspaces_delete_file: {
    input: { "path": string; "id": string };
    reply: { "ok": true; "path": string };
  };
  workspaces_download: {
    input: { "path": string; "id": string };
    reply: unknown;
  };
  workspaces_files: {
    input: { "limit"?: number; "cursor"?: string; "prefix"?: string; "id": string };
    reply: { "ok": true; "files": ({ "sha256"?: string; "updated_at": string; "path": string; "size": number })[]; "next_cursor"?: string };
  };
  workspaces_list: {
    input: { "limit"?: number; "cursor"?: string; "principal"?: string };
    reply: { "ok": true; "workspaces": ({ "id": string; "principal": string; "profile": string; "used_bytes": number; "files": number })[]; "next_cursor"?: string };
  };
}
