"""`magi doctor`"""

from magi._cli.exits import Exit
from magi._cli.options import Agents, AsJson, DataDir, EnvFile, Model, Url, settings_from


def doctor(
    as_json: AsJson = False,
    url: Url = None,
    model: Model = None,
    agents: Agents = None,
    data_dir: DataDir = None,
    env_file: EnvFile = None,
) -> int:
    """Check the bus, the database, each agent and its model, and say how to mend any fault."""
    from magi._cli.session.signals import run_async
    from magi._cli.views.diagnosis import shown
    from magi._cli.views.terminal import out, print_json
    from magi._ops.doctor.examination import examine
    from magi._ops.doctor.findings import Diagnosis, fault
    from magi_shared.contract.errors import Refusal
    from magi_shared.telemetry import configure_logs

    configure_logs("critical")
    # A folder that is named wins over servers in the environment.
    elsewhere = {"url": url or "", "nats_url": ()} if data_dir else {"url": url}
    try:
        settings = settings_from(
            env_file, model=model, agents=agents, data_dir=data_dir, **elsewhere
        )
    except Refusal as refusal:
        invalid = fault("settings", str(refusal), "Mend it, and run `magi doctor` again")
        diagnosis = Diagnosis(healthy=False, situation=None, findings=[invalid])
    else:
        diagnosis = run_async(examine(settings))
    if as_json:
        print_json(diagnosis.model_dump_json())
    else:
        out.print(shown(diagnosis))
    return 0 if diagnosis.healthy else Exit.NO_DECISION
