-- For wrk: sends one kind of request, and counts the answers that are wrong.
-- Arguments: method, body, text that the answer must hold, and how many times.
local threads = {}
local expected, times
wrong = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  wrk.method = args[1]
  if args[2] ~= "" then wrk.body = args[2] end
  expected, times = args[3], tonumber(args[4])
end

function response(status, _, body)
  local found, from = 0, 1
  while true do
    local _, last = string.find(body, expected, from, true)
    if not last then break end
    found, from = found + 1, last + 1
  end
  if status >= 300 or found ~= times then wrong = wrong + 1 end
end

function done(summary)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.timeout
  for _, thread in ipairs(threads) do failed = failed + thread:get("wrong") end
  io.write(string.format("result %f %d\n", summary.requests / summary.duration * 1e6, failed))
end
