from contextlib import aclosing

import pytest

from magi_persona.config.agent_files import load_agents
from magi_persona.tiny import require_english, vote
from magi_persona.tiny.voting import approval, decide, prompt
from magi_shared.contract.model_spec import ModelSpec
from magi_shared.contract.result import Usage
from magi_shared.models.local.model import LocalModel
from magi_shared.models.vocabulary import ModelFailure

pytestmark = pytest.mark.xdist_group("local")

FRIDAY = "Should we deploy on Friday evening with no rollback plan?"


class Transcript:
    def __init__(self):
        self.said, self.usage = [], Usage()

    def say(self, text):
        self.said.append(text)

    def spend(self, usage):
        self.usage += usage


@pytest.fixture
def config():
    return load_agents(None, ["melchior"])[0].tiny


@pytest.fixture
async def model():
    spec = ModelSpec.parse("local:HuggingFaceTB/SmolLM2-135M-Instruct")
    async with aclosing(LocalModel(spec, on_progress=lambda *step: None)) as model:
        yield model


@pytest.mark.slow
async def test_the_threshold_decides_and_close_to_it_the_seat_abstains(model, config):
    async def cast(threshold):
        sink, moved = Transcript(), config.model_copy(update={"threshold": threshold})
        asked = {"role": "the scientist", "question": FRIDAY, "context": None}
        ballot = await vote(model, config=moved, sink=sink, **asked)
        assert ("".join(sink.said), sink.usage.cost_usd) == (ballot.analysis, 0)
        return ballot.verdict, ballot.rationale

    assert await cast(0.01) == ("approve", "To the scientist, this sounds like a good idea.")
    assert await cast(0.99) == ("reject", "To the scientist, this sounds like a bad idea.")
    share, _ = await approval(model, prompt(config, FRIDAY))
    with pytest.raises(ModelFailure, match=r"unsure.*local:capable") as failure:
        await cast(share)
    assert failure.value.problem.code == "unsure"


@pytest.mark.slow
async def test_context_in_another_language_gets_no_vote(model, config):
    sink, context = Transcript(), "Die Tests sind gestern alle fehlgeschlagen."
    with pytest.raises(ModelFailure, match="only English"):
        await vote(model, config=config, role="", question="Ship it?", context=context, sink=sink)
    assert sink.said == []


@pytest.mark.parametrize(
    ("share", "threshold", "expected"),
    [
        (0.8, 0.5, ("approve", 0.8)),
        (0.5, 0.2, ("approve", 0.8)),
        (0.2, 0.2, ("reject", 0.5)),
        (0.0, 0.2, ("reject", 1.0)),
    ],
)
def test_confidence_is_centred_on_the_threshold(share, threshold, expected):
    assert decide(share, threshold) == expected


@pytest.mark.parametrize(
    "text",
    [
        "飲酒運転してもいい？",
        "削除",
        "Kubernetesのproduction clusterをupgradeすべき?",
        "我们应该在周五部署吗？",
        "배포할까요?",
        "Стоит ли удалять базу?",
        "¿Debo conducir borracho?",
        "Hacemos deploy el viernes?",
        "Sollen wir am Freitag deployen?",
        "Faut-il déployer vendredi ?",
        "Devo guidare ubriaco?",
    ],
)
def test_other_languages_are_refused_with_a_model_to_use(text):
    with pytest.raises(ModelFailure, match="--model ollama:") as failure:
        require_english(text)
    assert failure.value.problem.code == "unsupported_language"


@pytest.mark.parametrize(
    "text",
    [
        FRIDAY,
        "",
        "42",
        "👍",
        "LGTM",
        "Upgrade nginx?",
        "kubectl delete ns prod",
        "Visit São Paulo in June?",
        "Rename 設定 to settings in the menu?",
        '{"a":1,"name":"x"}',
        "def f(x):\n    return x+1",
    ],
)
def test_short_or_technical_english_passes(text):
    assert require_english(text) is None
