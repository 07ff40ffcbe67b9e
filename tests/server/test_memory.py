"""What a worker of the server remembers of other files."""

import pytest

from maplint.server import memory


@pytest.mark.parametrize(("files", "seen_at_once"), [(3, True), (300, False)])
def test_a_new_host_is_seen_at_once_in_a_small_project_and_soon_in_a_big_one(monkeypatch, files, seen_at_once):
    hosts, listed = memory.RecentHosts(), [f"/project/{number}.c" for number in range(files)]

    def sees_new_host(now):
        monkeypatch.setattr(memory.time, "monotonic", lambda: now)
        return "/project/new.c" in hosts.survey("/project", lambda: listed).stamps

    assert not sees_new_host(0)
    listed.append("/project/new.c")
    assert [sees_new_host(1), sees_new_host(3)] == [seen_at_once, True]
