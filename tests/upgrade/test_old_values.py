import shutil

import pytest

from tests.harness.command import run
from tests.harness.tools import ROOT, tool
from tests.upgrade.release import release_folder


@pytest.mark.parametrize("name", ["values.yaml", "values-production.yaml"])
async def test_the_chart_renders_with_only_the_releases_values(name, tmp_path):
    """That is what `helm upgrade --reuse-values` gives it."""
    old, chart = (
        release_folder() / "helm/jiule",
        shutil.copytree(ROOT / "helm/jiule", tmp_path / "c"),
    )
    shutil.copy(old / "values.yaml", chart)
    done = await run(tool("helm"), "template", "one", chart, "-f", old / name)
    assert done.code == 0, done.err
    assert "minReadySeconds: 35" in done.out
    assert "topology.kubernetes.io/zone" in done.out
