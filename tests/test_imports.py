import graphlib

import grimp


def test_no_modules_import_each_other_in_a_circle_even_for_their_types():
    graph = grimp.build_graph("jiule", cache_dir=None)
    imports = {one: graph.find_modules_directly_imported_by(one) for one in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(graph.modules)
