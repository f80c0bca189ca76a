import json
import os
import signal
import subprocess
import sys
import time

import pytest

import delphi
from delphi.agents.llm.cost import billed_tokens
from delphi.cli import main
from tests.models.server import CHARACTERS_A_TOKEN, Raw, diligent

pytestmark = pytest.mark.service

PRICE = (2.0, 10.0)


def cost_of(usage):
    return (usage.input_tokens * 2 + usage.output_tokens * 10) / 1e6


def test_the_note_records_what_was_paid(research):
    usage = research(price=PRICE).usage
    assert usage.cost == pytest.approx(cost_of(usage))
    assert usage.output_tokens > 0
    assert not usage.tokens_estimated


def test_a_cost_is_listed_free_or_absent_and_never_guessed(research):
    listed = research({"macro": "openai/gpt-4o"}).usage
    # OpenAI's price list: $2.50 and $10 a million tokens.
    assert listed.cost == pytest.approx((listed.input_tokens * 2.5 + listed.output_tokens * 10) / 1e6, abs=1e-6)
    assert research({"macro": "ollama/anything"}).usage.cost == 0
    assert "cost" not in research({"macro": "openai/unheard-of"}).to_document()["usage"]


def test_tokens_that_the_server_does_not_count_are_marked_as_estimates(research, server):
    def uncounted(request):
        reply = diligent(request)
        reply.counted = False
        return reply

    server.script = uncounted
    usage = research({"sentiment": "vllm/any"}).usage
    assert usage.tokens_estimated
    assert usage.input_tokens == pytest.approx(server.requests[0].tokens, rel=0.3)


def test_a_second_run_is_free_and_says_the_same(research, server):
    first, asked = research(), len(server.requests)
    second = research()
    assert (len(server.requests), second.usage.calls, second.usage.cached, second.usage.cost) == (asked, 0, asked, 0)
    assert (second.views, second.objections, second.synthesis) == (first.views, first.objections, first.synthesis)


def test_another_model_another_prompt_or_fresh_is_asked_again(research, server):
    for options in ({}, {"fresh": True}, {"overrides": {"price": 77}}):
        research({"sentiment": "openai/one"}, **options)
    research({"sentiment": "openai/another"})
    assert sum("stance" in request.schema["properties"] for request in server.requests) == 4


def test_a_damaged_cache_entry_is_asked_for_again(research, home):
    research({"sentiment": "openai/one"})
    for entry in (home / "replies").iterdir():
        entry.write_bytes(entry.read_bytes()[:40])
    assert research({"sentiment": "openai/one"}).usage.cached == 0


def test_ctrl_c_waits_for_no_reply_and_the_run_resumes_without_paying_twice(
    research, server, small_company, tmp_path, home
):
    flags = ["--model", "openai/gpt-4o", "--base-url", server.url, "--out", str(tmp_path / "out")]
    # A test run that was started in the background would hand down an ignored SIGINT.
    start = "import signal, runpy; signal.signal(signal.SIGINT, signal.default_int_handler); runpy.run_module('delphi')"
    process = subprocess.Popen([sys.executable, "-c", start, "note", str(small_company), *flags], env=os.environ)

    def interrupt_the_last_specialist(request):
        if request.role == "Macro":
            while len(list((home / "replies").glob("*.json"))) < 4 and process.poll() is None:
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
            server.closing.wait()

    server.script = interrupt_the_last_specialist
    try:
        assert process.wait(120) == 130
    finally:
        process.kill()
    server.script = None
    server.requests.clear()
    assert research().usage.cached == 4
    assert server.requests[0].role == "Macro"


@pytest.mark.parametrize("share", [0.0, 0.3, 0.8])
def test_a_budget_is_never_overrun_and_a_larger_one_resumes(research, server, share):
    whole = research("openai/first", price=PRICE).usage
    with pytest.raises(delphi.BudgetSpent, match="budget"):
        research("openai/second", price=PRICE, budget=whole.cost * share)
    rest = research("openai/second", price=PRICE, budget=whole.cost * 1.5).usage
    assert rest.calls + rest.cached == whole.calls
    assert whole.cost - rest.cost <= whole.cost * share + 1e-4
    assert (rest.cached > 0) == (share > 0)


def test_a_budget_in_tokens_covers_all_the_companies_of_a_run(server, tmp_path, capsys):
    one = delphi.estimate("NVDA", model={"sentiment": "local/any"}, base_url=server.url)
    flags = ["--model", "sentiment=local/any", "--base-url", server.url, "--out", str(tmp_path)]
    assert main(["note", "NVDA", "TSLA", *flags, "--token-budget", str(round(one.input_tokens * 2.2))]) == 3
    assert [path.name for path in tmp_path.glob("*.json")] == ["NVDA.json"]
    assert "budget" in capsys.readouterr().err


def test_a_budget_in_dollars_needs_a_price(research):
    with pytest.raises(delphi.BadInput, match="--price"):
        research("openai/unheard-of", budget=1)


def test_a_dry_run_needs_no_key_sends_nothing_and_is_near_the_mark(research, server, tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("OPENAI_API_KEY")
    flags = ["--model", "openai/gpt-4o", "--base-url", server.url, "--out", str(tmp_path / "out")]
    assert main(["note", "NVDA", *flags, "--dry-run", "--json"]) == 0
    estimate = json.loads(capsys.readouterr().out)["usage"]
    assert not server.requests
    assert not (tmp_path / "out").exists()
    actual = research(subject="NVDA", auditor=None).usage
    assert abs(estimate["calls"] - actual.calls) <= 1
    assert estimate["input_tokens"] == pytest.approx(actual.input_tokens, rel=0.25)
    assert estimate["cost"] == pytest.approx(actual.cost, rel=0.4)


def test_progress_names_each_state_on_stderr_and_leaves_stdout_to_the_json(server, tmp_path, capsys):
    flags = ["--model", "macro=openai/gpt-4o", "--base-url", server.url, "--out", str(tmp_path), "--json"]
    assert main(["note", "NVDA", *flags]) == 0
    printed = capsys.readouterr()
    trace = [step["state"] for step in json.loads(printed.out)["trace"]]
    assert [line.split()[1] for line in printed.err.splitlines()] == trace


def billing(characters_a_token=CHARACTERS_A_TOKEN, cached_share=0.0):
    """A service with a tokenizer of its own, which writes this share of each prompt to its cache."""

    def script(request):
        body = diligent(request).written(request).body
        usage = {name: round(count * CHARACTERS_A_TOKEN / characters_a_token) for name, count in body["usage"].items()}
        if not request.is_anthropic:
            usage["prompt_tokens_details"] = {"cache_write_tokens": round(usage["prompt_tokens"] * cached_share)}
        return Raw(200, body | {"usage": usage})

    return script


# Anthropic's overview of its models gives the characters in a token.
@pytest.mark.parametrize(("name", "characters"), [("claude-sonnet-5-5", 2.5), ("claude-sonnet-4-6", 3.4)])
def test_the_estimate_counts_as_claude_does(research, server, name, characters):
    server.script = billing(characters)
    estimate, actual = delphi.estimate("NVDA", model=f"anthropic/{name}"), research(f"anthropic/{name}", "NVDA").usage
    assert estimate.input_tokens / estimate.calls == pytest.approx(actual.input_tokens / actual.calls, rel=0.1)


@pytest.mark.parametrize(
    ("names", "characters"),
    [
        ("claude-opus-4-7 claude-opus-5 claude-fable-5-2 anthropic/claude-opus-4.8 claude-mythos-preview", 2.5),
        ("claude-3-5-haiku-latest claude-sonnet-4-20250514 claude-haiku-4-5-20251001 claude-sonnet-4.6", 3.4),
    ],
)
def test_claudes_tokenizer_is_known_from_its_name(names, characters):
    assert {billed_tokens("margins " * 424 + "widens", name) for name in names.split()} == {3400 / characters}


# OpenAI's guide to prompt caching: a write costs 1.25 times the input price from GPT-5.6 on, and nothing more before.
@pytest.mark.parametrize(("name", "written"), [("gpt-5.6", 2.5), ("gpt-6-luna", 2.5), ("gpt-5.4", 2.0)])
def test_cache_writes_are_charged_as_reported_and_estimated_in_full(research, server, small_company, name, written):
    model, server.script = {"sentiment": f"openai/{name}"}, billing(cached_share=0.5)
    paid, estimate = research(model, price=PRICE).usage, delphi.estimate(small_company, model=model, price=PRICE)
    for usage, rate in ((paid, (2 + written) / 2), (estimate, written)):
        assert usage.cost == pytest.approx((usage.input_tokens * rate + usage.output_tokens * 10) / 1e6, abs=2e-6)


@pytest.mark.parametrize(
    ("model", "service", "calls"),
    [
        ("anthropic/claude-sonnet-5-5", billing(2.5), 0),
        ("openai/gpt-5.6", billing(cached_share=1.0), 0),
        ("openai/finer-than-expected", billing(2.0), 1),
    ],
)
def test_a_call_that_the_service_would_bill_past_the_budget_is_not_sent(research, server, model, service, calls):
    server.script, roles = service, {"director" if calls else "sentiment": model}
    whole = research(roles, price=(2.0, 0.0)).usage
    server.requests.clear()
    with pytest.raises(delphi.BudgetSpent):
        research(roles, price=(2.0, 0.0), budget=whole.cost * 0.97, fresh=True)
    assert len(server.requests) == calls
