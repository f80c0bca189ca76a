import pytest

import delphi
from tests.portfolio.coverage.company import data_folder


@pytest.fixture(scope="package")
def first_data(tmp_path_factory):
    return data_folder(tmp_path_factory.mktemp("data")).root


@pytest.fixture(scope="package")
def note(first_data):
    """Overweight at 20. Its value is 34 and its target 26, and its rating changes above 26.56 and above 43.57."""
    return delphi.research("ACME", data=first_data)


@pytest.fixture
def notes_folder(note, tmp_path):
    note.save(tmp_path / "notes", ["json"])
    return tmp_path / "notes"


@pytest.fixture
def covered(notes_folder, tmp_path):
    """The first entry, once the data folder has what is given."""

    def entry(later=None, as_of=None, refresh=False, **news):
        data = data_folder(tmp_path / "data", later, **news).root
        return delphi.coverage(notes_folder, data=data, as_of=as_of, refresh=refresh).companies[0]

    return entry
