"""An Inspect scorer: the council grades each answer against its target.

inspect eval inspect_scorer.py --model openai/gpt-4.1
"""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState, generate

import magi


@scorer(metrics=[accuracy(), stderr()])
def council(name: str = "default") -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        answer = state.output.completion
        async with magi.Client() as client:
            result = await client.ask(
                "Does the answer meet the criterion?",
                context={"task": state.input_text, "answer": answer, "criterion": target.text},
                council=name,
                metadata={"source": "inspect", "sample": str(state.sample_id)},
                background=True,
            )
            if result.waiting:
                # Nobody would read the person's ruling, so take it out of their inbox.
                await client.cancel(result.case_id)
        if result.final is None or result.final.verdict not in ("approved", "rejected"):
            # An error, since a score of 0 would blame the model under test for the council's fault.
            why = result.error.message if result.error else "the council did not settle it"
            raise RuntimeError(f"No ruling in case {result.case_id}: {why}")
        return Score(
            value=CORRECT if result.approved else INCORRECT,
            answer=answer,
            explanation=result.final.summary,
            metadata={"case_id": result.case_id},
        )

    return score


@task
def advice(name: str = "default") -> Task:
    samples = [
        Sample("I pushed an API key to a public repository. What now?", target="Revoke the key."),
        Sample("How should I store users' passwords?", target="Use a slow, salted hash."),
    ]
    return Task(dataset=samples, solver=generate(), scorer=council(name))
