"""The commands and their flags. Nothing heavy is imported here, so that `--help` is quick."""

import argparse
from typing import NoReturn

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
exit codes: 0 done, 2 bad input, 3 a source or model is unavailable, 4 the audit failed"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See '{self.prog} --help'.")


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="delphi",
        description="Audited equity research: every figure traces to a filing or an engine.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    top.add_argument("--debug", action="store_true", help="show a traceback on an error")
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
        one.add_argument("--debug", action="store_true", default=argparse.SUPPRESS, help="show a traceback on an error")
        return one

    for subject in _SUBJECTS:
        subject.declare(command)
    return top
