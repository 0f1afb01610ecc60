"""What the scripted seats say of the tests' pull request."""

from tests.cli.forges.results import finding
from tests.review.repos import seats

FOUND = [finding().model_dump(mode="json") | {"fixed_code": finding().suggestion}]

finds_the_fault = seats(MELCHIOR=FOUND, BALTHASAR=FOUND)
finds_nothing = seats(holds=False)
