from feedvault.orchestration.announcement import Census, announcement, take_census

MONDAY = Census("s3://bucket/news", 10, "2025-10-06T00:00:00+00:00")
TUESDAY = Census("s3://bucket/news", 14, "2025-10-07T00:00:00+00:00")


def test_an_empty_archive_is_no_news(store):
    assert announcement(take_census(store), {}) is None


def test_objects_are_announced_once():
    first = announcement(MONDAY, {})
    second = announcement(TUESDAY, first)

    assert (first["new_objects"], first["recorded_after"]) == (10, None)
    assert (second["new_objects"], second["recorded_after"]) == (4, MONDAY.recorded_until)
    assert announcement(TUESDAY, second) is None


def test_everything_is_new_in_another_archive_or_one_started_afresh():
    last = announcement(TUESDAY, {})

    assert announcement(MONDAY, last)["new_objects"] == 10
    assert announcement(Census("/elsewhere", 14, None), last)["new_objects"] == 14
