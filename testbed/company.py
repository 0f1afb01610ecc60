"""A script that plays the classifier and the specialists, by the words of the input."""

import json
import re
from typing import Any

from testbed.scripted_model import Reply, Seen, default

Json = dict[str, Any]

_CUES = {
    "pause": "control",
    "resume": "control",
    "report": "report",
    "should we": "decision",
    "feature": "product_feature",
    "bug": "product_bug",
    "lead": "opportunity",
    "where is": "project_status",
    "project": "project",
    "task": "task",
    "?": "question",
    "note": "info",
}
_ELEMENT = re.compile(r"<(context-\w+)>.*?</\1>|</?input-\w+>", re.DOTALL)


def company(seen: Seen) -> Reply:
    """An input with "maybe" in it is classified without confidence."""
    said = _ELEMENT.sub("", seen.messages[0][1]).strip()
    if is_sorting(seen):
        intent = next((intent for cue, intent in _CUES.items() if cue in said.lower()), "unclear")
        return sorting(intent, 0.4 if "maybe" in said.lower() else 0.95, said)
    play = _PLAYS.get(agent_in(seen) or "")
    return play(seen, said) if play else default(seen)


def is_sorting(seen: Seen) -> bool:
    return "intent" in (seen.schema or {}).get("properties", {})


def sorting(intent: str, confidence: float = 0.95, summary: str = "An input") -> Reply:
    entities = dict.fromkeys(("project", "person", "amount", "date"))
    form = {
        "summary": summary[:200],
        "entities": entities | {"customer": "Acme" if "Acme" in summary else None},
        "intent": intent,
        "confidence": confidence,
    }
    return Reply(json.dumps(form))


def agent_in(seen: Seen) -> str | None:
    found = re.match(r"You are ([A-Z][\w-]*),", seen.system)
    return found[1] if found else None


def call(tool: str, **arguments: object) -> Reply:
    return Reply(calls=[(tool, arguments)])


def _got(seen: Seen) -> Any:
    return json.loads(seen.results[0].content)


def _pm(seen: Seen, said: str) -> Reply:
    if seen.step:
        return Reply(f"I wrote {_got(seen)['id']}. It waits for your approval.")
    title, _, comment = said.partition("\n\nTheir comment: ")
    return call(
        "write_prd",
        title=title.rpartition(": ")[2][:200],
        problem="Customers copy their data out by hand, which takes them an hour a week.",
        user_stories=["As an accountant, I want my data in a file, so that I can check it"],
        acceptance_criteria=["The file opens in a spreadsheet", comment or "It holds every row"],
        priority="high",
        effort="small",
    )


def _qa(seen: Seen, said: str) -> Reply:
    if seen.step == 0:
        return call("find_records", kind="bug", like=said)
    if seen.step == 1:
        return call(
            "file_bug",
            title=said[:200],
            severity="high",
            steps=["Open the page", "Press the button"],
            test_cases=["Pressing the button shows no error"],
            duplicates=[bug["id"] for bug in _got(seen)["records"][:1]],
        )
    return Reply(f"I filed {_got(seen)['id']}.")


def _hunter(seen: Seen, said: str) -> Reply:
    if seen.step:
        return Reply(f"I stored {_got(seen)['id']}.")
    return call(
        "save_lead",
        title=said[:200],
        company="Acme",
        amount=12_000,
        currency="usd",
        meddic={"identify_pain": "Audits take weeks", "champion": "Unknown"},
        next_actions=["Ask who signs"],
    )


def _orchestrator(seen: Seen, said: str) -> Reply:
    if "where is" in said.lower():
        return _status(seen, said)
    feature = re.search(r"FEAT-\w+", said)
    title = said.splitlines()[0].rpartition(": ")[2][:200]
    if not (feature or "project" in said.lower()):
        return (
            Reply("It is on the list.")
            if seen.step
            else call("add_tasks", tasks=[{"title": title}])
        )
    if seen.step == 0:
        return call("save_project", title=title, goal=said, about=feature and feature[0])
    if seen.step == 1:
        steps = ("Design it", "Build it", "Test it")
        return call("add_tasks", tasks=[{"title": s, "about": _got(seen)["id"]} for s in steps])
    return Reply("I made a project with three tasks.")


def _status(seen: Seen, said: str) -> Reply:
    if seen.step == 0:
        return call("find_records", kind="project", like=said)
    if not (found := _got(seen)["records"]):
        return Reply("I find nothing on that.")
    if seen.step == 1:
        return call("find_records", kind="task", about=found[0]["id"])
    return Reply(
        f"{sum(task['status'] == 'done' for task in found)} of {len(found)} tasks are done."
    )


def _knowledge(seen: Seen, said: str) -> Reply:
    if "?" not in said:
        return Reply("Noted.") if seen.step else call("save_note", title=said[:200], body=said)
    if not seen.step:
        searches: list[tuple[str, Json]] = [
            ("find_records", {"kind": "note", "like": said}),
            ("find_rulings", {"like": said}),
        ]
        return Reply(calls=searches)
    notes, rulings = _got(seen)["records"], json.loads(seen.results[1].content)
    cited = [f"{note['body']} [{note['id']}]" for note in notes[:1]]
    cited += [f"It was {ruling['verdict']} [case {ruling['case_id']}]" for ruling in rulings[:1]]
    return Reply(" ".join(cited) or "I do not know.")


def _dashboard(seen: Seen, said: str) -> Reply:
    if seen.step:
        return Reply("\n".join(result.content for result in seen.results))
    return Reply(calls=[(tool, {}) for tool in ("count_records", "agent_status", "spend")])


def _system(seen: Seen, said: str) -> Reply:
    if seen.step:
        return Reply(seen.results[0].content)
    order = re.search(r"(pause|resume) (\w+)", said.lower())
    return call(f"{order[1]}_agent", agent=order[2]) if order else call("system_status")


_PLAYS = {
    "PM": _pm,
    "QA": _qa,
    "HUNTER": _hunter,
    "ORCHESTRATOR": _orchestrator,
    "KNOWLEDGE": _knowledge,
    "DASHBOARD": _dashboard,
    "SYSTEM": _system,
}
