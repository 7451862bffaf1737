"""The statusline, the summary and the panel, headless, on real agents."""

import json
import re
import time

from ullage.scripted import Hold, Reply, Shell


def test_the_meter_through_both_tiers_a_compaction_a_handoff_and_a_restart(launch, model):
    editor = launch("claude", "codex")
    model.on("first", Reply("One.", fill_to=100_000))
    editor.command("Ullage new claude", "Ullage send The first prompt")
    assert editor.turns_end(1) == "completed"
    editor.until(lambda: editor.statusline() == "25% · 100k/400k")
    assert editor.events("UllageUsage")[-1]["meter"]["used"] == model.turns[-1].total

    for tier, occupancy in ((80, 330_000), (90, 362_000)):
        model.on(f"up to {tier}", Reply("Filled.", fill_to=occupancy))
        editor.send(f"Go up to {tier}")
        editor.shows(f"[Context sentinel] Context window usage crossed {tier}%.")
    editor.until(lambda: editor.lua("require('ullage').meter().severity") == "critical")
    editor.command("highlight UllageCritical guifg=#ab0012")
    drawn = editor.lua("probe.lualine()")
    assert drawn["color"] == "#ab0012"
    assert "%% · 362k/400k" in drawn["text"]

    full = editor.statusline()
    model.on_summary(Reply("The digest.", hold=(summary := Hold())))
    editor.command("Ullage compact")
    editor.until(lambda: "compacting" in editor.statusline().lower())
    summary.release()
    assert editor.turns_end(4) == "completed"
    assert editor.events("UllageCompaction")[-1]["status"] == "completed"
    editor.until(lambda: editor.statusline() != full and "362k" not in editor.statusline())

    editor.choose("Codex")
    editor.command("Ullage switch")
    editor.until(lambda: "Codex" in editor.winbar("chat"))
    model.on("Carry on", Reply("Codex here.", fill_to=68_000))
    editor.send("Carry on")
    assert "The digest." in model.turns[-1].text
    editor.shows("Codex here.")
    editor.until(lambda: editor.statusline().startswith("25% · 68k/272k"))

    stored, requests = editor.statusline(), len(model.requests)
    editor.keys("<Esc>iAn unsent<CR>draft<Esc>")
    editor.shows("draft", "prompt")
    editor.quit()
    editor.until(lambda: not editor.sandbox.processes())
    again = launch("claude", "codex")
    again.command("Ullage")
    again.shows("Codex here.")
    assert again.statusline() == stored
    assert again.lines("prompt") == ["An unsent", "draft"]
    assert len(model.requests) == requests


def test_setup_changes_the_settings_of_a_running_server(launch, model):
    editor = launch("claude")
    editor.command("Ullage new claude", "Ullage context")
    editor.shows("Sentinel at 80%", "context")

    editor.lua("require('ullage').setup({ settings = { sentinel = { thresholds = { 20 } } } })")
    model.on("Fill", Reply("Filled.", fill_to=100_000))
    editor.send("Fill it")
    editor.shows("crossed 20%")
    editor.shows("Sentinel at 20%", "context")

    editor.lua("require('ullage').setup()")
    editor.send("Again")
    editor.shows("Sentinel at 80%", "context")


def test_the_summary_shows_the_quota_and_the_forecast(launch, model):
    model.headers["x-codex-primary-used-percent"] = "93"
    model.headers["x-codex-primary-window-minutes"] = "300"
    model.headers["x-codex-primary-reset-at"] = str(int(time.time()) + 7200)
    editor = launch("codex")
    editor.command("Ullage new codex")
    for step in range(1, 5):
        model.on(f"Step {step}", Reply("Done.", fill_to=step * 40_000))
        editor.send(f"Step {step}")
    editor.command("Ullage summary")
    editor.until(lambda: re.search(r"Turns left .* ~2\b", editor.text("float")))
    assert re.search(r"5 hours  resets in 2 h .* 93% used", editor.text("float"))


def test_the_panel_shows_what_filled_the_window_and_leads_there(launch, model, sandbox):
    editor = launch("claude", init="vim.o.columns = 200")
    model.on("Look", Shell("ls -la", weight=50_000), Shell("pwd"), Reply("Seen."))
    editor.command("Ullage new claude")
    editor.send("Look around")
    growth = model.turns[1].total - model.turns[0].total

    editor.command("Ullage summary")
    editor.shows("400k", "float")
    editor.keys("<CR>")
    editor.go_to("ls -la", "context")
    hover = "vim.b.lsp_floating_preview and vim.fn.getbufline(%s, 1, '$') or {}"
    hover %= "vim.fn.winbufnr(vim.b.lsp_floating_preview)"
    editor.until(lambda: editor.keys("K") or f"{growth:,}" in " ".join(editor.lua(hover)))

    editor.keys("<CR>")
    editor.until(lambda: editor.lua("vim.bo.filetype") == "ullage-chat")
    assert "$ ls -la" in editor.lua("vim.fn.getline('.')")

    editor.go_to("ls -la", "context")
    editor.keys("zM")
    editor.until(lambda: "ls -la" not in editor.text("context"))
    editor.keys("zR")
    editor.shows("ls -la", "context")
    editor.keys("<Esc>")
    editor.until(lambda: not editor.lines("context"))

    editor.command("Ullage export log.json")
    editor.says("exported to")
    exported = (sandbox.workspace / "log.json").read_text()
    assert "Look around" in json.dumps(json.loads(exported))
    editor.send("One more")
    editor.command("Ullage export log.json")
    editor.says("log.json exists")
    assert (sandbox.workspace / "log.json").read_text() == exported

    editor.command("Ullage context", "Ullage new claude")
    editor.until(lambda: "Look around" not in editor.text())
    assert editor.lines("context") == []
