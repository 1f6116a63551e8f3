import io
from zipfile import ZipFile


def download(client, path="/api/v1/me/data/"):
    return ZipFile(io.BytesIO(b"".join(client.get(path))))
