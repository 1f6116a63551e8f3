"""The web server. Gunicorn keeps the processes running, and in each of them Waitress serves HTTP.

Waitress reads a whole request and buffers the whole response in one thread that never blocks, so a slow
client costs a buffer and not a thread. `connections` limits those buffers, and `lanes` divides the threads.
"""

from hotel_platform.web_server.processes import open_listener, require_proxy_count, serve

__all__ = ["open_listener", "require_proxy_count", "serve"]
