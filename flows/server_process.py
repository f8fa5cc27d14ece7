"""The embedded Prefect server's own process, which server.py starts on a listening socket."""

import gc
import socket
import sys


def serve(listener: socket.socket) -> None:
    # Importing Prefect makes a million lasting objects. The collector need never look at them.
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app()
    gc.freeze()
    gc.enable()
    config = uvicorn.Config(
        app,
        access_log=False,
        timeout_graceful_shutdown=5,  # an open UI or worker must not hold up a stop
        ws_per_message_deflate=False,  # every task-run event comes over a websocket, on loopback
    )
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
