"""The recorder's index and its decisions, for one owner, with no bus and no database."""

from collections.abc import Iterable, Sequence

from magi_recorder.precedents.index import Entry, Index, Vector
from magi_recorder.precedents.weighing import consult
from magi_shared.contract.ballots import Option
from magi_shared.contract.councils import Council, PrecedentUse
from magi_shared.contract.precedents import Enquiry, Precedent, Wording
from magi_shared.contract.trust import PrecedentFit

OWNER, MODEL = "benchmark", "given"


def council_of(answers: Iterable[str]) -> Council:
    """It is not validated, so that a file may have more categories than a ballot has options."""
    council, names = Council(precedents=PrecedentUse(decide=True)), sorted(set(answers))
    if names == ["approve", "reject"]:
        return council
    options = tuple(Option.model_construct(name=name) for name in names)
    return council.model_copy(update={"options": options})


def precedent_of(number: int, wording: Wording, answer: str, salt: str = "") -> Precedent:
    """`salt` goes into the name of its group, and so changes which precedents are held out."""
    about = {"council": "default", "owner": OWNER, "by": OWNER, "source": "import", "sampled": True}
    own = {"id": f"import:{number:020x}", "answer": answer, "group": f"{salt} {wording.text}"}
    return Precedent.model_validate(dict(wording) | about | own)


def index_of(past: Sequence[tuple[Wording, str]], vectors: Vector, salt: str = "") -> Index:
    index = Index()
    entries = [Entry.of(precedent_of(n, *each, salt), n) for n, each in enumerate(past, 1)]
    index.add(entries, vectors)
    return index


def decide(
    index: Index, council: Council, fit: PrecedentFit, wording: Wording, vector: Vector
) -> str | None:
    """None if the case would go to the seats."""
    enquiry = Enquiry.model_construct(
        council=council, owner=OWNER, wording=wording, leave_out=None, fit=fit, may_decide=True
    )
    ruling = consult(index, MODEL, enquiry, vector).ruling
    return ruling.answer if ruling else None
