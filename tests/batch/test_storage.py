"""The same laws for a folder and for S3."""

import json
import re
import sys
from pathlib import Path

import pytest

import delphi
from delphi.errors import BadInput, SourceUnavailable
from delphi.files import located, read_bytes, stamp, write_all
from delphi.files.limits import MB, FileLimit
from tests.batch.servers import KEY, SECRET, free_ports
from tests.desk.past import FIRST, SECOND, on
from tests.portfolio.coverage.company import data_folder


def test_what_is_written_is_read_back_and_a_change_shows_in_its_stamp(store):
    plain, packed, empty = (located(store) / name for name in ("a.txt", "b.json.gz", "c"))
    assert stamp(plain) == ""
    write_all({plain: "é", packed: b"{}", empty: b""})
    before = stamp(plain)
    assert [read_bytes(one) for one in (plain, packed, empty)] == ["é".encode(), b"{}", b""]
    assert stamp(plain) == before != ""
    write_all({plain: "è"})
    assert (read_bytes(plain), stamp(plain) != before) == ("è".encode(), True)


@pytest.mark.parametrize("name", ["large.json", "bomb.json.gz"])
def test_the_size_limit_is_kept(store, name):
    write_all({located(store) / name: bytes(MB + 1)})
    with pytest.raises(BadInput, match="more than the limit of 1 MB"):
        read_bytes(located(store) / name, FileLimit(MB))


def test_what_is_not_a_note_is_refused_by_name(store):
    write_all({located(store) / "cut.json": '{"schema_version": 1'})
    for place in (f"{store}/cut.json", f"{store}/absent.json", store):
        with pytest.raises(BadInput) as refusal:
            delphi.Note.load(place)
        assert str(refusal.value).startswith(f"{place} ")


def test_every_command_reads_and_writes_there(cli, snapshots, store):
    saved = [f"{store}/snapshots/{name}.gz" for name in snapshots(2)]
    for name, place in zip(("ACA.json", "ACB.json"), saved, strict=True):
        assert cli("snapshot", name, "--out", place)[0] == 0
    command = ("note", f"{store}/snapshots", "--out", f"{store}/notes/", "--format", "json")
    note = f"{store}/notes/ACA.json"
    assert f"Wrote {note}" in cli(*command)[1]
    assert f"Kept {note}" in cli(*command)[1]
    expected = delphi.research("ACA.json")
    assert read_bytes(located(note)).decode() == expected.to_json()
    assert [str(one) for one in expected.save(f"{store}/again", ["json"])] == [f"{store}/again/ACA.json"]
    assert cli("verify", note)[0] == cli("diff", note, f"{store}/again/ACA.json")[0] == 0
    assert cli("explain", note, "fy.revenue")[1] == expected.explain("fy.revenue") + "\n"
    code, out, _ = cli("screen", f"{store}/snapshots", "--json", "--out", f"{store}/screen")
    assert (code, [row["ticker"] for row in json.loads(out)["ranked"]]) == (0, ["ACA", "ACB"])
    assert json.loads(read_bytes(located(store) / "screen" / "screen.json")) == json.loads(out)


@pytest.mark.service
@pytest.mark.parametrize(
    ("setting", "error", "words"),
    [
        ({"AWS_SECRET_ACCESS_KEY": "wrong-secret"}, BadInput, "refused access"),
        ({"AWS_SECRET_ACCESS_KEY": "", "AWS_ACCESS_KEY_ID": ""}, BadInput, "no keys are set"),
        ({"AWS_ENDPOINT_URL": "http://127.0.0.1:{port}"}, SourceUnavailable, "out of reach"),
    ],
)
def test_a_failure_of_s3_names_its_remedy_and_no_key(bucket, monkeypatch, setting, error, words):
    for name, value in setting.items():
        monkeypatch.setenv(name, value.format(port=free_ports(1)[0]))
    place = located(bucket) / "a.json"
    for attempt in (lambda: write_all({place: "{}"}), lambda: read_bytes(place)):
        with pytest.raises(error, match=words) as refusal:
            attempt()
        assert refusal.value.__cause__ is None
        assert not any(secret in str(refusal.value) for secret in (KEY, SECRET, "wrong-secret"))


@pytest.mark.parametrize(
    "place", ["s3://", "s3://jane:swordfish@bucket/a", "s3://bucket/a?swordfish", "ftp://swordfish/a", Path("s3://b/a")]
)
def test_an_address_that_is_not_plainly_s3_is_refused_unrepeated(place):
    with pytest.raises(BadInput, match="s3://BUCKET/KEY") as refusal:
        located(place)
    assert "swordfish" not in str(refusal.value)


def test_only_s3_needs_the_extra(monkeypatch, tmp_path):
    for module in ("s3fs", "fsspec"):
        monkeypatch.setitem(sys.modules, module, None)
    write_all({tmp_path / "a": "text"})
    assert read_bytes(tmp_path / "a") == b"text"
    with pytest.raises(BadInput, match=r"delphi-desk\[s3\]"):
        delphi.Note.load("s3://bucket/a.json")


def test_nothing_is_lost_there(cli, snapshots, store):
    first, second = snapshots(2)
    Path("later.json").write_text(Path(first).read_text().replace('"as_of":"2026-03-13"', '"as_of":"2026-03-16"'))
    out = located(store)
    assert cli("note", first, "--format", "json,html,md", "--out", store)[0] == 0
    earlier = {name: read_bytes(out / name) for name in ("ACA.json", "ACA.html", "ACA.md")}
    write_all({out / "ACB.html": "mine"})
    code, _, err = cli("note", "later.json", second, "--out", store)
    assert (code, "ACB.html is not a file that Delphi wrote" in err, read_bytes(out / "ACB.html")) == (2, True, b"mine")
    assert {name: read_bytes(out / "2026-03-13" / name) for name in earlier} == earlier
    assert (stamp(out / "ACA.md"), stamp(out / "ACB.json")) == ("", "")
    assert re.findall(r'<a href="(.*?)"', read_bytes(out / "index.html").decode()) == [
        "ACA.html",
        "2026-03-13/ACA.html",
    ]


def test_workers_give_each_note_the_history_of_those_before_it(cli, store):
    for day in (FIRST, SECOND):
        Path(f"{day}.json").write_text(on(day).to_json())
    assert cli("note", f"{FIRST}.json", f"{SECOND}.json", "--out", store, "--format", "json", "--jobs", 2)[0] == 0
    assert [past.as_of for past in delphi.Note.load(f"{store}/ACME.json").history.notes] == [FIRST]
    batch = ("note", f"{SECOND}.json", "NOSUCH", "--out", store, "--format", "json")
    assert "Kept" in cli(*batch)[1]


@pytest.mark.service
def test_notes_in_a_bucket_are_covered_and_refreshed(bucket, tmp_path):
    data = data_folder(tmp_path / "data", {"2024-05-02": 21}, quarter=300).root
    delphi.research("ACME", data=data, as_of="2024-03-15").save(bucket)
    found = delphi.coverage(bucket, data=data, refresh=True)
    found.save(bucket)
    assert found.companies[0].refreshed.earlier == "2024-03-15/ACME.json"
    [company] = delphi.coverage(bucket, data=data).companies
    assert (str(company.note_as_of), company.page, company.alerts) == ("2024-05-02", "ACME.html", ())
