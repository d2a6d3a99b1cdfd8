"""WebSockets that only speak."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

log = logging.getLogger(__name__)


def pushing(messages: Callable[[], AsyncGenerator[object, None]]) -> Handler:
    """Sends each message as JSON, unless it repeats the last. A slow page is asked less often, so nothing queues."""

    async def push(socket: web.WebSocketResponse) -> None:
        last = b""
        try:
            with suppress(ConnectionError):
                async with aclosing(messages()) as source:
                    async for message in source:
                        if (text := msgspec.json.encode(message)) != last:
                            await socket.send_str((last := text).decode())
        except Exception:
            log.exception("The page could not be kept up to date.")
            await socket.close()

    async def serve(request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False, max_msg_size=1024, timeout=1)
        await socket.prepare(request)
        sender = asyncio.create_task(push(socket))
        try:
            async for _ in socket:
                pass
        finally:
            sender.cancel()
        return socket

    return serve
