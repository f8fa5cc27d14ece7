from creditqc.app.inputs import read_input
from creditqc.extractors import MAX_BYTES
from creditqc.policy.load import load_policy
from tests.extractors.files import pdf
from tests.importers.ledger.ledgers import errors, only_memo, queue_of, save_csv, tables


def attachments(folder, cell, files):
    (folder / "attachments").mkdir(exist_ok=True)
    for name, data in files.items():
        (folder / "attachments" / name).write_bytes(data)
    save_csv(folder, tables(credits=[{"evidence": cell}]))
    return only_memo(read_input([folder], None, load_policy())).attachments


def test_an_oversized_file_is_refused_by_name(tmp_path):
    (found,) = attachments(tmp_path, "a.txt", {"a.txt": bytes(MAX_BYTES + 1)})
    assert "limit of 25 MB" in found.problem


def test_a_cell_names_rows_and_files_in_any_case_and_with_or_without_the_ending(tmp_path):
    files = {"Note.txt": b"one", "b.txt": b"two", "c.txt": b"x", "c.pdf": pdf("y")}
    found = attachments(tmp_path, "EV-1; note ;attachments\\B.txt;gone.txt;c", files)
    assert [(file.id, file.text, file.problem) for file in found] == [
        ("EV-1", "The customer was billed in error.", None),
        ("note", "one", None),
        ("attachments\\B.txt", "two", None),
        ("c", "", "several files have that name"),
    ]


def test_a_name_cannot_reach_outside_the_folder(tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("not evidence")
    (tmp_path / "attachments").mkdir()
    (tmp_path / "attachments" / "link.txt").symlink_to(outside)
    (link,) = attachments(tmp_path, f"../outside.txt;{outside};link.txt", {})
    assert (link.id, link.text) == ("link.txt", "") and "not followed" in link.problem


def test_an_evidence_row_for_one_memo_serves_no_other(tmp_path):
    rows = [{"memo": "CM-1", "text": "first"}, {"memo": "CM-2", "text": "second"}]
    credits = [{}, {"memo": "CM-2"}, {"memo": "CM-3"}]
    queue = queue_of(tmp_path, credits=credits, evidence=rows)
    texts = [[file.text for file in entry.memo.attachments] for entry in queue.entries]
    assert texts == [["first"], ["second"], []]


def test_one_id_with_two_texts_leaves_the_memo_unchecked(tmp_path):
    queue = queue_of(tmp_path, evidence=[{}, {"text": "Goodwill."}])
    assert errors(queue) == [("CM-1", "evidence.csv:3: 'EV-1' has other text in row 2")]
