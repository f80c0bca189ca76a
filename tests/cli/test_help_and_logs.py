import logging
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from delphi.cli import main, services
from delphi.cli.arguments import parsers

TOP, COMMANDS = parsers()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_examples_that_parse(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    examples = capsys.readouterr().out.partition("examples:\n")[2].splitlines()
    assert examples
    for example in examples:
        assert TOP.parse_args(shlex.split(example.partition(" > ")[0], comments=True)[1:]).command == name


def test_the_version_is_the_packages(capsys):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"delphi {project['version']}\n"


def test_the_command_line_loads_nothing_heavy_and_the_log_is_silent():
    program = (
        "import logging, sys, delphi.cli; delphi.cli.main(['settings']); logging.getLogger('delphi.x').error('heard');"
        "sys.exit(' '.join({'pydantic', 'numpy', 'tomllib'} & set(sys.modules)) or None)"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr) == (0, "")


def test_verbose_logs_on_stderr_and_never_a_key(cli, monkeypatch):
    def talkative(options):
        log = logging.getLogger("delphi.somewhere")
        log.info("sent %s to postgresql://ann:p@ss@db/desk\x1b[2J", "sk-0123456789")
        log.debug("detail")
        logging.getLogger("urllib3").info("headers")
        return 0

    monkeypatch.setattr(services, "schema", talkative)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    _, out, err = cli("schema", "-v")
    assert (out, err.splitlines()[-1][9:]) == (
        "",
        "INFO delphi.somewhere: sent [key] to postgresql://ann:***@db/desk?[2J",
    )
    assert "detail" in cli("-v", "schema", "--debug")[2]
    assert cli("schema") == (0, "", "")
