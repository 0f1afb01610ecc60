"""A user's tool and middleware, written against the first release."""

from magi.agents import Call, Middleware, Run, Use


async def pay(use: Use, to: str) -> str:
    """Send money."""
    use.progress("paying")
    files = await use.run.shelf.latest()
    return f"Paid {to} for {use.run.post.claim.owner}, with {len(files)} files"


class Signed(Middleware):
    async def before_model(self, run: Run, call: Call) -> Call:
        run.report("note", f"Step {run.step} of {run.request.question}")
        return call
