"""A spare process. It does the jobs on its input, and answers each with None or an error.

It stops when its input closes. The system closes that pipe however the parent ends.
"""

import os
import pickle
import sys
import traceback
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread


def main() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a job prints is no answer
    jobs = SimpleQueue[Callable[[], None]]()
    Thread(target=_take_jobs, args=[jobs], daemon=True).start()
    while True:
        try:
            jobs.get()()
        except Exception as error:
            error.add_note(
                "In a spare process:\n" + "".join(traceback.format_tb(error.__traceback__))
            )
            pickle.dump(error, answers)
        else:
            pickle.dump(None, answers)


def _take_jobs(jobs: SimpleQueue[Callable[[], None]]) -> None:
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
