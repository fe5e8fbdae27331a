"""Each operation is written once, as a method that describes its call. The transport makes it sync or async."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

from remnant._calls import Call
from remnant._transport import Awaiting, Blocking, Download, Poll

P = ParamSpec("P")
T = TypeVar("T")
Transport = TypeVar("Transport", Blocking, Awaiting)


class Operations(Generic[Transport]):
    def __init__(self, transport: Transport) -> None:
        self._transport: Transport = transport


class operation(Generic[P, T]):
    """Turns `-> Call[T]` into `-> T` on a blocking client, and into a coroutine of T on an async one."""

    def __init__(self, describe: Callable[Concatenate[Any, P], Call[T] | Poll[T] | Download[T]]) -> None:
        self._describe = describe
        self.__doc__ = describe.__doc__

    @overload
    def __get__(self, group: None, owner: type) -> Self: ...
    @overload
    def __get__(self, group: Operations[Blocking], owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, group: Operations[Awaiting], owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...

    def __get__(self, group: Operations[Any] | None, owner: type) -> Any:
        if group is None:
            return self
        describe = self._describe.__get__(group, owner)

        def blocking(*args: Any, **kwargs: Any) -> Any:
            return group._transport.run(describe(*args, **kwargs))

        # A true coroutine function, since frameworks ask `inspect` which kind a tool is.
        async def awaited(*args: Any, **kwargs: Any) -> Any:
            return await blocking(*args, **kwargs)

        return wraps(describe)(awaited if isinstance(group._transport, Awaiting) else blocking)
