import time

from gridlab.lab import warm_up


def test_a_child_process_reports_each_stage(monkeypatch):
    monkeypatch.setattr(warm_up, "is_warm", lambda: False)
    with warm_up.WarmUp() as compiling:
        assert not compiling.reached("training")
        while not compiling.reached("the rest"):
            time.sleep(0.05)
    assert tuple(compiling.compiled) == warm_up.STAGES
    monkeypatch.undo()
    assert warm_up.is_warm()


def test_leaving_ends_a_compile_that_is_under_way(monkeypatch, tmp_path):
    monkeypatch.setattr(warm_up, "is_warm", lambda: False)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with warm_up.WarmUp():
        pass
    assert not list(tmp_path.glob("*/complete"))
