import pytest

from csdt_lib.engine.threads import Workers, thread_count
from csdt_lib.errors import InputError


def test_results_keep_their_order():
    assert Workers(4).map(str, range(500)) == [str(number) for number in range(500)]


def test_an_error_on_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        Workers(4).map(lambda number: 1 / (number - 400), range(500))


def test_n_jobs_is_read_as_in_scikit_learn():
    assert thread_count(-1) == thread_count(None)
    assert (thread_count(3), thread_count(-1000)) == (3, 1)
    with pytest.raises(InputError, match="n_jobs"):
        thread_count(0)
