import pytest

from creditqc.importers.discover import read_queue
from creditqc.importers.packets.render import render
from tests.importers.ledger.ledgers import ABSENT, only_memo, queue_of, read, save_csv, tables
from tests.memos import judged, memo


def put(folder, *names):
    for name in names:
        path = folder / "attachments" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"The text of {name}")


def evidence(queue):
    return {e.memo_id: [line.evidence for line in e.memo.lines] for e in queue.entries}


@pytest.mark.parametrize(
    ("memo_id", "name"),
    [
        ("CN-1042", "CN-1042/email.eml"),
        ("CN-1042", "CN-1042.pdf"),
        ("CN-1042", "cn-1042 signed return.pdf"),
        ("CN-1042", "CN1042 ticket 51388.txt"),
        ("CN-1042", "Tarn - cn-1042 - scanners.eml"),
        ("CN-1042", "july/CN-1042_2.txt"),
        ("RINV/2026/0007", "RINV_2026_0007.pdf"),
        ("RINV/2026/0007", "RINV/2026/0007/photo.txt"),
        ("RINV/2026/0007", "Credit note 2026-7.pdf"),
        ("0000014206", "CN 0000014206/1.txt"),
        ("0000014206", "CN14206.txt"),
        ("0000014206", "2026/Credit note 14206 - Acme/Invoice 202689.txt"),
        ("0000014206", "2026-10-01 Acme CreditNote no. 14206.txt"),
        ("0000014206", "Acme 14206.txt"),
        ("CN-14206", "14206/email.txt"),
        ("CN-14206", "14206 - Acme.txt"),
        ("CN-0042", "Credit note 42/a.txt"),
    ],
)
def test_a_file_is_found_by_its_memos_number(tmp_path, memo_id, name):
    put(tmp_path, name)
    queue = queue_of(tmp_path, credits=[{"memo": memo_id, "evidence": ABSENT}])
    (found,) = queue.entries[0].memo.attachments
    assert evidence(queue) == {memo_id: [(name,)]}
    assert queue.originals[found.file_digest] == tmp_path / "attachments" / name


@pytest.mark.parametrize(
    ("memos", "name", "why"),
    [
        (["CN-7001"], "7001/a.txt", "is an invoice's too"),
        (["0007001"], "Credit note 7001.txt", "is an invoice's too"),
        (["CN-1042", "RF-1042"], "1042/a.txt", "fits several memos"),
        (["CN-14200"], "14200-14299/a.txt", "fits several memos"),
        (["RF-1042", "CN-1043"], "CN 1042.txt", "no memo in the export has"),
        (["0000014206"], "CN 14100/Acme 14206.txt", "no memo in the export has"),
        (["0000014206"], "Order no. 14206.txt", "is plainly"),
        (["CN-2026"], "2026/a.txt", "is plainly"),
        (["CN-0001"], "Acme/001.txt", "is plainly"),
        (["CN-0001"], "Credit note (1).txt", "is plainly"),
        (["CN-0012"], "Credit note 12 Oct.txt", "is plainly"),
        (["CN-0150"], "Credit 150.00 Acme.txt", "is plainly"),
    ],
)
def test_digits_that_may_be_something_elses_find_no_memo_and_it_is_said_why(
    tmp_path, memos, name, why
):
    put(tmp_path, name)
    billed = {"invoice": "INV-7001"}
    credits = [{"memo": memo_id, "evidence": ABSENT} | billed for memo_id in memos]
    queue = queue_of(tmp_path, credits=credits, invoices=[billed])
    assert evidence(queue) == {memo_id: [None] for memo_id in memos}
    assert why in queue.notices[0] and queue.notices[0].endswith(f"attachments/{name}.")


def test_a_credits_folder_outweighs_its_files_names_and_digits_alone_do_not(tmp_path):
    put(tmp_path, "Credit note 101/CN-102 copy.txt", "101/CN-102.txt")
    credits = [{"memo": name, "evidence": ABSENT} for name in ("CN-101", "CN-102")]
    assert evidence(queue_of(tmp_path, credits=credits)) == {
        "CN-101": [("Credit note 101/CN-102 copy.txt",)],
        "CN-102": [("101/CN-102.txt",)],
    }


def test_a_longer_number_is_another_memos(tmp_path):
    put(tmp_path, "CN-10421.txt", "CN-1042-2.txt", "Re INV-1042.txt", ".DS_Store")
    credits = [{"memo": name, "evidence": ABSENT} for name in ("CN-1042", "CN-1042-2")]
    queue = queue_of(tmp_path, credits=credits)
    assert evidence(queue) == {"CN-1042": [None], "CN-1042-2": [("CN-1042-2.txt",)]}
    listed = [notice.partition(": ")[2] for notice in queue.notices]
    assert listed == ["attachments/CN-10421.txt.", "attachments/Re INV-1042.txt."]


def test_inside_a_name_a_number_counts_only_with_its_letters_and_after_any_at_the_start(tmp_path):
    put(tmp_path, "ticket 77.txt", "re CN-1 and CN-2.txt", "CN-2 replaces CN-1.txt")
    credits = [{"memo": name, "evidence": ABSENT} for name in ("77", "CN-1", "CN-2")]
    assert evidence(queue_of(tmp_path, credits=credits)) == {
        "77": [None],
        "CN-1": [("re CN-1 and CN-2.txt",)],
        "CN-2": [("CN-2 replaces CN-1.txt", "re CN-1 and CN-2.txt")],
    }


def test_a_file_that_one_line_names_is_its_own_and_the_rest_are_every_lines(tmp_path):
    put(tmp_path, "CM-1/order.txt", "CM-1/refusal.txt")
    queue = queue_of(tmp_path, credits=[{"evidence": "order"}, {"line": "2", "evidence": ""}])
    assert evidence(queue) == {"CM-1": [("order", "CM-1/refusal.txt"), ("CM-1/refusal.txt",)]}


@pytest.mark.parametrize("target", ["../.elsewhere/refusal.txt", "../.elsewhere", "nowhere"])
def test_a_link_with_the_memos_number_is_an_attachment_that_was_not_read(tmp_path, target):
    put(tmp_path, "CM-1.txt")
    (tmp_path / ".elsewhere").mkdir()
    (tmp_path / ".elsewhere" / "refusal.txt").write_text("The credit is refused.")
    (tmp_path / "attachments" / "CM-1 reply").symlink_to(target)
    queue = queue_of(tmp_path, credits=[{"evidence": ABSENT}])
    unread = [found.id for found in queue.entries[0].memo.attachments if found.problem]
    assert (unread, len(queue.originals)) == (["CM-1 reply"], 1)


def test_packets_have_files_beside_them_too(tmp_path):
    (tmp_path / "packet.txt").write_text(render(memo()))
    put(tmp_path, "CM-1.txt")
    assert evidence(read_queue([tmp_path])) == {"CM-1": [("EV-1", "CM-1.txt")]}


def test_with_no_input_beside_it_a_folder_of_attachments_is_input(tmp_path):
    (tmp_path / "attachments").mkdir()
    (tmp_path / "attachments" / "packet.txt").write_text(render(memo()))
    assert [entry.memo_id for entry in read_queue([tmp_path]).entries] == ["CM-1"]


def file_a_document(folder):
    folder.mkdir(parents=True)
    (folder / "CM-1 call.txt").write_text("Billed twice.")
    for name in ("CM-1 thread.eml", "CM-1 ticket.html"):
        (folder / name).write_text("Subject: Seats\n\nBilled twice.")


def test_a_folder_of_documents_beside_an_export_needs_no_special_name(tmp_path):
    file_a_document(save_csv(tmp_path, tables([{"evidence": ABSENT}])) / "File Cabinet" / "Backup")
    assert len(only_memo(read(tmp_path)).attachments) == 3


def test_such_a_folder_is_still_read_if_it_holds_another_export(tmp_path):
    save_csv(tmp_path, tables([{}]))
    file_a_document(tmp_path / "july" / "papers")
    for name in "abcde":
        (tmp_path / "july" / "papers" / f"{name}.eml").write_text("Subject: Other")
    save_csv(tmp_path / "july", tables([{"memo": "CM-2"}]))
    assert [entry.memo_id for entry in read(tmp_path).entries] == ["CM-1", "CM-2"]


@pytest.mark.parametrize(("stray", "named"), [((), ()), (("scan 0042.pdf",), None)])
def test_a_memo_with_no_file_has_no_evidence_only_where_all_are_filed_by_number(
    tmp_path, stray, named
):
    put(tmp_path, "CN-1/a.txt", *stray)
    credits = [{"memo": name, "evidence": ABSENT} for name in ("CN-1", "CN-2")]
    assert evidence(queue_of(tmp_path, credits=credits))["CN-2"] == [named]


def test_a_memo_with_no_file_is_told_so_in_a_clerks_words(tmp_path):
    put(tmp_path, "CN-1/a.txt")
    credits = [{"memo": name, "evidence": ABSENT} for name in ("CN-1", "CN-2")]
    bare = queue_of(tmp_path, credits=credits).entries[1].memo
    assert judged(bare, None).lines[0].because == "No evidence is filed for this line."
