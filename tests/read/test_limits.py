"""Input past a limit is refused with its cause, and never costs the memory that it asks for."""

import gzip
import tracemalloc
import zipfile

import pytest
import xlsxwriter

from peranssumm import UsageError, check, read_threads


def workbook(path, rows, far_cell=None):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["question", "answer"], *rows]):
            sheet.write_row(at, 0, row)
        if far_cell:
            sheet.write(1_048_575, 16_383, far_cell)
    return path


def test_a_note_in_a_workbooks_last_cell_changes_nothing(tmp_path):
    (found,) = read_threads(workbook(tmp_path / "a.xlsx", [["Why?", "Rest"]], far_cell="note"))
    assert found.answers == ("Rest",)


def test_a_workbook_that_expands_a_thousandfold_is_refused(tmp_path):
    repeated = workbook(tmp_path / "a.xlsx", [[str(at), "word " * 6_000] for at in range(2_000)])
    with zipfile.ZipFile(repeated) as source, zipfile.ZipFile(tmp_path / "b.xlsx", "w", zipfile.ZIP_DEFLATED) as padded:
        for name in source.namelist():
            padded.writestr(name, source.read(name).replace(b"word ", b" " * 5_000))
    for path in (repeated, tmp_path / "b.xlsx"):
        with pytest.raises(UsageError, match=r"\.xlsx: it expands"):
            list(read_threads(path))


def test_a_gzip_that_expands_a_thousandfold_is_refused_before_it_fills_memory(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"question,answer\n" + b"a,b\n" * (1 << 22)) * 60)
    tracemalloc.start()
    try:
        with pytest.raises(UsageError, match=r"a\.csv\.gz: it expands"):
            list(read_threads(tmp_path / "a.csv.gz"))
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_a_huge_cell_fails_its_own_thread(tmp_path):
    (tmp_path / "a.csv").write_text(f"question,answer\nWhy?,{'word ' * 1_800_000}\nHow?,Rest\n")
    huge, good = read_threads(tmp_path / "a.csv")
    assert "limit of 2,000,000" in huge.error and good.answers == ("Rest",)


def test_a_broken_first_line_does_not_turn_documents_into_threads(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": "1", "sour\n{"id": "2", "source": "No mass.", "summary": "No mass."}\n')
    broken, good = check(tmp_path / "a.jsonl")
    assert "line 1" in broken.error and good.record.summary == "No mass."


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_zip_gives_its_one_json_file_whatever_macos_adds(tmp_path):
    members = {"run/a.JSON": '[{"question": "Why?", "answers": ["Rest"]}]', "__MACOSX/run/._a.JSON": "\0"}
    (found,) = read_threads(zipped(tmp_path / "a.ZIP", members))
    assert found.answers == ("Rest",)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"a.json": "[]", "b.json": "[]"}, "2 JSON files"),
        ({"a.csv": ""}, "0 JSON files"),
        ({"a.json": " " * 2**23}, "expands"),
    ],
    ids=["two", "none", "huge"],
)
def test_a_zip_that_is_ambiguous_or_expands_a_thousandfold_is_refused(tmp_path, members, message):
    with pytest.raises(UsageError, match=rf"a\.zip: it .*{message}"):
        list(read_threads(zipped(tmp_path / "a.zip", members)))


def test_a_zipped_file_is_judged_as_json_whatever_it_opens_with(tmp_path):
    text = '// threads\n[\n{"question": "Why?", "answers": ["Rest"]}\n]\n'
    (tmp_path / "a.json").write_text(text)

    def outcome(path):
        try:
            return [(each.answers, bool(each.error)) for each in read_threads(path)]
        except UsageError as error:
            return str(error).removeprefix(str(path))

    assert outcome(zipped(tmp_path / "a.zip", {"a.json": text})) == outcome(tmp_path / "a.json")


def test_a_zip_that_was_cut_short_names_its_remedy(tmp_path):
    path = zipped(tmp_path / "a.zip", {"a.json": "[]"})
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(UsageError, match=r"a\.zip: cannot unzip it.*give the JSON file"):
        list(read_threads(path))
