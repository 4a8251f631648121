-- Edits the open file as a user would, and prints what the editor saw as JSON.

local seen = {}
local begun, ended = 0, 0

local function wait(what, condition)
  assert(vim.wait(120000, condition, 10), "gave up waiting for " .. what)
end

local function count_progress(_, progress)
  begun = begun + (progress.value.kind == "begin" and 1 or 0)
  ended = ended + (progress.value.kind == "end" and 1 or 0)
end

local function until_checked(action)
  local before = begun
  action()
  wait("a check", function() return begun > before and ended == begun end)
end

local function request(method, parameters)
  local _, answer = next(vim.lsp.buf_request_sync(0, method, parameters, 120000))
  assert(not answer.error, vim.inspect(answer))
  return answer.result
end

local function lenses()
  local found = request("textDocument/codeLens", { textDocument = vim.lsp.util.make_text_document_params() })
  table.sort(found, function(a, b) return a.range.start.line < b.range.start.line end)
  return vim.tbl_map(function(lens) return (lens.range.start.line + 1) .. " " .. lens.command.title end, found), found
end

local function save_with(body)
  vim.api.nvim_buf_set_lines(0, 5, 6, true, { body })
  vim.cmd("silent write")
end

local function session()
  local id = vim.lsp.start_client({
    cmd = { os.getenv("CUPPER"), "lsp", "--timeout", "1000" },
    handlers = { ["$/progress"] = count_progress, ["window/showMessage"] = function() end },
    flags = { debounce_text_changes = 0 },
    on_exit = function(code) seen.exit_code = code end,
  })
  vim.lsp.buf_attach_client(0, id)
  wait("the server", function() return vim.lsp.get_client_by_id(id).initialized end)

  local found
  seen.lenses, found = lenses()
  until_checked(function() request("workspace/executeCommand", found[2].command) end)
  seen.after_click = lenses()

  until_checked(function() vim.cmd("silent write") end)
  seen.on_save = vim.tbl_map(function(one) return (one.lnum + 1) .. " " .. one.message end, vim.diagnostic.get(0))

  -- This check would outlast the test, unless the next edit cancelled it.
  local before = begun
  save_with("long x = 1; while (x != 0) x = x * 6364136223846793005L + 1; return 1 / (int) x;")
  wait("the slow check", function() return begun > before end)
  until_checked(function() save_with("return count > 0 ? total / count : 0;") end)
  seen.after_fix = #vim.diagnostic.get(0)

  vim.lsp.stop_client(id)
  wait("the server's exit", function() return seen.exit_code ~= nil end)
end

local succeeded, problem = pcall(session)
io.stdout:write(succeeded and vim.fn.json_encode(seen) or problem)
vim.cmd(succeeded and "qall!" or "cquit")
