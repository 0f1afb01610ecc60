from tests.waiting import eventually


class Owner:
    """Someone who uses the inbox over HTTP."""

    def __init__(self, magi, key=None, name="local"):
        self.magi, self.name = magi, name
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}

    async def send(self, method, path, **fields):
        given = {"params": fields} if method == "GET" else {"json": fields}
        return await self.magi.http.request(
            method, f"/api/v1/{path}", headers=self.headers, **given
        )

    async def get(self, path, **params):
        return _json(await self.send("GET", path, **params))

    async def post(self, path, **fields):
        return _json(await self.send("POST", path, **fields))

    async def refused(self, method, path, **fields):
        response = await self.send(method, path, **fields)
        return response.status_code, response.json()["error"]["message"]

    async def put_in(self, content):
        return await self.post("intake/input", content=content)

    async def confirm(self, item, action="confirm", **fields):
        return await self.post(f"intake/{item['id']}/confirm", action=action, **fields)

    async def done(self, content):
        return await self.settled(await self.put_in(content))

    async def settled(self, item):
        """An input or a todo, once its case has ended, well or badly."""

        async def ended():
            found = await self.get(f"records/{item['kind']}s/{item['id']}")
            return (found["outcome"] or not found["handed_as"]) and found

        return await eventually(ended)

    async def records(self, kinds, **params):
        return (await self.get(f"records/{kinds}", **params))["records"]

    async def agent(self, name):
        return next(a for a in (await self.get("board"))["agents"] if a["name"] == name)

    async def pending(self):
        async def listed():
            return (await self.get("inbox"))["pending"]

        [one] = await eventually(listed)
        return one


def _json(response):
    assert response.is_success, response.text
    return response.json()
