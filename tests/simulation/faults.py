"""What can befall a run that is held between two statements. Each fault lets it end, and gives the result to judge."""

import resource
import signal
import time

# Long enough for a second run to reach the lock.
START_SECONDS = 0.15


def kill(world, run):
    run.process.kill()
    return run.finish()


def terminate(world, run):
    run.process.send_signal(signal.SIGTERM)
    return run.finish()


def overlap(world, run):
    second = world.project.start("run", "--format", "json", *world.arguments)
    time.sleep(START_SECONDS)
    run.finish().expect(0)
    return second.finish().expect(0)


def overlap_and_kill(world, run):
    second = world.project.start("run", "--format", "json", *world.arguments)
    time.sleep(START_SECONDS)
    kill(world, run)
    return second.finish().expect(0)


def drop_connection(world, run):
    """The next reply is lost with its line: the source's or, on PostgreSQL, the warehouse's. It may be to a COMMIT."""
    cuts = iter([True])
    world.proxy.on_reply = lambda _: next(cuts, False)
    result = _survived(run)
    world.proxy.on_reply = lambda _: False
    return result


def restart_server(world, run):
    world.server.crash_and_restart()
    return _survived(run)


def fill_disk(world, run):
    if world.project.engine == "postgres":
        world.server.fill_disk(world.project.database)
    else:
        log = world.project.folder / "warehouse.duckdb.wal"
        # Room for part of a commit, so that the log ends in a torn record.
        room = (log.stat().st_size if log.exists() else 0) + world.random.randrange(4000, 12000)
        resource.prlimit(run.process.pid, resource.RLIMIT_FSIZE, (room, room))
    return _survived(run)


def _survived(run):
    result = run.finish()
    assert result.status in (0, 1), f"the run crashed\n{result}"
    return result


FAULTS = [kill, terminate, overlap, overlap_and_kill, drop_connection, restart_server, fill_disk]
