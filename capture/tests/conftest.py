import os
from functools import cache

os.environ["HF_HUB_OFFLINE"] = "1"  # before the hub's client is imported: no test uses the network

import pytest
import torch
from tiny import make_network, save_model

torch.set_num_threads(1)  # faster at these sizes, and what torchrun gives each worker


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """Return a function from an architecture to the folder of its tiny model."""
    return cache(lambda name: save_model(tmp_path_factory.mktemp(name), make_network(name)))


@pytest.fixture
def llama(models):
    return models("llama")


@pytest.fixture
def job(tmp_path):
    return tmp_path / "job"
