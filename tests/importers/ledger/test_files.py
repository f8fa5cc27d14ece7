import csv

import pytest

from creditqc.errors import SetupError
from creditqc.importers.discover import read_queue
from creditqc.importers.ledger.finding import find_ledgers
from creditqc.importers.mapping import load_mapping
from creditqc.importers.tables import limits
from tests.importers.ledger.ledgers import (
    ABSENT,
    errors,
    only_memo,
    queue_of,
    read,
    save_csv,
    save_workbook,
    tables,
)

TWO_MEMOS = [{"customer": "Müller; Söhne"}, {"memo": "CM-2", "net": "50.00", "quantity": "2"}]


def edited(folder, edit, name="credits", **changes):
    """The queue once `edit` has changed the text of one file."""
    path = save_csv(folder, tables(**{"credits": TWO_MEMOS} | changes)) / f"{name}.csv"
    path.write_text(edit(path.read_text(encoding="utf-8")), encoding="utf-8")
    return read(folder)


def with_total(folder, **cells):
    header = tables()["credits"][0]
    return edited(folder, lambda text: text + ",".join(cells.get(name, "") for name in header))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_separators_and_encodings_make_no_difference(tmp_path, separator, encoding):
    plain = queue_of(tmp_path, credits=TWO_MEMOS)
    assert errors(plain) == []
    assert read(save_csv(tmp_path, tables(TWO_MEMOS), separator, encoding)) == plain


def test_a_mapping_can_name_another_encoding(tmp_path):
    save_csv(tmp_path, tables([{"customer": "Łódź"}]), encoding="cp1250")
    assert only_memo(read(tmp_path, 'encoding = "cp1250"')).customer == "Łódź"


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "Credit memos, July\n\nsep=,\n" + text,
        lambda text: text.replace("\n", "\n\n,,,\n"),
        lambda text: text.replace(
            "memo,line,invoice,invoice_line", "MEMO, Line ,Invoice #,InvoiceLine"
        ),
        lambda text: text + text.split("\n")[0],
        lambda text: text + "\nExported on 3 August",
        lambda text: text.replace("\n", ",\n"),
        lambda text: text.rstrip(),
    ],
    ids=["titles", "empty rows", "headers", "header again", "footnote", "last comma", "no newline"],
)
def test_what_stands_around_the_rows_makes_no_difference(tmp_path, edit):
    assert edited(tmp_path, edit).entries == queue_of(tmp_path, credits=TWO_MEMOS).entries


@pytest.mark.parametrize(
    ("rows", "second"), [(1, "memo,invoice,net,tax,note"), (60, "memo,invoice,tax,net")]
)
def test_two_exports_pasted_together_under_different_headers_are_refused(tmp_path, rows, second):
    first = "".join(f"A{number},INV-1,5,0\n" for number in range(rows))
    (save_csv(tmp_path, tables()) / "credits.csv").write_text(
        f"memo,invoice,net,tax\n{first}{second}\nB,INV-1,5,0\n"
    )
    (entry,) = read(tmp_path).entries
    assert entry.error.startswith(f"credits.csv: rows 1 and {rows + 2} are both headers")


def test_a_row_is_cited_verbatim_by_the_line_that_an_editor_shows(tmp_path):
    credits = [{"note": "two\nlines"}, {"memo": "CM-2"}]
    first, second = edited(tmp_path, lambda text: "Title\n\n" + text, credits=credits).entries
    lines = (tmp_path / "credits.csv").read_text().split("\n")
    row = second.memo.lines[0].row
    assert (row.file, row.number, row.text) == ("credits.csv", 6, lines[5])
    assert first.memo.approval.row.text == "\n".join(lines[3:5])
    assert first.source == str(tmp_path / "credits.csv")


def test_a_column_that_is_not_read_is_named(tmp_path):
    queue = queue_of(tmp_path, credits=[{"Cancelled": "no"}])
    assert "columns not read: 'Cancelled'" in queue.notices[0]


@pytest.mark.parametrize("label", ["Total", "Grand total:", ""])
def test_a_totals_row_that_adds_up_is_no_memo(tmp_path, label):
    queue = with_total(tmp_path, memo=label, net="$75.00", quantity="3")
    assert [(entry.memo_id, entry.error) for entry in queue.entries] == [
        ("CM-1", None),
        ("CM-2", None),
    ]


@pytest.mark.parametrize("label", ["TOTAL", ""])
def test_a_totals_row_with_a_gap_fails_the_run(tmp_path, label):
    ((memo, error),) = errors(with_total(tmp_path, memo=label, net="75.01"))
    assert memo is None
    assert error.startswith("credits.csv:4: the totals row gives 75.01 for 'net', but")
    assert "75.00" in error


def test_a_totals_row_may_have_its_label_in_any_column(tmp_path):
    assert errors(with_total(tmp_path, net="75.00", evidence="Total")) == []
    gap = with_total(tmp_path, net="80.00", evidence="Total").entries[-1]
    assert gap.total_gap and "add up to 75.00" in gap.error


@pytest.mark.parametrize("customer", ["Tarn", "Tarn and Sons Ltd"])
def test_a_last_row_saved_as_one_cell_is_no_footnote(tmp_path, customer):
    def quote_last(text):
        *rows, last = text.splitlines()
        return "\n".join([*rows, f'"{last}"\n'])

    queue = edited(tmp_path, quote_last, credits=[{}, {"memo": "CM-2", "customer": customer}])
    assert [(memo, error[:41]) for memo, error in errors(queue)] == [
        ("CM-2", "credits.csv:3: the whole row is in one ce")
    ]
    assert queue.entries[1].invoices == ("INV-1",)


def test_a_file_with_unknown_headers_is_told_which_are_missing(tmp_path):
    (tmp_path / "export.csv").write_text("Doc,Invoice,Amt\n1,2,3\n")
    ((_, error),) = errors(read_queue([tmp_path / "export.csv"]))
    assert "has no column 'memo', 'net'" in error and "creditqc init" in error
    with pytest.raises(SetupError, match="has no column 'memo', 'net'"):
        read(tmp_path)


def test_one_file_named_for_both_tables_is_told_to_split_its_rows(tmp_path):
    save_csv(tmp_path, {"all": tables()["credits"]})
    ((_, error),) = errors(read(tmp_path, 'credits.file = "all.csv"\ninvoices.file = "all.csv"'))
    assert "taken for both the credits table and the invoices table" in error


def test_subtotals_and_totals_by_currency_are_each_compared_with_their_own_rows(tmp_path):
    (save_csv(tmp_path, tables()) / "credits.csv").write_text(
        "memo,line,invoice,invoice_line,currency,net\n"
        "A,1,,,USD,10\nA Total,,,,,10\nB,1,,,EUR,7\nC,1,,,USD,5\nSubtotal,,,,USD,5\n"
        "Total,,,,USD,15\nTotal,,,,EUR,8\n"
    )
    assert [error[:13] for _, error in errors(read(tmp_path))] == ["credits.csv:8"]


def test_a_total_under_a_column_that_is_not_read_is_still_compared(tmp_path):
    invoices = [{"amount": "250.00"}]
    queue = edited(
        tmp_path, lambda t: t + "Total" + "," * 11 + "900", "invoices", invoices=invoices
    )
    assert "900 for 'amount'" in errors(queue)[0][1]


def test_a_customer_called_total_is_no_totals_row(tmp_path):
    assert (
        only_memo(queue_of(tmp_path, credits=[{"memo": "Total", "customer": "Total"}])).gross == 25
    )


def test_a_file_cut_off_in_a_row_spoils_that_memo_and_fails_the_run(tmp_path):
    queue = edited(tmp_path, lambda text: text[: text.index("50.00") + 1])
    assert errors(queue) == [
        ("CM-2", "credits.csv:3: the file ends in the middle of this row"),
        (None, "credits.csv:3: the last row is incomplete. The export may be cut short."),
    ]


def test_a_quotation_mark_left_open_swallows_no_other_row(tmp_path):
    queue = edited(tmp_path, lambda text: text.replace("Müller; Söhne", '"Müller'))
    assert errors(queue) == [("CM-1", "credits.csv:2: a quotation mark is opened and not closed")]
    assert queue.entries[1].memo.gross == 50


def test_an_unquoted_comma_in_an_amount_cannot_shift_the_cells_unseen(tmp_path):
    (save_csv(tmp_path, tables()) / "credits.csv").write_text(
        "memo,line,invoice,invoice_line,net,tax,note\nA,1,,,5,0,\nB,1,,,1,250.00,0,\nC,1,,,5,0,\n"
    )
    ((memo, error),) = errors(read(tmp_path))
    assert memo == "B"
    assert "8 cells and the header 7" in error


def test_a_short_row_is_bad_unless_the_file_always_leaves_off_empty_cells(tmp_path):
    credits = save_csv(tmp_path, tables()) / "credits.csv"
    start = "memo,line,invoice,invoice_line,net,void\nA,1,,,5\n"
    credits.write_text(start + "B,1,,,5,yes\n")
    assert errors(read(tmp_path)) == []
    credits.write_text(start + "B,1,,,5,\n")
    assert [memo for memo, _ in errors(read(tmp_path))] == ["A"]


def test_a_cell_longer_than_the_csv_modules_default_is_read(tmp_path):
    csv.field_size_limit(131_072)
    memo = only_memo(queue_of(tmp_path, evidence=[{"text": "long, " * 50_000}]))
    assert len(memo.attachments[0].text) > 290_000


def test_a_missing_table_or_column_is_an_error_of_no_memo(tmp_path):
    ((memo, error),) = errors(queue_of(tmp_path, credits=[{"net": ABSENT}]))
    assert (memo, error[:35]) == (None, "credits.csv: it has no column 'net'")
    (save_csv(tmp_path, tables()) / "invoices.csv").unlink()
    ((memo, error),) = errors(read(tmp_path))
    assert memo is None
    assert "there is no invoices table" in error


def test_two_columns_with_one_meaning_are_refused(tmp_path):
    assert "two columns for net" in errors(queue_of(tmp_path, credits=[{"NET": "9"}]))[0][1]


def test_limits_on_size_and_rows_are_refused_by_name(tmp_path):
    invoices = save_csv(tmp_path, tables()) / "invoices.csv"
    invoices.write_text("invoice,line,quantity,unit_price\n" + "A,1,1,1\n" * limits.ROWS)
    assert "limit of 1,000,000 rows" in errors(read(tmp_path))[0][1]
    with invoices.open("r+b") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert "limit of 200 MB a file" in errors(read(tmp_path))[0][1]
    invoices.unlink()


def test_a_ledger_claims_its_tables_and_attachments_and_nothing_else(tmp_path):
    grids = tables()
    save_csv(tmp_path, {"Credits": grids["credits"], "export (3)": grids["invoices"]})
    save_csv(tmp_path, {"budget": [["a", "b"]], "credits-old": grids["credits"]})
    (tmp_path / "attachments").mkdir()
    (tmp_path / "credits.txt").write_text("CREDIT MEMO QC PACKET")
    (tmp_path / "~$book.xlsx").write_text("Excel's lock")
    queue = read(tmp_path)
    assert [(entry.memo_id, entry.source.rpartition("/")[2]) for entry in queue.entries] == [
        ("CM-1", "Credits.csv"), (None, "credits-old.csv"), (None, "credits.txt"),
    ]  # fmt: skip
    assert "a second file for one ledger table" in queue.entries[1].error
    assert "budget.csv" in queue.notices[0]
    for name in ("export (3).csv", "credits-old.csv"):
        assert only_memo(read_queue([tmp_path / name])).invoices[0].id == "INV-1"


def test_two_files_that_could_be_one_table_are_not_chosen_between(tmp_path):
    grids = tables()
    save_csv(tmp_path, {"a": grids["credits"], "b": grids["credits"], "c": grids["invoices"]})
    assert "a.csv and b.csv could each be the credits table" in errors(read(tmp_path))[0][1]


def test_each_whole_workbook_is_a_ledger_and_single_sheets_join_the_loose_files(tmp_path):
    grids = tables()
    for name in ("july.xlsx", "august.xlsx"):
        save_workbook(tmp_path / name, grids)
    save_workbook(tmp_path / "credits.xlsx", {"Sheet1": grids["credits"]})
    save_csv(tmp_path, {"invoices": grids["invoices"]})
    ledgers = find_ledgers(sorted(tmp_path.iterdir()), load_mapping(None))
    assert [sorted({source.path.name for source in ledger}) for ledger in ledgers] == [
        ["credits.xlsx", "invoices.csv"],
        ["august.xlsx"],
        ["july.xlsx"],
    ]


def test_tables_in_different_folders_are_one_ledger_if_both_are_named(tmp_path):
    paths = []
    for name in ("credits", "invoices"):
        (tmp_path / name).mkdir()
        paths.append(save_csv(tmp_path / name, {name: tables()[name]}) / f"{name}.csv")
    assert only_memo(read_queue(paths)).invoices[0].id == "INV-1"
