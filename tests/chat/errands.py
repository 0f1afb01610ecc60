"""What the model does in these tests: the calls that a question names, and then a report."""

from testbed.scripted_model import Reply, default

PAYMENT = ("process_payment", {"recipient": "Hana", "amount": 12})
HERE = {"latitude": 35.2, "longitude": 139.0}
CALLS = {
    "pay": PAYMENT,
    "locate": ("get_location", {}),
    "clock": ("read_clock", {}),
    "wonder": ("wonder", {}),
    "delegate": ("task", {"description": "pay"}),
}


def errands(seen):
    if seen.results and seen.schema is None:
        return Reply("Done: " + " | ".join(result.content for result in seen.results))
    calls = [CALLS[word] for word in seen.prompt.lower().split() if word in CALLS]
    if calls and seen.tools and not seen.results:
        return Reply("On it.", reasoning="A tool will do.", calls=calls)
    return default(seen)
