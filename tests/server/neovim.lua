-- Mends a typo with the quick fix, tries each request, applies the storage fix, and saves.
-- What it saw goes to $SEEN as JSON.
local seen = {}

local function line_with(text)
  for number, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, false)) do
    local start = line:find(text, 1, true)
    if start then
      vim.api.nvim_win_set_cursor(0, { number, start - 1 })
      return line, number
    end
  end
  error("no line holds " .. text)
end

local function replace(old, new)
  local line, number = line_with(old)
  local first, last = line:find(old, 1, true)
  vim.api.nvim_buf_set_lines(0, number - 1, number, false, { line:sub(1, first - 1) .. new .. line:sub(last + 1) })
end

local function wait_for(code)
  assert(vim.wait(60000, function()
    local found = vim.diagnostic.get(0)
    return (found[1] and found[1].code) == code
  end), "no diagnostic " .. tostring(code))
  return vim.diagnostic.get(0)[1]
end

local function main()
  local id = vim.lsp.start_client({ cmd = { vim.env.XCOMLINT, "server" }, root_dir = vim.fn.getcwd() })
  vim.lsp.buf_attach_client(0, id)
  local client = vim.lsp.get_client_by_id(id)
  assert(vim.wait(60000, function() return client.initialized end), "no server")

  local function ask(method, make_params)
    local params = (make_params or vim.lsp.util.make_position_params)(0, client.offset_encoding)
    params.context = { diagnostics = {}, includeDeclaration = false }
    if method == "completion" then params.context = nil end
    return vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000)[id].result
  end

  local function apply_first_fix()
    local action = ask("codeAction", vim.lsp.util.make_range_params)[1]
    vim.lsp.util.apply_workspace_edit(action.edit, client.offset_encoding)
    wait_for(nil)
    return action.title
  end

  replace('"row_count"))', '"row_cont"))')
  local found = wait_for("XCM202")
  seen.marked = line_with("row_cont"):sub(found.col + 1, found.end_col)
  seen.fix = apply_first_fix()

  line_with('daily.extract", key')
  seen.hover = ask("hover").contents.value
  seen.definition = vim.uri_to_fname(ask("definition")[1].uri)
  seen.references = #ask("references")
  seen.completion = ask("completion")[1].label

  replace(vim.env.LIGHT, vim.env.HEAVY)
  wait_for("XCM101")
  apply_first_fix()
  vim.cmd("wall")
end

local worked, problem = pcall(main)
seen.problem = not worked and problem or nil
vim.fn.writefile({ vim.json.encode(seen) }, vim.env.SEEN)
vim.cmd("qall!")
