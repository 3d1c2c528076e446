"""Runs marked code under cProfile."""

from __future__ import annotations

import atexit
import functools
import inspect
import os
import sys
import threading
import warnings
from types import FrameType
from typing import Any, AsyncGenerator, Callable, Generator, TypeVar, cast, overload

from ._meter import Meter, block_at
from ._tally import Tally

Function = TypeVar("Function", bound=Callable[..., Any])

# Under `hotline record --with cprofile`, the profiler that is on the whole program.
_whole_program = getattr(sys.modules.get("hotline_launcher"), "whole_program", None)


class _Switch:
    """Keeps a profiler on while any marked code runs. The outermost mark gets the figures."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.depth = 0
        self.running: tuple[Tally, Meter] | None = None

    def enter(self, output: str | None, rows: int, frame: FrameType) -> None:
        with self.lock:
            self.depth += 1
            if self.depth > 1 or not _make_way():
                return
            tally = _tally_for(output, rows)
            meter = tally.borrow_meter(block_at(frame))
            self.running = tally, meter
        meter.start()

    def leave(self) -> None:
        with self.lock:
            self.depth = max(self.depth - 1, 0)
            if self.depth == 0:
                self.stop()

    def stop(self) -> None:
        if self.running:
            (tally, meter), self.running = self.running, None
            meter.stop()
            tally.return_meter(meter)


class _SwitchForEachThread(_Switch, threading.local):
    """Before 3.12 a profiler sees one thread. Since then it sees all, and there can be only one."""


def _new_switch() -> _Switch:
    return _Switch() if sys.version_info >= (3, 12) else _SwitchForEachThread()


_switch = _new_switch()
_tallies: dict[str | None, Tally] = {}


def _make_way() -> bool:
    if _whole_program:
        _whole_program.give_way()
        return True
    if sys.version_info >= (3, 12):
        is_taken = sys.monitoring.get_tool(sys.monitoring.PROFILER_ID) is not None
    else:
        is_taken = sys.getprofile() is not None
    if is_taken:
        warnings.warn("another profiler is active, so hotline.profile measures nothing")
    return not is_taken


def _tally_for(output: str | None, rows: int) -> Tally:
    if output not in _tallies:
        # The workers of multiprocessing skip atexit.
        if "multiprocessing.util" in sys.modules:
            sys.modules["multiprocessing.util"].Finalize(None, _finish, exitpriority=0)
        _tallies.setdefault(output, Tally(output, rows))
    return _tallies[output]


def _finish() -> None:
    _switch.stop()
    for tally in list(_tallies.values()):
        tally.finish()


def _forget_parent() -> None:
    global _switch
    if _switch.running:
        _switch.running[1].stop()
    _switch = _new_switch()
    _tallies.clear()


atexit.register(_finish)
if _whole_program:
    _whole_program.last_words.append(_finish)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parent)


class Profile:
    """A decorator, and a context manager, that profiles the code it is put round."""

    def __init__(self, output: str | os.PathLike[str] | None, rows: int) -> None:
        self._output = None if output is None else os.path.abspath(output)
        self._rows = rows

    def __enter__(self) -> None:
        _switch.enter(self._output, self._rows, sys._getframe(1))

    def __exit__(self, *exception: object) -> None:
        _switch.leave()

    def __call__(self, function: Function, /) -> Function:
        if inspect.isgeneratorfunction(function):
            wrapper = self._round_generator(function)
        elif inspect.isasyncgenfunction(function):
            wrapper = self._round_async_generator(function)
        elif inspect.iscoroutinefunction(function):
            wrapper = self._round_coroutine(function)
        else:
            wrapper = self._round_function(function)
        return cast(Function, functools.wraps(function)(wrapper))

    def _round_function(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def profiled(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        return profiled

    def _round_coroutine(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """On from start to finish, so that the tasks it waits for are seen."""

        async def profiled(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return await function(*arguments, **keywords)

        return profiled

    def _round_generator(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """On for each step, so that the consumer's work is left out."""

        def profiled(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
            generator = function(*arguments, **keywords)
            resume, given = generator.send, None
            while True:
                try:
                    with self:
                        item = resume(given)
                except StopIteration as stop:
                    return stop.value
                try:
                    resume, given = generator.send, (yield item)
                except BaseException as error:
                    resume, given = generator.throw, error

        return profiled

    def _round_async_generator(self, function: Callable[..., Any]) -> Callable[..., Any]:
        async def profiled(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
            generator = function(*arguments, **keywords)
            resume, given = generator.asend, None
            while True:
                try:
                    with self:
                        item = await resume(given)
                except StopAsyncIteration:
                    return
                try:
                    resume, given = generator.asend, (yield item)
                except BaseException as error:
                    resume, given = generator.athrow, error

        return profiled


class _Profiler(Profile):
    """The type of `profile`, which works with or without arguments."""

    @overload
    def __call__(self, function: Function, /) -> Function: ...

    @overload
    def __call__(
        self, output: str | os.PathLike[str] | None = None, *, rows: int = 20
    ) -> Profile: ...

    def __call__(self, output: Any = None, *, rows: int = 20) -> Any:
        """Profile a function or a `with` block, adding up over calls.

        The figures go to the pstats file `output`, and to the recording under `hotline record`.
        With neither, the `rows` functions that took longest are printed on stderr at exit.
        """
        return super().__call__(output) if callable(output) else Profile(output, rows)


profile = _Profiler(None, rows=20)
