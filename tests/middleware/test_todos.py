from datetime import UTC, datetime

from magi_persona.middleware.todos import Item, revised
from tests.middleware.desk import call, steps, todos

DAYS = [datetime(2026, 1, day, tzinfo=UTC) for day in (1, 2)]


async def test_the_user_sees_the_plan_and_its_progress(desk):
    done = await desk.run(
        steps(
            todos("in_progress", "pending", "pending"), todos("Completed", "in_progress", "pending")
        )
    )
    first, second = done.data("todos")
    assert set(first[0]) == {"id", "content", "activeForm", "status", "created", "updated"}
    assert [(t["id"], t["status"]) for t in second] == [
        ("1", "completed"),
        ("2", "in_progress"),
        ("3", "pending"),
    ]
    assert done.data("progress")[-1] == {"completed_todos": 1, "total_todos": 3, "percentage": 33}


async def test_a_bad_plan_is_refused_and_changes_nothing(desk):
    twins = [{"id": 1, "content": "a"}, {"id": "1", "content": "b"}]
    done = await desk.run(steps([todos("finished"), call("write_todos", todos=twins)]))
    assert "'pending', 'in_progress' or 'completed'" in done.outputs[0]
    assert done.outputs[1] == "Two items have the same id"
    assert not done.of("todos")


def test_items_keep_their_ids_and_times_through_a_revision():
    old = revised([], [Item(content=words) for words in ("a", "b", "c")], DAYS[0])
    items = [Item(content="new"), Item(content="b"), Item(id="1", content="a, better")]
    assert [(t.id, t.created.day, t.updated.day) for t in revised(old, items, DAYS[1])] == [
        ("4", 2, 2),
        ("2", 1, 1),
        ("1", 1, 2),
    ]
