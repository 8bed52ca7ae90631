import re

from support.accounts import HOSTED, PASSWORD, User
from support.service import run_cli


def test_the_operator_grants_suspends_and_resets(hosted):
    user = User(hosted)
    env = {name: value for name, value in hosted.env.items() if name == "TAMIS_DATABASE_URL"}

    def admin(*arguments):
        return run_cli(hosted.home, "admin", *arguments, **env)

    assert admin("grant", user.email, "2.05").returncode == 0
    assert str(user.credits) == "2.05"  # signing up gave none
    admin("suspend", user.email)
    assert not user.is_let_in
    assert re.search(f"{user.email} +2.05 +suspended", admin("accounts").stdout)
    admin("unsuspend", user.email)
    assert user.log_in(admin("reset-password", user.email).stdout.strip()).is_let_in


def test_registration_can_be_closed_and_the_demo_is_off(serve):
    tamis = serve(**HOSTED, TAMIS_REGISTRATION_CLOSED="true")
    assert (
        tamis.post("/v1/auth/register", email="a@b.example", password=PASSWORD).status_code == 403
    )
    assert tamis.post("/v1/demo", url="a.example").status_code == 404
    made = run_cli(tamis.home, "admin", "create", "a@mail.example").stdout
    assert User(tamis, made.split()[-1]).is_let_in
