from fastapi import APIRouter, Request

from tamis.contract.accounts import Key, Login, PasswordChange, Registration
from tamis.contract.errors import InvalidRequest
from tamis.server.hosted import address_of, hosting_of, member

router = APIRouter(prefix="/v1/auth", tags=["accounts"])


@router.post("/register", status_code=201, summary="Make an account, and its first key")
async def register(body: Registration, request: Request) -> Key:
    return await hosting_of(request).directory.register(body, address_of(request))


@router.post("/login", summary="A key that lasts 30 days, or until logout")
async def log_in(body: Login, request: Request) -> Key:
    return await hosting_of(request).directory.log_in(body, address_of(request))


@router.post("/logout", status_code=204, summary="End this login")
async def log_out(request: Request) -> None:
    hosting, holder = member(request, scope=None)
    if not holder.is_login:
        raise InvalidRequest(
            f"This key is no login. To revoke it: DELETE /v1/account/keys/{holder.key_id}"
        )
    await hosting.keys.revoke(holder.account, holder.key_id)


@router.post("/password", status_code=204, summary="Change the password, ending other logins")
async def change_password(body: PasswordChange, request: Request) -> None:
    hosting, holder = member(request)
    await hosting.directory.change_password(holder, body, address_of(request))
