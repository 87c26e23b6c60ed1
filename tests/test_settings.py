import pytest

from feedvault.errors import UsageError
from feedvault.settings import load_settings


@pytest.fixture
def settings_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "feedvault.toml"


def test_flags_beat_variables_and_variables_beat_the_file(settings_file, monkeypatch):
    settings_file.write_text('archive = "file"\nhost_delay = 3\ncontact = "file"')
    monkeypatch.setenv("FEEDVAULT_ARCHIVE", "variable")
    monkeypatch.setenv("FEEDVAULT_HOST_DELAY", "2")
    settings = load_settings(archive="flag", workers=None)
    assert (settings.archive, settings.host_delay, settings.contact) == ("flag", 2, "file")


def test_a_file_saved_on_windows_is_read(settings_file):
    settings_file.write_bytes(b"\xef\xbb\xbfhost_delay = 3\r\n")
    assert load_settings().host_delay == 3


def test_a_list_may_be_typed_with_spaces(monkeypatch):
    monkeypatch.setenv("FEEDVAULT_FEED_SEARCH_URLS", "http://a.example/ http://b.example/")
    assert load_settings().feed_search_urls == ("http://a.example/", "http://b.example/")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("host_delay = -1", "host_delay"), ("hostdelay = 1", "no such setting"), ("= 1", "TOML")],
)
def test_a_bad_setting_is_named(settings_file, text, cause):
    settings_file.write_text(text)
    with pytest.raises(UsageError, match=cause):
        load_settings()
