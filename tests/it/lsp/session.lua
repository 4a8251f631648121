-- Edits the open file as a user would, and prints what the editor saw as JSON. $SCENE says how.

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

local function about_file(method, range)
  return request(method, { textDocument = vim.lsp.util.make_text_document_params(), range = range })
end

local function lenses()
  local found = about_file("textDocument/codeLens")
  table.sort(found, function(a, b) return a.range.start.line < b.range.start.line end)
  return vim.tbl_map(function(lens) return (lens.range.start.line + 1) .. " " .. lens.command.title end, found), found
end

local function diagnostics()
  local found = vim.diagnostic.get(0)
  table.sort(found, function(a, b) return a.lnum < b.lnum end)
  return vim.tbl_map(function(one)
    return (one.lnum + 1) .. " " .. vim.diagnostic.severity[one.severity] .. " " .. one.message
  end, found)
end

local function actions(line)
  local place = { line = line - 1, character = 0 }
  return about_file("textDocument/codeAction", { start = place, ["end"] = place })
end

local function save()
  vim.cmd("silent write")
end

local scenes = {}

function scenes.editing()
  local function set_body(body) vim.api.nvim_buf_set_lines(0, 5, 6, true, { body }) end
  seen.lenses = lenses()
  seen.inline = vim.tbl_map(
    function(hint) return (hint.position.line + 1) .. " " .. hint.label end, about_file("textDocument/inlayHint"))

  set_body("long x = 1; while (x != 0) x = x * 6364136223846793005L + 1; return 1 / (int) x;")
  local found
  seen.after_edit, found = lenses()
  until_checked(function() request("workspace/executeCommand", found[2].command) end)
  seen.after_click = lenses()

  -- This check would outlast the test, unless the next edit cancelled it.
  local before = begun
  save()
  wait("the slow check", function() return begun > before end)
  set_body("return count > 0 ? total / count : 0;")
  until_checked(save)
  seen.after_fix = diagnostics()
end

function scenes.actions()
  local deeper = actions(17)[1]
  seen.deeper = deeper.title
  local test, ignore = unpack(actions(15))
  local create, fill = unpack(test.edit.documentChanges)
  local path = vim.uri_to_fname(create.uri)
  vim.fn.mkdir(vim.fn.fnamemodify(path, ":h"), "p")
  vim.fn.writefile(vim.split(fill.edits[1].newText, "\n"), path)
  vim.lsp.util.apply_workspace_edit(ignore.edit, "utf-16")
  until_checked(save)
  seen.after_ignore = diagnostics()
end

local function session()
  local scene, id = os.getenv("SCENE"), nil
  until_checked(function()
    id = vim.lsp.start_client({
      cmd = { os.getenv("CUPPER"), "lsp", "--budget", scene == "editing" and "10000" or "1" },
      handlers = { ["$/progress"] = count_progress, ["window/showMessage"] = function() end },
      flags = { debounce_text_changes = 0 },
      on_exit = function(code) seen.exit_code = code end,
    })
    vim.lsp.buf_attach_client(0, id)
  end)
  seen.on_open = diagnostics()
  scenes[scene]()
  vim.lsp.stop_client(id)
  wait("the server's exit", function() return seen.exit_code ~= nil end)
end

local succeeded, problem = pcall(session)
io.stdout:write(succeeded and vim.fn.json_encode(seen) or problem)
vim.cmd(succeeded and "qall!" or "cquit")
