"""Find out that a port is taken before anything slow is started."""

import errno
import socket

from remnant_core.errors import Misconfigured


def check_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Misconfigured(f"Port {port} is taken. Stop what uses it, or choose another with --port.") from error
        raise Misconfigured(f"Cannot listen on {host}:{port}: {str(error.strerror).partition(' (')[0]}.") from error
