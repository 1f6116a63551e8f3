"""All of a Swift cluster in one process, run by Debian's Python: swift_node.py FOLDER HOST PORT."""

import logging
import os
import socket
import sys
from array import array
from pathlib import Path

import eventlet
import eventlet.wsgi
from swift.common import utils, wsgi
from swift.common.memcached import MemcacheRing
from swift.common.ring import RingData

PROXY = """
[pipeline:main]
pipeline = catch_errors gatekeeper listing_formats s3api tempauth copy slo proxy-server
[app:proxy-server]
use = egg:swift#proxy
account_autocreate = true
node_timeout = 120
conn_timeout = 60
[filter:s3api]
use = egg:swift#s3api
auth_pipeline_check = false
[filter:tempauth]
use = egg:swift#tempauth
user_hotel_tests = {secret} .admin
"""
PLAIN_FILTERS = ("catch_errors", "gatekeeper", "listing_formats", "copy", "slo")


def main(folder, host, port):
    utils.eventlet_monkey_patch()
    utils.HASH_PATH_SUFFIX = b"hotel"
    (folder / "devices" / "disk").mkdir(parents=True, exist_ok=True)
    # Swift logs only to a syslog. This is one of its own, so that the machine's is left alone.
    syslog = eventlet.green.socket.socket(type=socket.SOCK_DGRAM)
    syslog.bind((host, 0))
    common = {
        "swift_dir": folder,
        "devices": folder / "devices",
        "mount_check": "false",
        "disable_fallocate": "true",
        "node_timeout": 120,
        "conn_timeout": 60,
        "container_update_timeout": 120,
        "log_udp_host": host,
        "log_udp_port": syslog.getsockname()[1],
        "log_level": "WARNING",
    }

    def load(name, sections):
        config = folder / f"{name}.conf"
        config.write_text("[DEFAULT]\n" + "".join(f"{k} = {v}\n" for k, v in common.items()) + sections)
        return wsgi.loadapp(str(config), allow_modify_pipeline=False)

    def serve(listener, app):
        options = {"protocol": wsgi.SwiftHttpProtocol, "capitalize_response_headers": False}
        eventlet.spawn(eventlet.wsgi.server, listener, app, utils.NullLogger(), **options)

    for name in ("account", "container", "object"):
        listener = eventlet.listen((host, 0))
        device = {"id": 0, "region": 1, "zone": 1, "weight": 1, "device": "disk"}
        device |= {"ip": host, "port": listener.getsockname()[1]}
        RingData([array("H", [0, 0])], [device], 31).save(str(folder / f"{name}.ring.gz"))
        serve(listener, load(name, f"[app:main]\nuse = egg:swift#{name}\n"))
    filters = "".join(f"[filter:{name}]\nuse = egg:swift#{name}\n" for name in PLAIN_FILTERS)
    proxy = load("proxy", PROXY.format(secret=os.environ["SECRET_KEY"]) + filters)
    # The log-in filter insists on a cache, though S3's signatures need none: this one has no servers.
    cache = {"swift.cache": MemcacheRing([], logger=logging.Logger("", 100))}
    serve(eventlet.listen((host, port), reuse_port=True), lambda env, start: proxy(env | cache, start))
    while True:
        print(syslog.recv(65_536).decode(errors="replace"), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
