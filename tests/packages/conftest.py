import pytest
from drivers import Server


@pytest.fixture
def start_server():
    started = []

    def start(*flags, **options):
        started.append(Server(*flags, **options))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture(scope="session")
def server():
    shared = Server()
    yield shared
    shared.stop()
