from leanric.study.batch import run
from tests.networks import small_city


def test_alone_it_saves_cpu_at_night_at_equal_service():
    summary = run(small_city("es.policy=none", "start_s=4h"))
    assert summary["equal_service"]
    assert summary["cpu_saved_pct"] > 15
