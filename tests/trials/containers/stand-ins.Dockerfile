# Stand-ins for the images that deploy/ takes from Docker Hub, made from Debian's packages. Each has only the
# behaviour that deploy/ relies on.

# Like Python's own images, it has `python`, and no bytecode for the standard library.
FROM localhost/debian AS python-slim
RUN ln -s python3 /usr/bin/python && find /usr/lib/python3* -name __pycache__ -prune -exec rm -r {} +

FROM python-slim AS python
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev python3-dev

FROM localhost/debian AS servers
RUN mkdir -p /etc/postgresql-common && echo 'create_main_cluster = false' > /etc/postgresql-common/createcluster.conf \
    && apt-get update && apt-get install -y --no-install-recommends caddy redis-server postgresql-15

FROM servers AS caddy
ENV XDG_DATA_HOME=/data XDG_CONFIG_HOME=/config
CMD ["caddy", "run", "--config", "/etc/caddy/Caddyfile", "--adapter", "caddyfile"]

FROM servers AS redis
USER redis

FROM servers AS postgres
ENV PATH=/usr/lib/postgresql/15/bin:$PATH PGDATA=/var/lib/postgresql/data
RUN install -d -o postgres -g postgres -m 700 $PGDATA
COPY postgres.sh /
USER postgres
STOPSIGNAL SIGINT
CMD ["bash", "/postgres.sh"]

# The released worker, without the toolchains that its Python bots do not need.
FROM localhost/released-platform AS released-worker
USER 0:0
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap libseccomp2
USER 10001:10001
