-- Sends numbered JSON-RPC requests, and holds each reply against the request that has its id.
-- Each line of the file is a body and the texts that its reply must hold, parted by tabs. `{n}` is the number.
local threads = {}
local cases, waiting = {}, {}
right, wrong, first_wrong = 0, 0, ''

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  for line in io.lines(args[1]) do
    local case = {}
    for part in line:gmatch('[^\t]+') do table.insert(case, part) end
    table.insert(cases, case)
  end
  number = tonumber(args[2])
end

local function numbered(text, n)
  return (text:gsub('{n}', n))
end

function request()
  number = number + 1
  local case = cases[number % #cases + 1]
  waiting[number] = case
  return wrk.format('POST', nil, nil, numbered(case[1], number))
end

local function is_right(status, body)
  local id = tonumber(body:match('"id":(%d+)'))
  local case = waiting[id]
  if status ~= 200 or not case or body:find('"isError":true', 1, true) then return false end
  waiting[id] = nil
  for i = 2, #case do
    if not body:find(numbered(case[i], id), 1, true) then return false end
  end
  return true
end

function response(status, _, body)
  if is_right(status, body) then
    right = right + 1
  else
    wrong = wrong + 1
    if wrong == 1 then first_wrong = status .. ' ' .. body end
  end
end

function done(summary, latency)
  local thread, errors = threads[1], summary.errors
  io.write(string.format(
    '\nresult {"right":%d,"wrong":%d,"lost":%d,"last":%d,"us":%d,"p50":%d,"p99":%d}\n%s',
    thread:get('right'), thread:get('wrong'), errors.connect + errors.read + errors.write + errors.timeout,
    thread:get('number'), summary.duration, latency:percentile(50), latency:percentile(99), thread:get('first_wrong')
  ))
end
