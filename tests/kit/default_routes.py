"""The default routes of every site. They accept any method."""

import asyncio

from tests.kit.http import DROP_CONNECTION, build_download, build_redirect, build_status_response

SIGN_IN_PAGE = """<title>Sign in</title><h1>Sign in</h1>
<form method="post" action="/ok">
  <label>Username <input name="username"></label>
  <label>Password <input name="password" type="password"></label>
  <button>Sign in</button>
</form>"""


def respond_with_status(request):
    message = request.query.get("message")
    return build_status_response(int(request.path.rpartition("/")[2]), {"message": message} if message else None)


async def respond_after_delay(request):
    await asyncio.sleep(float(request.query.get("seconds", 1)))
    return {"ok": True}


async def wait_forever(request):
    await asyncio.Event().wait()


ROUTES = {
    "/ok": lambda request: {"ok": True},
    "/status/*": respond_with_status,
    "/error-body": lambda request: {"ok": False, "error": request.query.get("message", "Quota exceeded")},
    "/graphql": lambda request: {"data": {"result": {"id": "1"}}},
    "/graphql-errors": lambda request: {"data": None, "errors": [{"message": "Title is taken"}]},
    "/slow": respond_after_delay,
    "/never": wait_forever,
    "/drop": lambda request: DROP_CONNECTION,
    "/redirect": lambda request: build_redirect(request.query["to"], status=int(request.query.get("status", 303))),
    "/download": lambda request: build_download(
        request.query.get("name", "report.csv"), request.query.get("text", "a,b")
    ),
    "/sign-in": lambda request: SIGN_IN_PAGE,
    "/thanks": lambda request: "<title>Thanks</title><h1>Thank you</h1><p role=status>Your changes were saved.</p>",
}
