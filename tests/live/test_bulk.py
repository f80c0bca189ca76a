"""`delphi data`, against a loopback server that serves archives as a web server does."""

import errno
import gzip
import json
import re
import shutil
import tracemalloc
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import pytest

import delphi
from delphi.errors import BadInput, SourceUnavailable
from delphi.files import limits
from delphi.sources.folder_store import FolderStore
from delphi.sources.macro import releases
from tests.faults.mutators import zipped
from tests.live.conftest import CONTACT
from tests.live.replay import WEB_PAGE, Answer

ACME, BETA, PERSON = (f"CIK{cik:010}.json" for cik in (1, 2, 9))
PAGE = "CIK0000000001-submissions-001.json"
FILINGS = b'{"filings": {}}'


def facts(revenue=1):
    return json.dumps({"facts": {"us-gaap": {"Revenues": revenue}}}).encode()


def packed(members):
    return zipped(members.items(), zipfile.ZIP_DEFLATED)


class Archives:
    """`cut` ends each reply after that many bytes, and `ignored` are request headers that the server does not know."""

    def __init__(self, server):
        self.server, self.other_reply, self.cut, self.ignored, self.sent = server, server.reply, None, (), 0
        self.validator = "ETag"
        self.content = {
            "companyfacts": packed({ACME: facts(), BETA: facts(2), "CIK0000000003.json": b"{}"}),
            "submissions": packed(dict.fromkeys([ACME, PAGE, PERSON, "CIK0000000003.json", "notes.txt"], FILINGS)),
        }
        server.reply = self.reply

    def reply(self, url, headers, body):
        other = self.other_reply(url, headers, body)
        named = re.fullmatch(
            r"www.sec.gov/Archives/edgar/daily-index/(?:xbrl/(companyfacts)|bulkdata/(submissions)).zip", url
        )
        if not named or other.status != 404:
            return other
        content = whole = self.content[named[1] or named[2]]
        asked = {name: value for name, value in headers.items() if name not in self.ignored}
        status, sent = 200, {self.validator: (tag := f'"{zlib.crc32(whole)}"')}
        if asked.get("If-None-Match" if self.validator == "ETag" else "If-Modified-Since") == tag:
            return Answer(304)
        if "Range" in asked and asked.get("If-Range", tag) == tag:
            start = int(asked["Range"][6:-1])
            status, content = 206, whole[start:]
            sent["Content-Range"] = f"bytes {start}-{len(whole) - 1}/{len(whole)}"
        self.sent += len(content[: self.cut])
        return Answer(status, content[: self.cut], sent | {"Content-Length": str(len(content))})


@pytest.fixture
def sec(environment, live):
    return Archives(live.server)


@pytest.fixture
def market(tmp_path):
    return tmp_path / "market"


def held(root, kind="companyfacts"):
    return {path.stem: gzip.decompress(path.read_bytes()) for path in (root / "sec" / kind).iterdir()}


def marks(root):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in (root / "sec").rglob("*.*")}


def stop_at(stage, count):
    def progress(now, done, _):
        if now == stage and done == count:
            raise KeyboardInterrupt

    return progress


def cut_short(sec, market):
    sec.cut = 50
    with pytest.raises(SourceUnavailable, match=r"when asked for companyfacts\.zip.*What has come so far is kept"):
        delphi.update_data(market)
    sec.cut = None


def offline(tmp_path, members, kind="companyfacts"):
    (tmp_path / f"{kind}.zip").write_bytes(members if isinstance(members, bytes) else packed(members))
    return delphi.update_data(tmp_path / "market", archives=tmp_path)


def test_it_keeps_the_companies_with_facts_and_their_filing_lists_and_says_what_is_lacking(sec, market, cli):
    code, out, err = cli("data", market)
    assert (code, err, out.splitlines()[0]) == (0, "", f"{market} holds the facts of 2 companies. Files written: 6.")
    assert held(market) == {ACME: facts(), BETA: facts(2)}
    assert held(market, "submissions") == {ACME: FILINGS, PAGE: FILINGS}
    assert all(need in out for need in ("Prices of 1 of the 1", "prices/SPY.csv", "splits.csv", "fred/DGS10.csv"))
    assert not list(market.rglob("*.zip"))
    requests = sec.server.requests
    assert {request.headers["User-Agent"] for request in requests} == {f"delphi-desk {CONTACT}"}
    assert (requests[-1].at - requests[0].at).total_seconds() == pytest.approx(3 * 0.125, abs=1e-3)


def test_nothing_is_asked_or_made_without_a_contact(sec, market, cli, monkeypatch):
    monkeypatch.delenv("DELPHI_SEC_CONTACT")
    code, _, err = cli("data", market)
    assert (code, "DELPHI_SEC_CONTACT" in err, sec.server.requests, market.exists()) == (2, True, [], False)


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified"])
def test_an_update_downloads_and_writes_only_what_changed(sec, market, validator):
    sec.validator = validator
    delphi.update_data(market)
    before, sec.sent = marks(market), 0
    assert (delphi.update_data(market).written, sec.sent) == (0, 0)
    sec.content["companyfacts"] = packed({ACME: facts(), BETA: facts(3)})
    assert (delphi.update_data(market).written, sec.sent) == (1, len(sec.content["companyfacts"]))
    assert [path.stem for path, mark in marks(market).items() if mark != before[path]] == [BETA]
    assert held(market)[BETA] == facts(3)


def test_a_company_that_gains_facts_gets_its_filing_list_and_a_deleted_file_comes_back(sec, market):
    delphi.update_data(market)
    sec.content["companyfacts"] = packed({ACME: facts(), PERSON: facts()})
    delphi.update_data(market)
    (market / f"sec/companyfacts/{ACME}.gz").unlink()
    delphi.update_data(market)
    assert (set(held(market)), PERSON in held(market, "submissions")) == ({ACME, BETA, PERSON}, True)


def test_the_users_own_files_are_left_even_under_the_secs_names(sec, market):
    own = {
        "prices/ACME.csv": b"Date,Close\n",
        f"sec/companyfacts/{ACME}": facts(7),
        f"sec/companyfacts/{BETA}.gz": gzip.compress(facts(8)),
        "sec/companyfacts/notes.txt": b"mine",
    }
    for name, content in own.items():
        (market / name).parent.mkdir(parents=True, exist_ok=True)
        (market / name).write_bytes(content)
    update = delphi.update_data(market)
    assert {name: (market / name).read_bytes() for name in own} == own
    assert update.own == (f"sec/companyfacts/{ACME}", f"sec/companyfacts/{BETA}.gz")
    assert "Your own files were left as they are" in str(update)


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified"])
def test_a_broken_download_goes_on_from_where_it_stopped(sec, market, validator):
    sec.validator = validator
    cut_short(sec, market)
    delphi.update_data(market)
    ranges = [request.headers.get("Range") for request in sec.server.asked("companyfacts.zip")]
    assert (ranges, held(market)[BETA]) == ([None, "bytes=49-", "bytes=98-", "bytes=147-"], facts(2))


@pytest.mark.parametrize("ignored", [(), ("Range",), ("If-Range",)])
def test_an_archive_replaced_overnight_is_never_joined_to_the_old_one(sec, market, ignored):
    cut_short(sec, market)
    sec.content["companyfacts"], sec.ignored = packed({ACME: facts(5), BETA: facts(6), PERSON: b"{}"}), ignored
    delphi.update_data(market)
    assert held(market) == {ACME: facts(5), BETA: facts(6)}


def test_an_interrupted_unpacking_goes_on_without_downloading_again(sec, market):
    with pytest.raises(KeyboardInterrupt):
        delphi.update_data(market, progress=stop_at("unpacking companyfacts.zip", 1))
    sec.sent = 0
    assert (delphi.update_data(market).written, sec.sent) == (3, 1 + len(sec.content["submissions"]))


@pytest.mark.parametrize(("answer", "words"), [(WEB_PAGE, "other than a zip"), (Answer(403), "wait ten minutes")])
def test_a_refusal_keeps_what_has_come(sec, market, answer, words):
    cut_short(sec, market)
    sec.server.answer("companyfacts.zip", answer)
    with pytest.raises(SourceUnavailable, match=words):
        delphi.update_data(market)
    assert next(market.rglob("*.zip")).read_bytes() == sec.content["companyfacts"][:148]


def test_a_damaged_download_loses_nothing_and_is_fetched_afresh(sec, market):
    delphi.update_data(market)
    sound = packed({ACME: facts(5)})
    sec.content["companyfacts"] = sound[:55] + b"?" + sound[56:]
    with pytest.raises(SourceUnavailable, match=f"its member '{ACME}' is damaged"):
        delphi.update_data(market)
    assert (held(market)[ACME], list(market.rglob("*.zip"))) == (facts(), [])


def test_an_endless_download_is_stopped(sec, market, monkeypatch):
    monkeypatch.setattr(limits, "BULK_ARCHIVE", 100)
    with pytest.raises(SourceUnavailable, match="more than the limit"):
        delphi.update_data(market)


@pytest.mark.parametrize("name", ["companyfacts.zip", ACME])
def test_a_full_disk_is_named_and_loses_nothing(sec, market, monkeypatch, name):
    delphi.update_data(market)
    sec.content["companyfacts"], opened = packed({ACME: facts(5)}), Path.open

    def full(path, mode="r", *others, **options):
        stream = opened(path, mode, *others, **options)
        if name in path.name and mode != "rb":
            stream.close()
            raise OSError(errno.ENOSPC, "No space left on device")
        return stream

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", full)
        with pytest.raises(BadInput, match="No space left on device"):
            delphi.update_data(market)
    assert held(market) == {ACME: facts(), BETA: facts(2)}
    delphi.update_data(market)
    assert held(market)[ACME] == facts(5)


def test_archives_at_hand_need_no_network_and_do_not_pass_for_the_last_download(sec, market, tmp_path):
    delphi.update_data(market)
    sec.server.requests.clear()
    offline(tmp_path, {ACME: facts(0.5)})
    assert (held(market)[ACME], sec.server.requests, (tmp_path / "companyfacts.zip").exists()) == (facts(0.5), [], True)
    delphi.update_data(market)
    assert held(market)[ACME] == facts()


def test_no_name_leaves_the_folder_and_a_member_past_a_limit_is_skipped(market, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "JSON", limits.FileLimit(limits.MB))
    names = {f"../../../{ACME}": facts(), "../evil.json": facts(), f"..\\{BETA}": facts()}
    update = offline(tmp_path, names | {BETA: b" " * (limits.MB + 1), PERSON: b"<html>"})
    assert list(tmp_path.rglob("*.json*")) == [market / f"sec/companyfacts/{ACME}.gz"]
    assert [line.partition(".json ")[2] for line in update.skipped] == [
        "is over the limit of 1 MB",
        "is not a JSON object",
    ]


def test_no_damaged_byte_of_an_archive_puts_wrong_content_in_the_folder(market, tmp_path):
    sound = packed({ACME: facts()})
    offline(tmp_path, sound)
    for at in range(len(sound)):
        shutil.rmtree(market / "sec", ignore_errors=True)
        with suppress(BadInput):
            update = offline(tmp_path, sound[:at] + bytes([sound[at] ^ 2]) + sound[at + 1 :])
            assert update.skipped or held(market) == {ACME: facts()}


@pytest.mark.parametrize(
    ("members", "kind", "words"),
    [
        (packed({ACME: facts()})[:-30], "companyfacts", "cut short"),
        ({ACME: FILINGS}, "companyfacts", "it holds filing lists"),
        ({"report.txt": b"x"}, "companyfacts", "none of the SEC's files"),
        ({ACME: FILINGS}, "submissions", "no company facts yet"),
        (b"", "other", "holds neither"),
    ],
    ids=range(5),
)
def test_a_wrong_archive_is_refused_with_its_cause(tmp_path, members, kind, words):
    with pytest.raises(BadInput, match=words):
        offline(tmp_path, members, kind)


def test_a_zip64_archive_is_read_without_holding_its_directory(market, tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    offline(tmp_path, {ACME: facts()})
    content = zipped([(f"CIK{cik:010}.json", FILINGS) for cik in range(4000, 0, -1)])
    assert b"PK\6\6" in content
    tracemalloc.start()
    offline(tmp_path, content, "submissions")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # zipfile takes 2 MB for this directory, and the compressor half of one.
    assert (held(market, "submissions"), peak < 1_000_000) == ({ACME: FILINGS}, True)


def test_a_successor_keeps_its_filing_list_before_it_has_facts(market, tmp_path):
    (tmp_path / "company_tickers.json").write_text(
        json.dumps({cik: {"cik": cik, "ticker": "A" * cik} for cik in (2, 3)})
    )
    offline(tmp_path, {ACME: facts()})
    notice = b'{"filings": {"recent": {"form": ["8-K12B"]}}}'
    offline(tmp_path, {BETA: notice, "CIK0000000003.json": FILINGS, PERSON: notice}, "submissions")
    assert list(held(market, "submissions")) == [BETA]


def serve(sec, data_dir, ciks=None):
    """The reference data's replies, as the archives."""
    for kind in sec.content:
        paths = (
            path for path in sorted((data_dir / "sec" / kind).iterdir()) if not ciks or int(path.name[3:13]) in ciks
        )
        sec.content[kind] = zipped((path.stem, gzip.decompress(path.read_bytes())) for path in paths)
    sec.server.folder = data_dir


def test_a_real_companys_replies_come_out_as_they_went_in(sec, market, data_dir, real_store):
    serve(sec, data_dir, [1045810])
    delphi.update_data(market)
    assert FolderStore(market).filings(1045810) == real_store.filings(1045810) != []


@pytest.mark.filings
def test_a_note_from_the_built_folder_is_the_one_from_the_original(sec, market, data_dir, monkeypatch):
    # The loopback session asks for three macro series, and a folder is read for all of them.
    monkeypatch.setattr("delphi.sources.raw_store.releases", releases)
    members = FolderStore(data_dir).members(FolderStore(data_dir).member_lists[-1]).values()
    serve(sec, data_dir, [member.cik for member in members if member.sector == "Consumer Staples"])
    delphi.update_data(market)
    for part in (data_dir / "sec/archives", *(path for path in data_dir.iterdir() if path.name != "sec")):
        (market / part.relative_to(data_dir)).symlink_to(part.resolve())
    built, original = (delphi.research("PG", data=root) for root in (market, data_dir))
    assert built.checksum == original.checksum
    assert built.facts == original.facts
    assert len(built.facts) > 500
