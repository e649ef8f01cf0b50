import graphlib
import sys

import grimp

from jiule.cli.main import COMMANDS
from tests.harness.command import jiule, run


def test_no_modules_import_each_other_in_a_circle_even_for_their_types():
    graph = grimp.build_graph("jiule", cache_dir=None)
    imports = {one: graph.find_modules_directly_imported_by(one) for one in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(graph.modules)


async def test_a_command_imports_no_other():
    done = await run(sys.executable, "-v", "-m", "jiule", "serve", "--help")
    assert (done.code, "'jiule.cli.serving'" in done.err) == (0, True)
    assert "'jiule.cli.operator.admin'" not in done.err


async def test_the_help_lists_every_command():
    words = (await jiule("--help")).out.split()
    assert [name for name in COMMANDS if name not in words] == []
