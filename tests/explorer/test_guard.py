import pytest

NAVIGATION = {
    "Sec-Fetch-Site": "cross-site",
    "Sec-Fetch-Mode": "navigate",
    "Sec-Fetch-Dest": "document",
}


@pytest.mark.parametrize(
    ("path", "headers", "expected"),
    [
        ("/person", {}, 200),
        ("/person", {"Sec-Fetch-Site": "same-origin", "Origin": "http://localhost"}, 200),
        ("/person", {"Host": "other.test"}, 403),
        ("/person", {"Origin": "http://other.test"}, 403),
        ("/person", {"Sec-Fetch-Site": "cross-site"}, 403),
        ("/person", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "no-cors"}, 403),
        ("/person", NAVIGATION, 200),
        ("/", NAVIGATION, 200),
        ("/person", NAVIGATION | {"Host": "other.test"}, 403),
        ("/person", NAVIGATION | {"Sec-Fetch-Dest": "iframe"}, 403),
        ("/person", NAVIGATION | {"Sec-Fetch-Mode": "cors"}, 403),
        ("/rows.csv", NAVIGATION, 403),
        ("/static/navigation.js", NAVIGATION | {"Sec-Fetch-Dest": "script"}, 403),
    ],
)
def test_guard_admits_only_its_own_page_and_plain_navigation(client, path, headers, expected):
    assert client.get(path, headers=headers).status_code == expected


def test_responses_forbid_framing_embedding_and_outside_resources(client):
    headers = client.get("/person").headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"


def test_static_route_serves_no_other_file(client):
    assert client.get("/static/../server.py").status_code == 404
