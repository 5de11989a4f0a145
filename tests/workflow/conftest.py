import pytest

from projects import Project


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The tiny project after one run. Tests must not change it."""
    project = Project.new(tmp_path_factory.mktemp("built"))
    project.run()
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path)


@pytest.fixture
def fresh(tmp_path):
    return Project.new(tmp_path)
