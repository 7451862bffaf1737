import genai_prices
import pytest

from ullage.catalog import look_up
from ullage.domain.events import Billed, CostTotal
from ullage.domain.ledger import Ledger, note_bill, note_total
from ullage.domain.prices import Listing


def test_a_request_that_arrives_again_replaces_its_first_record():
    ledger = Ledger()
    for output in (5, 5, 400):
        ledger = note_bill(ledger, Billed("m", 30_000, output), None, covered=False)
    assert (ledger.chat.requests, ledger.chat.input, ledger.chat.output) == (1, 30_000, 400)
    assert (ledger.chat.cost, ledger.chat.unpriced) == (None, 1)


def test_running_totals_count_once_across_accounts_and_restarts():
    ledger = Ledger()
    for account, cost in [
        ("a", 1),
        ("a", 1),
        ("b", 0.5),
        ("a", 3),
        ("a", 0),
        ("a", 2),
        ("a", 2.25),
    ]:
        ledger = note_total(ledger, CostTotal(account, cost))
    assert ledger.chat.cost == 3.75


@pytest.mark.parametrize(
    "name", ["claude-opus-4-8", "claude-opus-4.8", "Claude Opus 4.8", "anthropic/claude-opus-4.8"]
)
def test_a_model_is_found_however_it_is_spelled(name):
    assert look_up(name).window == 1_000_000


@pytest.mark.parametrize("name", ["scripted", "gpt-scripted", "", "a/"])
def test_an_unknown_model_has_neither_window_nor_price(name):
    assert look_up(name) == Listing()
    assert Listing().price(Billed("r", 1_000, 1_000)) is None


@pytest.mark.parametrize("model", ["gpt-5.5", "claude-sonnet-4-5", "deepseek-chat"])
@pytest.mark.parametrize("size", [50_000, 200_000, 200_001, 300_000])
def test_prices_agree_with_the_datasets_own_sums_in_every_tier(model, size):
    usage = genai_prices.Usage(
        input_tokens=size, cache_read_tokens=30_000, cache_write_tokens=4_000, output_tokens=700
    )
    expected = float(genai_prices.calc_price(usage, model).total_price)
    assert look_up(model).price(Billed("r", size, 700, 30_000, 4_000)) == pytest.approx(expected)
