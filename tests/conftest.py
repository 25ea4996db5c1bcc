from regret_milp.kernels import ensure_compiled


def pytest_sessionstart(session):
    """Once for all workers, so that no test sees a first run's wait or its notice."""
    if not hasattr(session.config, "workerinput"):
        ensure_compiled()
