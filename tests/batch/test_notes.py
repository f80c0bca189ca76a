import json
import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import delphi
from delphi.journal.inbox import waiting
from delphi.sources.loader import Loader
from tests.batch.servers import ROOT, running, wait_for
from tests.models.server import ModelServer, diligent
from tests.sources.synthetic import Folder

JSON = ("--format", "json")


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def endings(out):
    return [line.split()[0] for line in out.splitlines() if line.startswith(("  Wrote", "  Kept"))]


def test_workers_give_the_same_files_words_and_exit_code(cli, snapshots, flags):
    first, second = snapshots(2)
    Path(second).rename("saved")
    command = ("note", first, "absent.json", "saved", "--format", "json,md", "--json", "--set", "wacc=0.09")
    here = cli(*command, "--out", "here")
    assert cli(*command, "--out", "there", *flags) == here
    assert contents("there") == contents("here")
    code, out, err = here
    assert (code, err.count("\n"), "absent.json cannot be read" in err) == (2, 1, True)
    documents = [json.loads(Path(f"here/{ticker}.json").read_text()) for ticker in ("ACA", "ACB")]
    assert out == json.dumps(documents, indent=1) + "\n"
    assert sorted(entry.call.ticker for entry in waiting()[0].values()) == ["ACA", "ACB"]


def test_a_rerun_keeps_only_what_is_unchanged(cli, snapshots, monkeypatch):
    command = ("note", *snapshots(2), *JSON)
    _, first, _ = cli(*command)
    _, again, _ = cli(*command, "--timeout", 5)
    assert (endings(first), endings(again)) == (["Wrote", "Wrote"], ["Kept", "Kept"])
    assert [line for line in again.splitlines() if "Kept" not in line] == [
        line for line in first.splitlines() if "Wrote" not in line
    ]
    assert [one["ticker"] for one in json.loads(cli(*command, "--json")[1])] == ["ACA", "ACB"]

    Path("ACA.json").write_text(Path("ACA.json").read_text().replace("Acme Aca", "Acme New"))
    assert endings(cli(*command)[1]) == ["Wrote", "Kept"]
    Path("out/ACB.json").write_text(Path("out/ACB.json").read_text()[:5000])
    assert endings(cli(*command)[1]) == ["Kept", "Wrote"]
    assert delphi.Note.load("out/ACA.json").company.name == "Acme New"

    only_one = ("note", "ACA.json", "absent.json", *JSON)
    assert endings(cli(*only_one, "--fresh")[1]) == ["Wrote"]
    assert endings(cli(*only_one, "--set", "wacc=0.09")[1]) == ["Wrote"]
    monkeypatch.setattr("delphi.files.store.code_digest", lambda: "a later version")
    assert endings(cli(*only_one, "--set", "wacc=0.09")[1]) == ["Wrote"]


def test_a_changed_data_folder_is_read_again(cli, tmp_path):
    folder = Folder(tmp_path / "data")
    folder.company("ACME", "Semiconductors").annual(2022).annual(2023).cover("2024-02-10", 100)
    command, said = ("note", "ACME", "NONE", "--data", folder.root, *JSON), []
    for close in (10, None, 12):
        if close:
            folder.prices("ACME", {"2024-03-15": close})
            folder.save()
        said += endings(cli(*command)[1])
    assert said == ["Wrote", "Kept", "Wrote"]
    assert delphi.Note.load("out/ACME.json").facts["market.price"].value == 12


def test_a_feed_in_another_working_folder_reads_the_drivers_and_names_it_as_given(tmp_path, monkeypatch):
    folder = Folder(tmp_path / "data")
    folder.company("ACME", "Semiconductors").annual(2023).cover("2024-02-10", 100)
    folder.prices("ACME", {"2024-03-15": 10})
    folder.save()
    monkeypatch.chdir(tmp_path)
    sent = pickle.dumps(Loader(data="data"))
    monkeypatch.chdir(tmp_path / "data")
    assert pickle.loads(sent).snapshot("ACME").market.price.value == 10
    with pytest.raises(delphi.BadInput, match=r"no ticker list of data\."):
        pickle.loads(sent).snapshot("NONE")


def test_of_two_snapshots_of_one_company_the_later_stands_and_the_user_is_told(cli, snapshots):
    [first] = snapshots(1)
    Path("later.json").write_text(Path(first).read_text().replace("Acme Aca", "Acme New"))
    for _ in range(2):
        assert "from later.json replaces the one from ACA.json" in cli("note", first, "later.json", *JSON)[2]
        assert delphi.Note.load("out/ACA.json").company.name == "Acme New"


def test_a_note_never_replaces_its_own_snapshot(cli, snapshots):
    [name] = snapshots(1)
    before = Path(name).read_bytes()
    code, _, err = cli("note", "./", "--out", ".", *JSON)
    assert (code, "Choose another --out" in err, Path(name).read_bytes()) == (2, True, before)


def children(pid, named=""):
    listed = subprocess.run(["ps", "-Aww", "-o", "pid=,ppid=,args="], capture_output=True, text=True, check=True).stdout
    rows = (line.split(None, 2) for line in listed.splitlines())
    return [int(child) for child, parent, command in rows if int(parent) == pid and named in command]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] not in ("", "Z")


def test_killing_a_worker_and_then_the_driver_loses_and_repeats_nothing(cli, snapshots, flags, tmp_path):
    command, out = ("note", *snapshots(14), *JSON), tmp_path / "out"
    driver_command = [sys.executable, "-m", "delphi", *command, *map(str, flags)]
    with running(driver_command, tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}) as driver:
        wait_for(lambda: (out / "ACA.json").exists())
        driver.send_signal(signal.SIGSTOP)
        for worker in children(driver.pid, "LokyProcess")[:1]:
            os.kill(worker, signal.SIGKILL)
        driver.send_signal(signal.SIGCONT)
        wait_for(lambda: (out / "ACE.json").exists())
        driver.send_signal(signal.SIGSTOP)
        workers = children(driver.pid)
        assert workers or "--scheduler" in flags
        driver.kill()
        wait_for(lambda: not any(map(is_alive, workers)))
    finished = {path: path.stat().st_mtime_ns for path in out.glob("*.json")}
    assert len(finished) < 14
    (draft := out / ".ACN.json.1.2.part").write_text("{")
    os.utime(draft, (0, 0))

    code, said, _ = cli(*command)
    assert (code, endings(said)) == (0, ["Kept"] * len(finished) + ["Wrote"] * (14 - len(finished)))
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    assert (
        sorted(contents(out)) == list(command[1:15]) == sorted(f"{e.call.ticker}.json" for e in waiting()[0].values())
    )
    assert contents(out)["ACE.json"].decode() == delphi.research("ACE.json").to_json()


def test_ctrl_c_ends_the_driver_and_its_workers_without_a_word(snapshots, tmp_path):
    command = [sys.executable, "-m", "delphi", "note", *snapshots(8), *JSON, "--jobs", "2"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        env=environment,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as driver:
        wait_for(lambda: len(children(driver.pid, "LokyProcess")) == 2)
        started = children(driver.pid)
        os.killpg(driver.pid, signal.SIGINT)
        assert (driver.communicate(timeout=60)[1], driver.returncode) == (b"", 130)
    wait_for(lambda: not any(map(is_alive, started)))


def test_a_full_disk_leaves_the_old_note_whole_and_stops_the_run(cli, snapshots):
    resource = pytest.importorskip("resource")
    names = snapshots(4)
    cli("note", names[0], "--format", "md,json")
    before, limits = contents("out"), resource.getrlimit(resource.RLIMIT_FSIZE)
    # There is room for the Markdown, which is written first, and not for the JSON.
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before["ACA.json"]) * 3 // 4, limits[1]))
    try:
        code, out, err = cli("note", *names, "--format", "md,json", "--set", "wacc=0.09")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (code, out, contents("out")) == (2, "", before)
    assert err.count(".json cannot be written") == 3
    assert "The run stops here" in err


@pytest.mark.service
def test_a_cluster_keeps_to_the_budget_and_pays_for_no_reply_twice(cli, snapshots, scheduler, home):
    def used(requests):
        return sum(diligent(one).written(one).body["usage"]["total_tokens"] for one in requests)

    with ModelServer() as server:
        model = ("--model", "local/m", "--base-url", server.url, "--context", 100_000)
        command = ("note", *snapshots(2), *JSON, *model, "--scheduler", scheduler)
        code, _, err = cli(*command, "--token-budget", 30_000)
        assert (code, "of 30,000 tokens spent" in err) == (3, True)
        assert 15_000 < used(server.requests) <= 30_000
        assert len(list((home / "replies").iterdir())) == len(server.requests)
        assert cli(*command)[0] == 0
    # A reply that was bought again would replace its file in the cache, and not add one.
    assert len(list((home / "replies").iterdir())) == len(server.requests)
