import select
from http.client import HTTPResponse


def read_response(client):
    response = HTTPResponse(client)
    response.begin()
    return response.status, response.read()


def is_closed(client):
    """Whether the server has closed a connection on which it has sent nothing that is unread."""
    poll = select.poll()
    poll.register(client, select.POLLIN)
    try:
        return bool(poll.poll(0)) and not client.recv(1)
    except ConnectionError:
        return True
