from tests.benchmarks.month import DEMO, checked_against_key


def test_the_demo_month_is_read_whole_and_no_defective_memo_of_it_is_clear():
    statuses = {"sound": [], "defective": []}
    for row, result in checked_against_key(DEMO):
        statuses[row["label"]].append(result.status)
    sound, defective = statuses.values()
    assert (len(sound), len(defective)) == (115, 48)
    assert "unchecked" not in sound + defective and "clear" not in defective
    assert sound.count("clear") >= 78 and sound.count("hold") <= 1
