topic: Reprice the goods
run_policy: once_per_calendar_day
description: |
  Look in the lane `pricing` first, for what earlier runs learned.

  Gather the goods into one job file, change the prices there, and import that file.
  The import waits for a person: on `approval_required`, stop. Later, `tool_list` shows
  whether it is approved. Then repeat the call with `approval_id`, and tick its step with the `call_id`.
  Delete the job file before you start and when you are done.
checklist:
  - id: gather
    text: Gather the goods page by page into the job `repricing`
  - id: import
    text: Import the changed file with SHOP_GOODS.import
    command: SHOP_GOODS.import
  - id: learn
    text: Record what the next run should know
    required: false
