# From the top of the checkout:
#   docker build -f deploy/Dockerfile --target platform -t hotel-arena .
#   docker build -f deploy/Dockerfile --target worker -t hotel-arena-worker .
# What changes least comes first, so that a change of source reinstalls no dependency.

# Both are Debian 12 with the same `python`. The first also has a C compiler and Python's headers.
ARG BUILD_IMAGE=python:3.11-bookworm
ARG BASE_IMAGE=python:3.11-slim-bookworm

# Later stages read these lists, so other changes to the two files do not make them run again.
FROM ${BUILD_IMAGE} AS lists
WORKDIR /lists
COPY pyproject.toml constraints.txt ./
RUN python -c 'import tomllib; project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
extras = project["optional-dependencies"]; \
print(*project["dependencies"], *extras["postgres"], *extras["s3"], sep="\n")' > dependencies.txt \
    && grep -E '^(hatchling|librt|mypy|setuptools)==' constraints.txt > compilers.txt

FROM ${BUILD_IMAGE} AS engine
COPY --from=lists /lists/compilers.txt /lists/
RUN python -m venv /opt/hotel && /opt/hotel/bin/pip install --no-cache-dir --no-compile -r /lists/compilers.txt
WORKDIR /source
COPY hatch_build.py ./
COPY engine/hotel_engine engine/hotel_engine
RUN HOTEL_ENGINE=compiled /opt/hotel/bin/python hatch_build.py

# The arena's own files, in two parts: a worker's runtimes are made from /common alone.
FROM engine AS arena
COPY . .
RUN HOTEL_ENGINE=source /opt/hotel/bin/pip install --no-cache-dir --no-compile --no-deps --no-build-isolation --root /common . \
    && packages=$(echo /opt/hotel/lib/python*/site-packages) \
    && cp -r engine/hotel_engine/_compiled "/common$packages/hotel_engine/" \
    && mkdir -p "/platform$packages" \
    && mv "/common$packages/hotel_platform" "/common$packages"/hotel_arena-* "/platform$packages/"

FROM ${BASE_IMAGE} AS system
# Python's images have no bytecode for the standard library, and a sandbox could not save any.
RUN python -m compileall -q -x '/(site-packages|tests?)/' "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
    && useradd --uid 10001 --user-group --create-home hotel \
    && install -d -o hotel -g hotel -m 700 /data
ENV PATH=/opt/hotel/bin:$PATH HOTEL_LOG_FORMAT=json
ENTRYPOINT ["hotel"]

FROM system AS dependencies
COPY --from=lists /lists/dependencies.txt /lists/constraints.txt /lists/
RUN python -m venv /opt/hotel \
    && /opt/hotel/bin/pip install --no-cache-dir -c /lists/constraints.txt -r /lists/dependencies.txt

FROM system AS worker
# Debian removes a version from its archive when it fixes it, so a pin would soon break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap libseccomp2 util-linux nodejs npm \
       g++ make pkg-config libgrpc++-dev libprotobuf-dev protobuf-compiler protobuf-compiler-grpc \
       default-jdk-headless golang-go rustc-web cargo-web \
    && rm -rf /var/lib/apt/lists/*
COPY --from=dependencies /opt/hotel /opt/hotel
COPY --from=arena /common/opt/hotel /opt/hotel
USER 10001:10001
RUN hotel runtime install javascript typescript cpp cpp-lines java rust go
# Offer the recommended Python libraries. For others, COPY a requirements file and name it here.
RUN PIP_NO_CACHE_DIR=1 hotel libraries install
USER 0:0
COPY --from=arena /platform/opt/hotel /opt/hotel
RUN HOTEL_ENGINE=compiled python -c 'import hotel_engine' && python -m compileall -q /opt/hotel/lib/python*/site-packages/hotel_*
USER 10001:10001
CMD ["worker"]

FROM dependencies AS platform
COPY --from=arena /common/opt/hotel /opt/hotel
COPY --from=arena /platform/opt/hotel /opt/hotel
RUN HOTEL_ENGINE=compiled python -c 'import hotel_engine' && python -m compileall -q /opt/hotel/lib/python*/site-packages/hotel_*
USER 10001:10001
ENV HOTEL_DATA=/data
EXPOSE 8000
CMD ["web", "--host", "0.0.0.0"]
