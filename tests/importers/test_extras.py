from datetime import date

import pytest

import creditqc
from creditqc.importers.discover import read_queue
from tests.importers.ledger.ledgers import (
    ABSENT,
    errors,
    only_memo,
    read,
    save_csv,
    save_workbook,
    tables,
)

BARE = dict.fromkeys(["approved_by", "approver_tier", "reason", "period_end", "evidence"], ABSENT)
TWO_LINES = [BARE, BARE | {"line": "2"}]
FULL = "memo;reason;approved_by;approver_tier;period_end;evidence\n"
FULL += "CM-1;Billing error;S. Okoro;3;30.06.2026;EV-1\n"


def with_extras(folder, text, credits=(BARE,)):
    (save_csv(folder, tables(credits)) / "extras.csv").write_text(text)
    return read(folder)


def test_extras_make_a_bare_export_clear(tmp_path):
    memo = only_memo(with_extras(tmp_path, FULL))
    assert (memo.approval.row.file, memo.lines[0].period_end) == ("extras.csv", date(2026, 6, 30))
    assert memo.assumptions[0].startswith("extras.csv:2 supplies approved_by")
    for given in (tmp_path, tmp_path / "credits.csv"):
        assert [r.status for r in creditqc.check(given, reader="keywords")] == ["clear"]


def test_extras_may_be_a_sheet(tmp_path):
    extras = [["Memo", "Reason"], ["CM-1", "return"]]
    save_workbook(tmp_path / "june.xlsx", tables([BARE]) | {"Extras": extras})
    queue = read(tmp_path)
    assert (only_memo(queue).lines[0].reason, queue.notices) == ("return", ())


def test_a_row_for_a_line_comes_before_one_for_the_memo(tmp_path):
    text = "memo,line,reason\nCM-1,,goodwill\nCM-1,2,return\n"
    memo = only_memo(with_extras(tmp_path, text, TWO_LINES))
    assert [line.reason for line in memo.lines] == ["goodwill", "return"]


@pytest.mark.parametrize("written", ["1", "cm1", "CM 1"])
def test_a_number_may_be_written_loosely_and_the_receipt_says_so(tmp_path, written):
    memo = only_memo(with_extras(tmp_path, f"memo,reason\n{written},return\n"))
    assert memo.lines[0].reason == "return" and "taken for this memo" in memo.assumptions[-1]


def test_digits_that_end_two_memos_numbers_are_neithers(tmp_path):
    queue = with_extras(tmp_path, "memo,reason\n1,return\n", [BARE, BARE | {"memo": "RM-1"}])
    assert [entry.memo.lines[0].reason for entry in queue.entries] == [None, None]


def test_two_reason_codes_in_one_cell_leave_the_reason_unknown(tmp_path):
    with_extras(tmp_path, "memo,reason\nCM-1,DOWN / GW\n")
    assert only_memo(read(tmp_path, 'words.reason.gw = "goodwill"')).lines[0].reason is None


def test_extras_can_name_the_invoice(tmp_path):
    credits = [{"invoice": "", "invoice_line": ABSENT}]
    memo = only_memo(with_extras(tmp_path, "memo,invoice\nCM-1,INV-1\n", credits))
    assert memo.billed(memo.lines[0])[0].unit_price == 25


@pytest.mark.parametrize(
    ("column", "value", "export"),
    [
        ("net", "20.00", {}),
        ("gross", "20.00", {}),
        ("quantity", "2", {}),
        ("invoice", "INV-2", {}),
        ("reason", "goodwill", {}),
        ("void", "yes", {"void": "no"}),
        ("withholding", "5.00", {"withholding": "0"}),
        ("approved_by", "A. Boss", {"approved_by": "Rejected"}),
    ],
)
def test_the_export_stands_against_extras_and_the_memo_has_a_doubt(tmp_path, column, value, export):
    alone = only_memo(with_extras(tmp_path, "memo,note\n", [export]))
    memo = only_memo(with_extras(tmp_path, f"memo,{column}\nCM-1,{value}\n", [export]))
    assert (memo.lines, memo.approval, memo.void) == (alone.lines, alone.approval, False)
    assert memo.doubts[0].startswith(f"extras.csv gives {column} as")


@pytest.mark.parametrize("cell", ["", "Pending"])
def test_an_approver_that_extras_leave_open_is_nobody(tmp_path, cell):
    assert only_memo(with_extras(tmp_path, f"memo,approved_by\nCM-1,{cell}\n")).approval.by == ""


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("memo,approved_on\nCM-1,soon\n", "extras.csv:2: approved_on 'soon' is not a date"),
        ("memo,line,reason\nCM-1,3,return\n", "extras.csv:2: CM-1 has no line 3"),
        ("memo,line,quantity\nCM-1,2,-3\n", "extras.csv:2: quantity is -3; it must be more"),
        ("memo,quantity\nCM-1,3\n", "extras.csv:2: CM-1 has several lines"),
        ("memo,reason\nCM-1,return\nCM-1,goodwill\n", "extras.csv:3: reason is 'goodwill' here"),
    ],
)
def test_a_bad_row_of_extras_leaves_its_memo_unchecked(tmp_path, text, problem):
    (entry,) = with_extras(tmp_path, text, TWO_LINES).entries
    assert entry.error.startswith(problem) and entry.invoices == ("INV-1",)


def test_extras_that_serve_no_memo_are_reported(tmp_path):
    assert (
        "not in the input: CM-9" in with_extras(tmp_path, "memo,reason\nCM-9,return\n").notices[0]
    )
    ((_, error),) = errors(with_extras(tmp_path, "Doc,reason\nCM-1,return\n"))
    assert error.startswith("extras.csv: it has no column 'memo'")


def test_extras_serve_their_own_folder_and_those_below_it(tmp_path):
    for name in ("june/export", "july"):
        (tmp_path / name).mkdir(parents=True)
        save_csv(tmp_path / name, tables([BARE | {"memo": name[:4]}]))
    (tmp_path / "june" / "extras.csv").write_text("memo,reason\njune,return\njuly,return\n")
    reasons = {e.memo_id: e.memo.lines[0].reason for e in read_queue([tmp_path]).entries}
    assert reasons == {"june": "return", "july": None}
