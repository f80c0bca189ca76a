import json

import delphi
from tests.live.replay import Answer


def test_the_services_are_watched_to_today_and_an_outage_is_no_quiet(live, environment, folder, cli):
    delphi.research("ACME", data=folder.root, as_of="2024-03-14").save("notes", ["json"])
    live.server.answer("companyfacts", Answer(403), times=1)
    code, out, _ = cli("coverage", "notes", "--live")
    assert (code, "Unavailable: Nothing was checked" in out) == (3, True)
    code, out, _ = cli("coverage", "notes", "--live", "--json")
    [company] = json.loads(out)["companies"]
    assert (code, company["as_of"], company["price"], company["events_checked"]) == (0, "2024-03-15", 12, True)
