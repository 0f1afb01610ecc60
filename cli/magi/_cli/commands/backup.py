"""`magi backup` and `magi restore`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from magi._cli.options import DataDir, EnvFile, settings_from

if TYPE_CHECKING:
    from magi._ops.backup.backup_file import Manifest
    from magi_shared.settings import Settings


def backup(
    file: Annotated[Path, Argument(help="The file to write. It will hold every case in clear.")],
    data_dir: DataDir = None,
    env_file: EnvFile = None,
) -> None:
    """Save the cases, keys and queues to one file. MAGI may be running."""
    from magi._cli.session.signals import run_async
    from magi._cli.views.terminal import out, plain

    manifest = run_async(save_to(file, _settings(env_file, data_dir)))
    size = f"{file.stat().st_size:,} bytes"
    out.print(plain(f"Saved the log up to seq {manifest.last_seq} in {file} ({size})."))


def restore(
    file: Annotated[Path, Argument(exists=True, dir_okay=False, help="From `magi backup`.")],
    data_dir: DataDir = None,
    env_file: EnvFile = None,
) -> None:
    """Put a backup into a deployment that has no cases, and whose services are stopped."""
    from magi._cli.session.signals import run_async

    manifest = run_async(restore_from(file, _settings(env_file, data_dir)))
    taken = f"{manifest.taken:%Y-%m-%d %H:%M} UTC"
    print(f"Restored the backup of {taken}, up to seq {manifest.last_seq}. Start MAGI now.")


async def save_to(file: Path, settings: "Settings") -> "Manifest":
    from magi._ops.backup import backup_file, saving, target

    with backup_file.writing(file) as unfinished:
        async with target.bus_at(settings, restoring=False) as bus:
            return await saving.save(bus, unfinished)


async def restore_from(file: Path, settings: "Settings") -> "Manifest":
    from magi._ops.backup import backup_file, restoring, target

    with backup_file.reading(file) as (checked, manifest):
        async with target.bus_at(settings, restoring=True) as bus:
            replicas = settings.nats_replicas if settings.nats_url else 1
            await restoring.restore(bus, checked, manifest, replicas)
    return manifest


def _settings(env_file: Path | None, data_dir: Path | None) -> "Settings":
    from magi_shared.telemetry import configure_logs

    configure_logs("critical")
    # A folder that is named wins over a server in the environment.
    return settings_from(env_file, data_dir=data_dir, nats_url=() if data_dir else None)
