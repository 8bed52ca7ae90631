import pytest

from tamis.fetch.logout import is_logout, says_logout


@pytest.mark.parametrize(
    "url",
    [
        "https://shop.example/accounts/logout/", "/users/sign_out", "/Account/LogOff", "logoff.php",
        "/wp-login.php?action=logout&_wpnonce=1f", "/index.php?route=account/logout", "/?logout",
        "/index.php?mylogout=&do=logout", "/j_security/doLogout.do;jsessionid=1", "/-/logout",
        "/w/index.php?title=Special:UserLogout", "/my-account/customer-logout/", "/#/signout",
        "/konto/abmelden", "/d%C3%A9connexion", "/cerrar-sesion", "/uitloggen", "/wyloguj",
        "/%E3%83%AD%E3%82%B0%E3%82%A2%E3%82%A6%E3%83%88", "/ucp.php?mode=logout&sid=2",
        "/fr/?mylogout=", "/index.php?option=com_users&task=user.logout",
    ],
)  # fmt: skip
def test_an_address_that_ends_a_session(url):
    assert is_logout(url)


@pytest.mark.parametrize(
    "url",
    [
        "https://logout.example/", "/blog/how-to-log-out-of-everything", "/catalog-outdoor",
        "/design-office", "/search?q=logout", "/catalogue/the-sign-off_12/", "/accounts/login/",
        "/crescita", "/dialog_output.html",
    ],
)  # fmt: skip
def test_an_address_that_only_has_the_letters(url):
    assert not is_logout(url)


def test_the_text_of_a_logout_link():
    assert all(map(says_logout, ["Log out", "Sign Out (ada)", "Se déconnecter", "» Выйти"]))
    assert not any(map(says_logout, ["How to log out", "Log in", "Log output"]))
