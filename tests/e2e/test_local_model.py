import json
import subprocess
import sysconfig
from pathlib import Path

import pytest

pytestmark = pytest.mark.xdist_group("local")

MAGI = Path(sysconfig.get_path("scripts")) / "magi"
MODEL = "local:HuggingFaceTB/SmolLM2-360M-Instruct"


def test_a_real_local_model_takes_a_question_to_a_ruling(tmp_path):
    question = "Should we deploy on Friday evening with no rollback plan?"
    run = subprocess.run(
        [MAGI, "ask", "--json", "--data-dir", tmp_path, question],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1, run.stderr
    result = json.loads(run.stdout)
    assert result["status"] == "completed"
    assert result["final"]["verdict"] == "rejected"
    assert "tiny" in result["notice"]
    assert result["usage"]["cost_usd"] == 0.0
    votes = [result[seat] for seat in ("melchior", "balthasar", "casper")]
    assert [(vote["model"], vote["error"]) for vote in votes] == [(MODEL, None)] * 3
    assert len({vote["reasoning"] for vote in votes}) == 3
