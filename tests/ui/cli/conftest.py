import pytest

from tests.scripted import playing
from ui.cli.commands import run


@pytest.fixture
def fourlens(capsys, monkeypatch, tmp_path):
    """Runs a command line offline, with `fourlens.backend` as the model. `fourlens.loads` notes each load."""

    def command(*arguments):
        return (run([str(argument) for argument in arguments]), *capsys.readouterr())

    def load(settings, report):
        print("A library chatters.")
        command.loads.append(settings)
        return command.backend

    command.backend = playing(
        "Thought: Multiply.\nAction: calc[6 * 7]", "Action: finish[42]", answer="Answer: 42"
    )
    command.loads = []
    monkeypatch.setattr("agent.backends.load.load_backend", load)
    monkeypatch.setenv("FOURLENS_OFFLINE", "1")
    monkeypatch.chdir(tmp_path)
    return command
