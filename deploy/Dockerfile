# From the repository's root: docker build --file deploy/Dockerfile --tag cupper:0.1.0 .

FROM rust:1.95-bookworm AS build
# Debian keeps only the newest version of a package, so a pin would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
 && apt-get install --yes --no-install-recommends openjdk-17-jdk-headless python3-pip python3-venv \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /source
COPY . .
RUN make package \
 && mkdir /opt/cupper \
 && tar --extract --file target/cupper-*.tar.gz --directory /opt/cupper --strip-components 1

FROM eclipse-temurin:25-jdk-noble
COPY --from=build /opt/cupper /opt/cupper
RUN install --directory --owner 10001 --group 10001 --mode 700 /var/lib/cupper
USER 10001:10001
ENV PATH=/opt/cupper/bin:$PATH \
    CUPPER_DATA_DIR=/var/lib/cupper \
    CUPPER_LISTEN=0.0.0.0:7878 \
    CUPPER_LOG_FORMAT=json
VOLUME /var/lib/cupper
EXPOSE 7878
ENTRYPOINT ["cupper"]
CMD ["serve"]
