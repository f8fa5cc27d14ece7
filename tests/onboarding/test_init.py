"""`creditqc init`, and then the command that it prints."""

import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import creditqc
from creditqc.cli import app
from creditqc.onboarding.drafting import draft
from creditqc.onboarding.vocabulary import translation
from tests.importers.ledger.ledgers import save_csv, tables
from tests.shared_data import shared

MONTHS = Path(__file__).parent.parent / "importers" / "months"
EXAMPLE = Path(__file__).parent.parent.parent / "docs" / "example"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


def init(folder, *options):
    return CliRunner().invoke(app, ["init", str(folder), *options], catch_exceptions=False).output


def check_as_printed(output, reader="columns"):
    _, _, folder, *options = shlex.split(output.splitlines()[-1])
    named = {flag[2:]: value for flag, value in zip(options[::2], options[1::2], strict=True)}
    return creditqc.check(folder, reader=reader, **named)


def confirm(name):
    Path(name).write_text(Path(name).read_text().replace("confirmed = false", "confirmed = true"))


@pytest.mark.parametrize("system", ["netsuite", "erpnext", "odoo"])
def test_a_first_result_on_each_systems_month_finds_its_bad_credits(system):
    results = sorted(check_as_printed(init(MONTHS / system)), key=lambda result: result.memo)
    assert [result.status for result in results] == ["review", "review", "hold", "void"]
    above = ["price-above" in {finding.kind for finding in r.findings} for r in results[:2]]
    assert above == [False, True]


def test_no_memo_is_clear_until_both_drafts_are_confirmed():
    output = init(EXAMPLE / "ledger")
    assert '"overbilled" = "billing-error"  # guess' in Path("mapping.toml").read_text()
    for name in ("mapping.toml", "policy.toml"):
        assert "clear" not in {result.status for result in check_as_printed(output, "keywords")}
        confirm(name)
    statuses = {result.memo: result.status for result in check_as_printed(output, "keywords")}
    assert (statuses["G-314"], statuses["G-315"]) == ("hold", "review")
    assert all(
        f.kind != "in-doubt" for r in check_as_printed(output, "keywords") for f in r.findings
    )


def test_the_advice_is_for_the_fact_that_is_lacking(tmp_path):
    drafts = draft(save_csv(tmp_path, tables([{"reason": "goodwill"}])))
    advice = {rule.id: rule.remedy for rule in drafts.rules}
    assert advice["C-6"] == "Set goodwill_cap under [schedule] in the policy."


def test_memos_with_no_currency_are_counted(tmp_path):
    output = init(save_csv(tmp_path, tables([{"currency": ""}], [{"currency": ""}])))
    assert "With no currency: 1. Export the currency" in output


def test_init_and_check_begin_with_why_attachments_found_no_memo(tmp_path):
    (tmp_path / "month" / "attachments").mkdir(parents=True)
    (tmp_path / "month" / "attachments" / "CN 999.txt").write_text("Billed twice.")
    month = save_csv(tmp_path / "month", tables())
    checked = CliRunner().invoke(app, ["check", str(month), "--reader", "columns"]).output
    for output in (init(month), checked):
        assert output.splitlines()[1].startswith("Attachments that belong to no memo")
        assert " ".join(output.split()).count("because no memo in the export has the number") == 1


def test_a_ledger_with_our_own_headers_needs_no_mapping(tmp_path):
    output = init(save_csv(tmp_path, tables()))
    assert not Path("mapping.toml").exists() and "--mapping" not in output
    assert [result.status for result in check_as_printed(output, "keywords")] == ["review"]
    confirm("policy.toml")
    assert [result.status for result in check_as_printed(output, "keywords")] == ["clear"]


@pytest.mark.parametrize(("tax", "rounding"), [("9.56", "floor"), ("9.57", "half-up")])
def test_the_policy_starts_from_what_the_export_shows(tmp_path, tax, rounding):
    billed = {"quantity": "1", "unit_price": "47.83", "tax_rate": "20", "tax": tax}
    billed |= {"currency": "EUR", "status": "paid", "service_start": "", "service_end": ""}
    credit = {"currency": "EUR", "approved_by": "Pending", "approver_tier": ""}
    init(save_csv(tmp_path, tables([credit], [billed])))
    active = [line for line in Path("policy.toml").read_text().splitlines() if line[:1] != "#"]
    for start in (
        f'rounding = "{rounding}"',
        "creditable =",
        'unapproved = "route"',
        "goods_days = 90",
    ):
        assert any(line.startswith(start) and "# guess" in line for line in active)
    assert "[ceilings.EUR]" in active and not any("out_of_scope" in line for line in active)


def test_credits_in_a_series_of_their_own_are_told_from_invoices(tmp_path):
    (tmp_path / "all.csv").write_text(
        "Number,Applies to,Qty,Price,Amount\n1001,,4,25.00,100.00\nCN-1,1001,-1,25.00,-25.00\n"
    )
    (result,) = check_as_printed(init(tmp_path))
    assert (result.memo, result.lines[0].invoice_line, result.gross) == ("CN-1", "1", 25)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("vat-correction", "tax-adjustment"),
        ("reservation-cancelled", "cancellation"),
        ("service-cancellation", "cancellation"),
        ("customer-service-gesture", "goodwill"),
        ("service-outage", "service-credit"),
    ],
)
def test_a_reason_is_guessed_from_its_most_telling_word(theirs, ours):
    assert translation("reason", theirs) == ours


def test_it_never_writes_over_a_file():
    Path("policy.toml").write_text("mine")
    with pytest.raises(creditqc.SetupError, match=r"already has policy\.toml"):
        init(MONTHS / "odoo")
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


def test_a_policy_in_the_input_folder_is_not_picked_up(tmp_path):
    month = shutil.copytree(MONTHS / "odoo", tmp_path / "month")
    (month / "policy.toml").write_text('id = "X"\nout_of_scope = ["C-2"]')
    assert "hold" in {result.status for result in creditqc.check(month, "columns", mapping="odoo")}


def test_online_retail_with_headers_that_say_nothing(tmp_path):
    for name, other in (("credits", "x"), ("invoices", "y")):
        rows = shared(f"data/online-retail/{name}.csv").read_text().partition("\n")[2]
        (tmp_path / f"{other}.csv").write_text(f"a,b,c,d,e,f,g,h,i\n{rows}")
    results = check_as_printed(init(tmp_path))
    kinds = [finding.kind for result in results for finding in result.findings]
    assert (len(results), kinds.count("duplicate"), kinds.count("price-above")) == (805, 30, 29)


def test_a_mapping_that_reads_no_memo_is_written_to_be_corrected(tmp_path):
    (folder := tmp_path / "july").mkdir()
    (folder / "credits.csv").write_text("Credit no,Invoice no,Amount\nCN-1,A1,5.00\n")
    (folder / "invoices.csv").write_text("Invoice no,Price,Zahl\nA1,5.00,1.5\n")
    with pytest.raises(creditqc.SetupError, match=r"(?s)no column 'quantity'.*--mapping mapping"):
        init(folder)
    mapping = Path("mapping.toml")
    assert list(Path().iterdir()) == [mapping]
    named = '[invoices.columns]\nquantity = "Zahl"'
    mapping.write_text(mapping.read_text().replace("[invoices.columns]", named))
    (result,) = check_as_printed(init(folder, "--mapping", "mapping.toml"))
    assert (result.memo, result.lines[0].invoice_line) == ("CN-1", "1")
