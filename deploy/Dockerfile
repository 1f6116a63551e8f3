# From the top of the checkout:
#   docker build -f deploy/Dockerfile --target platform -t hotel-arena .
#   docker build -f deploy/Dockerfile --target worker -t hotel-arena-worker .

# The full image has the C compiler that the engine needs.
FROM python:3.11-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/hotel \
    && HOTEL_ENGINE=compiled /opt/hotel/bin/pip install --no-cache-dir -c constraints.txt '.[postgres,s3]'

FROM python:3.11-slim-bookworm AS base
RUN useradd --uid 10001 --user-group --create-home hotel \
    && install -d -o hotel -g hotel -m 700 /data
COPY --from=build /opt/hotel /opt/hotel
ENV PATH=/opt/hotel/bin:$PATH HOTEL_LOG_FORMAT=json
ENTRYPOINT ["hotel"]

FROM base AS worker
# Debian removes a version from its archive when it fixes it, so a pin would soon break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap libseccomp2 util-linux nodejs npm \
       g++ make pkg-config libgrpc++-dev libprotobuf-dev protobuf-compiler protobuf-compiler-grpc \
       default-jdk-headless golang-go rustc-web cargo-web \
    && rm -rf /var/lib/apt/lists/*
USER 10001:10001
RUN hotel runtime install javascript typescript cpp cpp-lines java rust go
# Offer the recommended Python libraries. For others, COPY a requirements file and name it here.
RUN hotel libraries install
CMD ["worker"]

FROM base AS platform
USER 10001:10001
ENV HOTEL_DATA=/data
EXPOSE 8000
CMD ["web", "--host", "0.0.0.0"]
