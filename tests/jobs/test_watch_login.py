from support.members import Members
from support.service import wait_until


def test_a_watch_logs_in_again_and_pauses_when_it_is_refused(serve, site, home):
    tamis, club = serve(), Members(site)
    created = tamis.post("/v1/watches", url=f"{site.url}/a", scrape={"login": club.login})
    watch = f"/v1/watches/{created.json()['id']}"
    club.sessions.clear()
    run = tamis.post(f"{watch}/run").json()
    assert (run["changed"], run["failures"], len(club.posts)) == (False, [], 2)

    club.sessions.clear()
    club.password = "changed"
    tamis.http.patch(watch, json={"every": "1s"})
    wait_until(lambda: tamis.http.get(watch).json()["failing"])
    assert tamis.http.get(watch).json()["paused"] and len(club.posts) == 3
    readings = tamis.http.get(f"{watch}/readings")
    error = readings.json()["readings"][0]["error"]
    assert error["code"] == "login_failed" and "paused" in error["message"]

    login = club.login | {"password": "changed"}
    patched = tamis.http.patch(watch, json={"scrape": {"login": login}})
    assert not patched.json()["paused"]
    wait_until(lambda: not tamis.http.get(watch).json()["failing"])
    assert tamis.http.get(f"{watch}/changes").json()["changes"] == []
    assert "s3cret" not in created.text + readings.text + patched.text + tamis.log
    assert not any(b"s3cret" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_a_login_form_or_a_default_page_is_no_change(tamis, site):
    club = Members(site)
    site["/a"] = "<h1>Kettle</h1><p>It boils a litre of water in three minutes.</p>"
    watch = f"/v1/watches/{tamis.post('/v1/watches', url=f'{site.url}/a').json()['id']}"
    for page in (club.anonymous, "<title>Welcome to nginx!</title><h1>Welcome to nginx!</h1>"):
        site["/a"] = page
        run = tamis.post(f"{watch}/run").json()
        assert not run["changed"] and len(run["failures"]) == 1
