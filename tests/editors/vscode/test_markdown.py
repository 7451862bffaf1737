import re

import pytest
from playwright.sync_api import expect

from ullage.scripted import Reply

pytestmark = pytest.mark.xdist_group("vscode")


def markup(url):
    """Whatever might run or load, aimed at the scripted model's own address."""
    return [
        "<script>window.ran = true</script>",
        f'Inline <script> <img src="{url}/inline.png" onerror="window.ran = true" </script>',
        f'<iframe src="{url}/frame"></iframe><style>body {{ display: none }}</style>',
        f"![chart]({url}/chart.png)",
        "[new chat](command:ullage.newChat) and <command:ullage.newChat>",
        '<a href="command:ullage.newChat" data-place="x">raw link</a>',
        "[script](javascript:window.ran=true) and [editor](vscode://settings)",
        '```"><img src=x>\n</code><img src=x>\n```',
    ]


def test_a_models_markup_does_nothing(code, model):
    requests = []
    code.page.on("request", lambda request: requests.append(request.url))
    text = "\n\n".join([*markup(model.url), "The end."])
    model.on("show markup", Reply(text))
    code.new_chat("openai")
    code.converse(f"show markup {text}", "The end.")

    thread = code.chat.get_by_role("log")
    expect(thread.locator("script, img, iframe, style, [onerror]")).to_have_count(0)
    links = thread.locator("a").evaluate_all("links => links.map((link) => link.href)")
    assert all(link.startswith("http") for link in links)
    expect(thread.locator("[data-place]")).to_have_count(0)
    expect(code.items("assistant")).to_contain_text("<script>window.ran = true</script>")
    assert code.frame().evaluate("window.ran") is None
    assert not [url for url in requests if url.startswith(model.url)]

    # Were markup ever to get through, the policy would still stop it.
    refused = code.frame().evaluate(
        """(html) => new Promise((resolve) => {
            const refused = new Set();
            document.addEventListener("securitypolicyviolation", (event) => {
                if (refused.add(event.effectiveDirective).size === 2) resolve([...refused].sort());
            });
            document.createElement("div").innerHTML = html;
        })""",
        f'<img src="{model.url}/chart.png" onerror="window.ran = true">',
    )
    assert refused == ["img-src", "script-src-attr"]


def test_code_is_highlighted_and_copied_and_a_place_opens(code, model):
    source = "def half(n):\n    return n < 2 and '&amp;'"
    model.on(
        "point at it", Reply(f"See src/cart.py:2, not `cart.total`.\n\n```python\n{source}\n```")
    )
    code.new_chat("openai")
    code.converse("point at it", "See")
    reply = code.items("assistant")
    expect(reply.locator(".hljs-keyword").first).to_have_text("def")
    reply.get_by_role("button", name="Copy code").click()
    code.expect_clipboard(source)
    expect(reply.get_by_role("link")).to_have_text(["src/cart.py:2"])
    reply.get_by_role("link").click()
    expect(code.page.locator(".tab.active")).to_contain_text("cart.py")
    expect(code.page.locator('[id="status.editor.selection"]')).to_contain_text("Ln 2,")


def test_a_link_to_a_missing_file_searches_only_for_files(code, model):
    model.on("link them", Reply("[One](<\\>ullage: New Chat>) and cart.py:3."))
    code.new_chat("openai")
    code.converse("link them", "One")
    code.chat.get_by_role("link", name="One").click()
    expect(code.picker_input).to_have_value(re.compile(">ullage"))
    expect(code.picker).to_contain_text("No matching results")
    code.picker_input.press("Escape")
    code.chat.get_by_role("link", name="cart.py:3").click()
    code.picker.locator(".label-name", has_text="cart.py").first.click()
    expect(code.page.locator('[id="status.editor.selection"]')).to_contain_text("Ln 3,")


def test_blocks_longer_than_a_piece_come_out_whole(code, model):
    count = 600
    source = "\n".join(f"value_{n} = {n}  # *{n}*" + "\n" * (n % 7 == 3) for n in range(count))
    words = " ".join(f"word{n}" for n in range(3 * count))
    steps = "\n".join(f"{n + 1}. step **{n}**" for n in range(count))
    table = "| name | size |\n|---|--:|\n" + "\n".join(f"| row | {n} |" for n in range(count))
    text = "\n\n".join([f"```python\n{source}\n```", words, steps, table, "That is all."])
    model.on("at length", Reply(re.findall(r"(?s).{1,97}", text), pace=0.002))
    code.new_chat("openai")
    code.converse("at length", "That is all.")

    reply = code.items("assistant")
    assert " ".join(reply.locator("p").all_text_contents()).split()[:-3] == words.split()
    numbers = [str(n) for n in range(count)]
    assert reply.locator("li strong").all_text_contents() == numbers
    assert reply.locator("ol").last.evaluate("list => list.start + list.children.length") == 601
    assert reply.locator("td[align=right]").all_text_contents() == numbers
    expect(reply.get_by_text("That is all.")).to_be_in_viewport()
    reply.get_by_role("button", name="Copy code").click()
    code.expect_clipboard(source)


def test_text_that_defeats_the_parser_is_still_shown(code, model):
    unbroken = "x" + "\N{OIL DRUM}" * 3000
    model.on("nest deeply", Reply(">" * 3900 + " Deep down."))
    model.on("without a gap", Reply(unbroken))
    code.new_chat("openai")
    code.converse("nest deeply", "Deep down.")
    code.send("without a gap")
    paragraphs = code.items("assistant").last.locator("p")
    expect(paragraphs).to_have_text([unbroken[:2000], unbroken[2000:]])
