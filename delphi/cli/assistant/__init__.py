"""`delphi mcp`: the desk as tools for an assistant."""

from argparse import Namespace

from delphi.cli.assistant.tools import Tools
from delphi.desk.assignment import check_date
from delphi.extras import require


def run(options: Namespace) -> int:
    require("mcp.server.mcpserver", "mcp", "The MCP server")
    from delphi.cli.assistant.server import Server

    Server(Tools(options.data, options.live, check_date(options.as_of))).run("stdio")
    return 0
