"""The commands and their flags. Nothing heavy is imported here, so that `--help` is quick."""

import argparse
from functools import partial
from typing import NoReturn

import delphi
from delphi.cli.arguments import backtest, debate, journal, panel, research, screen, services
from delphi.errors import BadInput

_SUBJECTS = (research, screen, debate, journal, panel, backtest, services)
_EXAMPLES = """examples:
  delphi note NVDA --out out
  delphi note AAPL MSFT --set wacc=0.09 --set terminal_growth=0.03
  delphi note SHEL.L --live
  delphi note NVDA --model anthropic/claude-sonnet-5-5 --budget 0.50
  delphi explain out/NVDA.json dcf.wacc

With no --data, --live or --statements, the six bundled companies are read.
A flag's value may also come from DELPHI_NAME or from delphi.toml; see delphi settings.
exit codes: 0 done, 2 bad input, 3 a source or model is unavailable, 4 the audit failed"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See '{self.prog} --help'.")


class _Version(argparse.Action):
    """Reading the installed version is slow, so it waits until it is asked for."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        print(f"delphi {delphi.__version__}")
        parser.exit()


def parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """The whole command line's, and each command's by name."""
    top = _Parser(
        prog="delphi",
        description="Audited equity research: every figure traces to a filing or an engine.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    top.add_argument("--version", action=_Version, nargs=0, help="print Delphi's version")
    _add_general(top, default=None)
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, run: str, purpose: str, *examples: str) -> argparse.ArgumentParser:
        one = commands.add_parser(
            name,
            help=purpose,
            description=f"{purpose[0].upper() + purpose[1:]}.",
            epilog="\n".join(["examples:", *(f"  delphi {name} {example}".rstrip() for example in examples)]),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        one.set_defaults(run=run)
        one.add_argument("--json", action="store_true", help="print one JSON document and nothing else")
        _add_general(one, default=argparse.SUPPRESS)
        return one

    for subject in _SUBJECTS:
        subject.declare(command)
    return top, dict(commands.choices)


def _add_general(parser: argparse.ArgumentParser, default: str | None) -> None:
    """These may come before the command or after it, so a command's own copy has no default."""
    add = partial(parser.add_argument_group("general").add_argument, default=default)
    add("-v", "--verbose", action="store_true", help="log each step on stderr; with --debug, in detail")
    add("--debug", action="store_true", help="show a traceback on an error")
    add("--config", metavar="FILE", help="the settings file, in place of the current folder's delphi.toml")
    add("--no-config", action="store_true", help="take no setting from a file or from the environment")
