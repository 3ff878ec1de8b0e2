"""`bertdemo space`: the files that it gathers, and its upload, against a mock of the Hub client."""

import runpy
import sys
from importlib.metadata import requires, version
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock, create_autospec

import httpx
import pytest
from huggingface_hub import HfApi, SpaceCard
from huggingface_hub.errors import HfHubHTTPError
from packaging.requirements import Requirement

from bertdemo import cli, spaces
from tests.serving import ROOT

URL = "https://huggingface.co/spaces/school/bert"


def files_in(folder):
    return {file.relative_to(folder).as_posix() for file in Path(folder).rglob("*") if file.is_file()}


def requirements_in(folder):
    lines = (folder / "requirements.txt").read_text().splitlines()
    return [Requirement(line.partition("#")[0]) for line in lines if not line.startswith(("-", "#"))]


def refusal(*arguments):
    with pytest.raises(SystemExit) as stopped:
        cli.main(["space", *map(str, arguments)])
    [line] = stopped.value.code.splitlines()
    return line


@pytest.fixture(scope="module")
def cpu_space(tmp_path_factory):
    spaces.publish(None, folder := tmp_path_factory.mktemp("cpu"))
    return folder


@pytest.fixture(scope="module")
def zero_gpu_space(tmp_path_factory):
    spaces.publish(None, folder := tmp_path_factory.mktemp("zero"), zero_gpu=True)
    return folder


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    hub = create_autospec(HfApi, instance=True)
    hub.create_repo.return_value = URL
    monkeypatch.setattr(spaces, "HfApi", lambda: hub)
    return hub


def test_a_space_gets_the_app_and_nothing_else(cpu_space):
    wanted = {f"{top}/{name}" for top in ("bertdemo", "assets") for name in files_in(ROOT / top)}
    wanted = {name for name in wanted if "__pycache__" not in name and "/." not in name}
    assert "assets/model/model.safetensors" in wanted
    assert files_in(cpu_space) == wanted | {"app.py", "requirements.txt", "README.md", "LICENSE"}


def test_the_front_matter_fits_the_hub_and_the_requirements(cpu_space):
    card = SpaceCard.load(cpu_space / "README.md").data
    [gradio] = [each for each in requirements_in(cpu_space) if each.name == "gradio"]
    assert card.sdk == "gradio"
    assert card.sdk_version in gradio.specifier and version("gradio") in gradio.specifier
    assert card.python_version == "3.14"  # the pydantic of gradio[mcp] has no build for 3.15
    assert (cpu_space / card.app_file).is_file()
    assert len(card["short_description"]) <= 60


def test_the_requirements_admit_the_extras_of_gradio_that_a_space_installs():
    ours = {each.name: each.specifier for each in requirements_in(ROOT)}
    extras = [each for each in map(Requirement, requires("gradio")) if "extra" in str(each.marker)]
    limits = [(each.name, limit.version) for each in extras for limit in each.specifier if limit.operator == "<="]
    assert [name for name, newest in limits if name in ours and newest not in ours[name]] == []


def test_cpu_basic_gets_the_cpu_build_of_torch(cpu_space):
    assert "/whl/cpu" in (cpu_space / "requirements.txt").read_text()
    assert "spaces" not in {each.name for each in requirements_in(cpu_space)}


def test_zero_gpu_gets_a_python_and_a_torch_that_it_offers(zero_gpu_space):
    assert SpaceCard.load(zero_gpu_space / "README.md").data.python_version == "3.12"
    wanted = {each.name: str(each.specifier) for each in requirements_in(ROOT)} | {"torch": "==2.11.0", "spaces": ""}
    found = [(each.name, str(each.specifier)) for each in requirements_in(zero_gpu_space)]
    assert sorted(found) == sorted(wanted.items())
    assert "/whl/cpu" not in (zero_gpu_space / "requirements.txt").read_text()


def test_zero_gpu_declares_one_function_and_then_serves_as_usual(zero_gpu_space, monkeypatch):
    calls = Mock()
    monkeypatch.setitem(sys.modules, "spaces", SimpleNamespace(GPU=calls.GPU))
    monkeypatch.setattr(cli, "main", calls.main)
    runpy.run_path(str(zero_gpu_space / "app.py"), run_name="__main__")
    assert [name for name, _, _ in calls.mock_calls] == ["GPU", "main"]
    calls.main.assert_called_once_with(["serve"])
    assert "spaces.py" not in files_in(zero_gpu_space)  # it would hide the Hub's package


@pytest.mark.parametrize(("zero_gpu", "hardware"), [(False, None), (True, "zero-a10g")])
def test_upload_creates_the_space_and_sends_those_files(zero_gpu, hardware, hub, cpu_space, capsys):
    sent = {}
    hub.upload_folder.side_effect = lambda **options: sent.update(
        options, files=files_in(options["folder_path"]), app=Path(options["folder_path"], "app.py").read_text()
    )
    spaces.publish("school/bert", None, zero_gpu)
    hub.create_repo.assert_called_once_with(
        "school/bert", repo_type="space", space_sdk="gradio", space_hardware=hardware, exist_ok=True
    )
    assert (sent["repo_id"], sent["repo_type"], sent["files"]) == ("school/bert", "space", files_in(cpu_space))
    assert ("@spaces.GPU" in sent["app"]) == zero_gpu
    assert not Path(sent["folder_path"]).exists()
    assert URL in capsys.readouterr().out


@pytest.mark.parametrize(("status", "advice"), [(401, "hf auth login"), (402, "--zero-gpu"), (403, "may write")])
def test_a_refusal_by_the_hub_says_what_to_do(status, advice, hub):
    response = httpx.Response(status, request=httpx.Request("POST", URL))
    hub.create_repo.side_effect = HfHubHTTPError("Two\nlines", response=response, server_message="Not for you")
    line = refusal("school/bert")
    assert "Not for you" in line and advice in line
    hub.upload_folder.assert_not_called()


def test_no_network_is_one_line(hub):
    hub.upload_folder.side_effect = httpx.ConnectError("No route")
    assert "Check the network: No route" in refusal("school/bert")


def test_wrong_arguments_upload_and_overwrite_nothing(hub, tmp_path):
    (tmp_path / "README.md").write_text("Mine")
    assert "USER/NAME" in refusal()
    assert "USER/NAME" in refusal("bert")
    assert "not both" in refusal("school/bert", "--folder", tmp_path / "new")
    assert "not empty" in refusal("--folder", tmp_path)
    assert "inside the files" in refusal("--folder", ROOT / "assets" / "space")
    assert files_in(tmp_path) == {"README.md"} and (tmp_path / "README.md").read_text() == "Mine"
    assert not hub.mock_calls
