import os
import threading
import time

import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from probe_studio.common.errors import UserError
from probe_studio.ui.tasks import Task

LONG = 60_000


@pytest.fixture
def task(qtbot):
    parent = QObject()
    yield (made := Task(parent, 0.0))
    made.close()


def wait_for_the_thread(task):
    """No event is handled meanwhile."""
    task.after_work((done := threading.Event()).set)
    assert done.wait(60)


def test_the_result_of_another_process_arrives_on_the_gui_thread(task, qtbot):
    arrived = []
    task.start(
        lambda report: task.worker.call(os.getpid, progress=report),
        lambda job: arrived.append((job.result(), threading.current_thread(), task.running)),
    )
    assert task.running
    qtbot.waitUntil(lambda: bool(arrived), timeout=LONG)
    [(pid, thread, running)] = arrived
    assert (pid != os.getpid(), thread, running) == (True, threading.main_thread(), False)


def test_progress_and_an_error_arrive_in_order(task, qtbot):
    def work(report):
        report(0.5)
        raise UserError("no")

    arrived = []
    task.progressed.connect(lambda: arrived.append(task.progress))
    task.start(work, lambda job: arrived.append(str(job.exception())))
    qtbot.waitUntil(lambda: not task.running)
    assert arrived == [0.5, "no"]


def test_a_result_that_is_already_on_its_way_is_dropped_for_a_later_job(task, qtbot):
    arrived = []
    task.start(lambda _: "stale", lambda job: arrived.append(job.result()))
    wait_for_the_thread(task)
    task.start(lambda _: "fresh", lambda job: arrived.append(job.result()))
    qtbot.waitUntil(lambda: not task.running)
    assert arrived == ["fresh"]


def test_cancelling_stops_a_call_that_would_not_end_and_the_next_job_runs(task, qtbot):
    arrived, begun = [], threading.Event()
    task.start(
        lambda report: begun.set() or task.worker.call(time.sleep, 600, progress=report), arrived.append
    )
    assert begun.wait(60)
    task.cancel()
    task.start(lambda report: task.worker.call(abs, -2, progress=report), arrived.append)
    qtbot.waitUntil(lambda: not task.running, timeout=LONG)
    assert [job.result() for job in arrived] == [2]


def test_work_may_outlast_a_task_that_qt_has_deleted(qtbot, caplog):
    parent, gate, begun, arrived = QObject(), threading.Event(), threading.Event(), []
    task = Task(parent, 0.0)
    task.start(lambda _: begun.set() or gate.wait(60), arrived.append)
    assert begun.wait(60)
    task.close()
    parent.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gate.set()
    wait_for_the_thread(task)
    QApplication.processEvents()
    assert (arrived, caplog.records) == ([], [])
